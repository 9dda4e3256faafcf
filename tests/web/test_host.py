import csv

from playwright.async_api import expect

from tests.support.live import HOST, HOST_TOKEN, token_of
from tests.web.browsing import PHONE, button, card, downloaded, overflows_sideways, rows

MARKUP = "<img src=x> & Co"
ROSTER = f'Student;id\nZoë Åberg;s1\n"Doe, Jane";s2\n{MARKUP};s3\n'.encode("cp1252")


async def sign_in(page, address="/host", token=HOST_TOKEN):
    await page.goto(address)
    await page.get_by_label("Host token").fill(token)
    await page.keyboard.press("Enter")


async def confirm(page, verb, **answers):
    dialog = page.get_by_role("dialog", name="?")
    for label, answer in answers.items():
        await dialog.get_by_label(label).fill(answer)
    await button(dialog, verb).click()
    await expect(dialog).to_be_hidden()


async def manage(page, name, verb, **answers):
    await button(page, f"Manage {name}").click()
    await button(page.get_by_role("dialog"), verb).click()
    await confirm(page, verb, **answers)


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter=";"))


async def upload(page, contents):
    await page.get_by_label("Roster file").set_input_files(
        {"name": "class.csv", "mimeType": "text/csv", "buffer": contents}
    )
    await button(page, "Upload the roster").click()


def agreeable(view):
    return {"action": "accept"} if view.offer else {"action": "propose", "keep": {"books": 1}}


async def test_a_lecturer_hosts_an_event_from_the_console(live, page, processes):
    await sign_in(page)
    await page.get_by_role("link", name="New tournament").click()
    await page.get_by_label("Title").fill("Négociation 101")
    await page.get_by_label("Matches for each pair").fill("2")
    await page.get_by_label("Spare seconds").fill("30")
    await page.get_by_label("Blind").check()
    await page.get_by_text("Change the game's rules").click()
    await page.get_by_label("Rounds", exact=True).fill("3")
    await button(page, "Create the tournament").click()

    await expect(page.get_by_label("Roster file")).to_be_visible()
    settings = (await live.info("negociation-101"))["settings"]
    assert (settings["matches_per_pair"], settings["bank_seconds"], settings["blind"]) == (2, 30, True)
    assert settings["rules"]["rounds"] == 3
    await upload(page, ROSTER)
    await button(page, "Issue 3 tokens").click()
    await expect(button(card(page, "3 new tokens"), "Done")).to_be_visible()
    await page.reload()
    tokens = {row["name"]: row["token"] for row in read_csv(await downloaded(page, "Download the tokens"))}
    await button(page, "Done").click()

    async def connect(name):
        return await live.sdk_bot(name, agreeable, "negociation-101", token=tokens[name])

    await connect("Zoë Åberg")
    await connect(MARKUP)
    await expect(rows(page, "Entrants")).to_contain_text(["Ready", "Not joined", "Ready"])
    await expect(rows(page, "Entrants")).to_contain_text(["Zoë Åberg", "Doe, Jane", MARKUP])
    await button(page, "Start").click()
    await expect(page.get_by_role("dialog")).to_contain_text("1 name on the roster has not joined")
    await confirm(page, "Start")
    await expect(page.get_by_text("Finished")).to_be_visible()

    await button(page, "Void a match").click()
    await confirm(page, "Void a match", number="1", Reason="A fire drill")
    await button(page, "Void a match").click()
    await confirm(page, "Count it again", number="1")
    await button(page, "Void a match").click()
    await page.get_by_label("Match number").fill("1")
    await expect(page.get_by_role("dialog")).to_contain_text("Zoë Åberg")
    await confirm(page, "Void a match", Reason="A fire drill")
    await expect(rows(page, "Audit log").first).to_contain_text("A fire drill")
    grades = read_csv(await downloaded(page, "Download: Gradebook"))
    assert [(row["name"], row["id"], row["status"]) for row in grades] == [
        ("Zoë Åberg", "s1", "played"),
        ("Doe, Jane", "s2", "never joined"),
        (MARKUP, "s3", "played"),
    ]
    assert grades[0]["matches"] == "1"
    processes.run("verify", str(await downloaded(page, "Download: Every match")))


