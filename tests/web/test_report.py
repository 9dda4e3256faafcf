import asyncio
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.async_api import expect

import parley_arena as arena
from parley_arena.results import report
from parley_bots.classic import thirds
from parley_cli.main import app
from tests.hosting.events import bearer, read
from tests.lessons.support import open_lesson
from tests.support.characters import STUDY, play_characters
from tests.support.live import HOST, token_of
from tests.web.browsing import PHONE, button, card, downloaded, overflows_sideways, rows

REPORT = "/api/tournaments/t/report"
BAZAAR = f"{Path(__file__).parents[2]}/examples/parley-bazaar/parley_bazaar/game.py:BAZAAR"


def parley(line):
    return asyncio.to_thread(app, line.split(), standalone_mode=False)


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def noting(view, turn):
    turn.note = "a private thought"
    return thirds(view)


async def opened(visitors, path, **options):
    page = await visitors.new_page(offline=True, **options)
    await page.goto(Path(path).resolve().as_uri())
    return page


async def test_a_study_of_three_models_shows_which_is_which(visitors, gemini, monkeypatch):
    play_characters(gemini, monkeypatch)
    Path("models.toml").write_text(STUDY.format(url=gemini.url, matches=8))
    await parley("compare --config models.toml --out out")
    page = await opened(visitors, "out/report.html")
    for game in ("job-offer", "price"):
        await button(page, game).click()
        await expect(page.get_by_role("heading", level=1)).to_have_text(game)
        figures = {row["name"]: row for row in arena.load(f"out/{game}").entrant_rows()}
        pushover, hardliner, fair = (figures[name] for name in ("pushover", "hardliner", "fair"))
        assert pushover["below_reserve"] > hardliner["below_reserve"] == fair["below_reserve"] == 0
        assert pushover["surplus_share"] < min(fair["surplus_share"], hardliner["surplus_share"])
        assert fair["concession"] > hardliner["concession"] == 0
        for name, row in figures.items():
            shown = rows(page, "How they negotiated").filter(has_text=name)
            await expect(shown).to_contain_text(f"{row['surplus_share']:.0%}{row['below_reserve']:.0%}")
    digits = 1 if max(row["mean"] for row in figures.values()) >= 10 else 3
    await expect(rows(page, "Standings").filter(has_text="fair")).to_contain_text(
        f"to {fair['high']:.{digits}f}"
    )
    await expect(rows(page, "Tokens and cost")).to_have_count(3)
    for title in ("Standings", "Head to head", "Deals against the frontier", "Concession"):
        drawing = ElementTree.parse(await downloaded(page, f"Download as SVG: {title}")).getroot()
        assert "pushover" in "".join(drawing.itertext()) and drawing.find(".//{*}foreignObject") is None
    await rows(page, "Matches").first.get_by_role("button").click()
    await expect(card(page, "Conversation")).to_contain_text("</script><b>How about this?</b>")
    await expect(card(page, "What was possible")).to_be_visible()
    await expect(card(page, "Reasoning")).to_contain_text("Weighing the offer.")
    phone = await opened(visitors, "out/report.html", viewport=PHONE)
    await expect(card(phone, "Concession")).to_be_visible()
    assert not await overflows_sideways(phone)


@pytest.mark.parametrize("game", ["challenge", "council", BAZAAR], ids=["split", "council", "plugin"])
async def test_any_game_replays_in_a_report_and_in_a_notebook(visitors, tmp_path, game):
    results = await asyncio.to_thread(
        arena.compare, ["random"], against=["random"], game=game, games=2, seed=1
    )
    results.report(tmp_path / "report.html")
    page = await opened(visitors, tmp_path / "report.html")
    await rows(page, "Matches").first.get_by_role("button").click()
    await button(page, "Previous move").click()
    await expect(page.get_by_role("group", name="Replay")).to_contain_text("Play")
    await expect(page.get_by_text("plain view")).to_have_count(0)
    await page.goto("about:blank")
    await page.set_content(results._repr_html_() + results.matches[0]._repr_html_())
    await expect(page.frame_locator("[title=Standings]").locator(".interval")).to_have_count(1)
    await expect(
        page.frame_locator("[title='The match']").get_by_role("group", name="Replay")
    ).to_be_visible()


