import io
import zipfile

import pytest
from playwright.async_api import expect

from parley_arena.worker import session as worker_session
from parley_protocol import limits
from tests.entries.support import write
from tests.support.live import HOST
from tests.support.uploads import AGREEABLE, ROOT, report_trial, start_worker, upload, uploads
from tests.web.browsing import PHONE, button, card, downloaded, overflows_sideways, rows
from tests.web.test_enter import sign_in
from tests.web.test_host import sign_in as sign_in_as_host


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(worker_session, "POLL_SECONDS", 0.05)


async def choose(page, name, path):
    async with page.expect_file_chooser() as chooser:
        await button(page, name).click()
    await (await chooser.value).set_files(path)


async def test_a_student_uploads_a_broken_bot_reads_why_mends_it_and_is_ranked(live, visitors, tmp_path):
    await live.create(uploads=True, house=["thirds"], matches_per_pair=2, move_seconds=600)
    handout = await live.http.post(f"{ROOT}/roster", content="name\nZoë\n", headers=HOST)
    worker, file = start_worker(live), tmp_path / "my bot.py"
    page = await visitors.new_page(viewport=PHONE)
    await sign_in(page, handout.json()["issued"][0]["token"])
    await expect(card(page, "Write a bot")).to_contain_text(f"pip install {live.url}/install/parley_arena-")

    file.write_text(f"print('<b>hello</b>')\nimport helpres\n{AGREEABLE}")
    await choose(page, "Upload a file", file)
    program = card(page, "Your program")
    await expect(program.get_by_role("alert")).to_contain_text("No module named 'helpres'")
    await expect(program.get_by_label("Log of its trial")).to_contain_text('my bot.py", line 2')
    await expect(program.get_by_label("Log of its trial")).to_contain_text("<b>hello</b>")
    assert not await overflows_sideways(page)

    file.write_text(AGREEABLE)
    await choose(page, "Replace with a file", file)
    await expect(program).to_contain_text("It works.")
    await expect(program).not_to_contain_text("helpres")
    assert (await downloaded(page, "Download: my bot.py")).read_bytes() == file.read_bytes()

    await live.control("start")
    await worker
    (row,) = [row for row in (await live.info())["standings"] if row["name"] == "Zoë"]
    assert (row["matches"], row["faults"]) == (2, 0)
    await expect(page.locator(".figures > div", has_text="Rank")).to_have_text(f"Rank{row['rank']}of 2")
    await expect(button(page, "Replace with a file")).to_be_hidden()


async def test_a_newcomer_enters_with_a_folder_less_its_hidden_files(live, page, tmp_path):
    await live.create(uploads=True)
    await page.goto("/enter")
    await page.get_by_label("Choose a name").fill("Grace")
    (tmp_path / "huge.py").write_bytes(bytes(limits.UPLOAD_BYTES + 1))
    await choose(page, "Enter with a file", tmp_path / "huge.py")
    await expect(page.get_by_role("alert")).to_contain_text(f"limit of {limits.UPLOAD_BYTES >> 20} MiB")

    private = {".env": "KEY=1", "venv/pyvenv.cfg": "", "venv/lib.py": "", "__pycache__/bot.pyc": ""}
    folder = write(tmp_path / "mine", {"bot.py": "from é.b import bot", "é/b.py": AGREEABLE, **private})
    await choose(page, "Enter with a folder", folder)
    await expect(card(page, "Keep your token")).to_be_visible()
    await expect(page.get_by_text("waits for the host's worker")).to_be_visible()
    sent = await live.http.get(f"{ROOT}/uploads/{(await uploads(live))['Grace']['key']}/file", headers=HOST)
    assert sorted(zipfile.ZipFile(io.BytesIO(sent.content)).namelist()) == ["bot.py", "é/b.py"]
    start_worker(live)
    await expect(card(page, "Your program")).to_contain_text("It works.")
    await button(page, "Withdraw it").click()
    await expect(button(page, "Upload a file")).to_be_visible()
    assert await uploads(live) == {}


async def test_the_console_shows_the_state_and_the_log_of_each_upload(live, page):
    await live.create(uploads=True)
    for name in ("ada", "bob", "cy"):
        await upload(live, name)
    await report_trial(live, "ada", "cannot start", "it exited with status 3", log="Goodbye.")
    await report_trial(live, "bob", "loses turns", "it crashed")
    await sign_in_as_host(page, "/host?tournament=t")
    await expect(rows(page, "Entrants")).to_contain_text(["Can't start", *["Needs the worker"] * 2])
    await expect(page.get_by_text("Entries are waiting for a worker")).to_be_visible()
    await live.http.put(f"{ROOT}/worker", json=await live.control("worker"), headers=HOST)
    await expect(rows(page, "Entrants")).to_contain_text(["Can't start", "Loses turns", "In its trial"])
    await button(page, "Manage ada").click()
    await expect(page.get_by_role("dialog")).to_contain_text("It exited with status 3.")
    await expect(page.get_by_label("Log of its trial")).to_have_text("Goodbye.")
    assert (await downloaded(page, "Download: bot.py")).read_text() == AGREEABLE