async def test_every_control_reaches_the_referee_from_a_phone(live, visitors):
    await live.create()
    for name in ("ada", "bo"):
        await live.raw_bot(name)
    await live.raw_bot("late", join=None)
    await live.control("start")
    page = await visitors.new_page(viewport=PHONE, color_scheme="dark")
    await sign_in(page, "/host?tournament=t")

    await button(page, "Pause").click()
    await expect(page.get_by_text("Play is paused")).to_be_visible()
    await button(page, "Resume").click()
    await button(page, "Admit by name").click()
    await confirm(page, "Admit by name", Name="late")
    await manage(page, "ada", "Mute")
    await manage(page, "ada", "Unmute")
    await manage(page, "bo", "Disqualify", Reason="Copied")
    await manage(page, "bo", "Reinstate")
    await button(page, "Mute everyone").click()
    await confirm(page, "Mute everyone")
    assert not await overflows_sideways(page)

    await button(page, "End now").press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("can't be undone")
    await page.keyboard.press("Escape")
    await expect(button(page, "End now")).to_be_focused()
    assert (await live.info())["status"] == "running"
    await page.keyboard.press("Enter")
    await confirm(page, "End now")

    log = (await live.http.get("/api/tournaments/t/audit", headers=HOST)).json()["entries"]
    assert [(entry["action"], entry["subject"], entry["reason"]) for entry in log[4:]] == [
        ("pause", "", ""),
        ("resume", "", ""),
        ("admit", "late", ""),
        ("mute", "ada", ""),
        ("unmute", "ada", ""),
        ("disqualify", "bo", "Copied"),
        ("admit", "bo", ""),
        ("mute", "*", ""),
        ("end", "", ""),
        ("finish", "", ""),
    ]


async def test_a_token_is_revoked_and_replaced(live, page):
    async def works(token):
        return (await live.http.get("/api/me", headers={"Authorization": f"Bearer {token}"})).is_success

    await live.create()
    handout = await live.http.post("/api/tournaments/t/roster", content=b"name\nada\n", headers=HOST)
    first = handout.json()["issued"][0]["token"]
    assert await works(first)
    await sign_in(page, "/host?tournament=t")

    await manage(page, "ada", "Revoke token")
    await expect(rows(page, "Entrants")).to_contain_text("Token revoked")
    assert not await works(first)
    await manage(page, "ada", "New token")
    assert await works(await card(page, "1 new token").locator("code").inner_text())


async def test_the_host_sees_what_prompts_can_cost_and_caps_it(live, page):
    await live.create(prompts=True, house=["thirds"], matches_per_pair=2)
    entrant = {"Authorization": f"Bearer {token_of('ada')}"}
    await live.http.put("/api/tournaments/t/prompt", json={"name": "ada", "prompt": "Win."}, headers=entrant)
    await sign_in(page, "/host?tournament=t")
    budget = card(page, "Prompt budget")
    await expect(budget).to_contain_text("No prompt is played until you set a cap")

    await budget.get_by_label("Cap on model calls").fill("1500")
    await page.keyboard.press("Enter")

    await expect(budget).to_contain_text("of a cap of 1,500")
    stored = (await live.http.get("/api/tournaments/t/budget", headers=HOST)).json()
    assert stored["cap"] == 1500
    await expect(budget.locator(".figure")).to_have_text(["1", str(stored["most_calls"]), "0"])


async def test_refusals_name_their_cause_and_lose_nothing(live, visitors, page):
    visitors.expect_error("status of 40[019]")
    await live.create("spring")
    await sign_in(page, "/host?new", token="not-the-host-token")
    await expect(page.get_by_role("alert")).to_have_text("That is not this server's host token.")

    await sign_in(page, "/host?new")
    await page.get_by_label("Title").fill("Spring")
    await button(page, "Create the tournament").click()
    await expect(page.get_by_role("alert")).to_contain_text("spring")
    await page.get_by_label("Short name").fill("autumn")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Spring", level=1)).to_be_visible()

    await upload(page, b"name\nada\nADA\n")
    await expect(page.get_by_role("alert")).to_contain_text("line 3")