async def test_a_finished_tournament_offers_a_report_with_no_notes(live, visitors, page, tmp_path):
    await live.create("open")
    assert (await live.http.get("/api/tournaments/open/report")).status_code == 409
    await live.play_out({"noting": noting, "thirds": thirds}, matches_per_pair=4)
    await page.goto("/tournaments/t")
    public = (await downloaded(page, "Report")).rename(tmp_path / "public.html")
    await expect(rows(await opened(visitors, public), "Standings")).to_have_count(2)
    await parley(f"report t --server {live.url} -o {tmp_path}/fetched.html")
    assert (tmp_path / "fetched.html").read_bytes() == public.read_bytes()
    (tmp_path / "t.jsonl").write_bytes(
        (await live.http.get("/api/tournaments/t/export?notes=1", headers=HOST)).content
    )
    await parley(f"report {tmp_path}/t.jsonl -o {tmp_path}/plain.html")
    await parley(f"report {tmp_path}/t.jsonl -o {tmp_path}/notes.html --notes")
    has_note = {path.stem: b"a private thought" in path.read_bytes() for path in tmp_path.glob("*.html")}
    assert has_note == {"public": False, "fetched": False, "plain": False, "notes": True}


async def test_a_lessons_report_is_as_private_as_the_lesson(live):
    await open_lesson(live, ["Annika", "Bobbie"])
    await live.control("start")
    await live.control("end")
    for headers in (HOST, bearer(token_of("Annika"))):
        assert "Biscuit" in (await read(live, REPORT, headers)).text
    assert (await live.http.get(REPORT)).json()["code"] == "unpublished"
    await live.control("publish")
    assert "Biscuit" in (await live.http.get(REPORT)).text


@pytest.mark.slow
async def test_the_notes_and_prompts_of_handed_in_entries_stay_out(gemini):
    Path("class").mkdir()
    Path("class/ada.txt").write_text("A strategy that Ada keeps to herself.")
    Path("mine.txt").write_text("A strategy of the host's.")
    await parley("run class mine.txt -n 2 -s 1 --out out --allow-unsandboxed")
    page = Path("out/report.html").read_text("utf-8")
    assert "keeps to herself" not in page and "of the host's" in page
    matches = [each["match"] for each in data_in(page)["parts"][0]["transcripts"]]
    assert {
        match["seats"][turn["seat"]] for match in matches for turn in match["turns"] if "note" in turn
    } == {"mine"}
    await parley("report out -o public.html --no-notes")
    assert not re.search("of the host's|Weighing the offer", Path("public.html").read_text("utf-8"))


@pytest.mark.parametrize(
    "command",
    [
        "run linear random",
        "compare linear random --against boulware",
        "test random",
        "test cooperative --provider openai --model m --price 1/2.5/0.1 --top-p 0.5",
    ],
)
async def test_the_reports_settings_play_the_run_again(gemini, monkeypatch, command):
    monkeypatch.setenv("OPENAI_BASE_URL", gemini.url)
    Path("rules.toml").write_text("blind = true\nbank_seconds = 5\n[rules]\nrounds = 3\n")
    await parley(f"{command} --game haggle --config rules.toml -n 4 --out out --in-process")
    settings = data_in(Path("out/report.html").read_text("utf-8"))["parts"][0]["settings"]
    Path("study.toml").write_text(settings)
    await parley(re.search("run: parley (.*)", settings)[1].replace('"', "") + " --out again")
    first, again = arena.load("out"), arena.load("again")
    assert again.entrant_rows() == first.entrant_rows() and again.info.settings == first.info.settings
    assert again.to_dict()["players"] == first.to_dict()["players"]
    assert gemini.url not in settings and ("OPENAI_BASE_URL" in settings) == ("openai" in command)


def test_a_large_run_keeps_a_sample_of_transcripts_and_all_its_figures(tmp_path, monkeypatch):
    results = arena.tournament(["linear", "thirds"], matches_per_pair=40, seed=1)

    def part():
        results.report(tmp_path / "report.html")
        return data_in((tmp_path / "report.html").read_text("utf-8"))["parts"][0]

    whole = part()
    monkeypatch.setattr(report, "TRANSCRIPT_BYTES", len(json.dumps(whole["transcripts"])) // 4)
    thinned = part()
    monkeypatch.setattr(report, "TRANSCRIPTS", 2)
    assert part()["transcripts"] == [whole["transcripts"][0], whole["transcripts"][-1]]
    assert 5 < len(thinned["transcripts"]) < 15 and thinned["transcripts"][-1] in whole["transcripts"][30:]
    assert thinned | {"transcripts": None} == whole | {"transcripts": None}
