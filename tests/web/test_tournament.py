import asyncio
from itertools import groupby

from playwright.async_api import expect

from parley_bots.classic import hardliner, linear, thirds
from tests.support.live import live_server
from tests.web.browsing import card, rows
from tests.web.duel import POOL, SCENARIO, Duel


async def test_a_tournament_is_watched_from_its_lobby_to_its_end(live, page):
    await live.create(matches_per_pair=8, seed=1)
    await page.goto("/tournaments/t")
    await expect(page.get_by_text("Nobody has joined yet")).to_be_visible()

    may_move = asyncio.Event()

    async def ada(view):
        await may_move.wait()
        return linear(view)

    bots = {"ada": ada, "bob": thirds, "cy": hardliner}
    playing = [await live.sdk_bot(name, bot) for name, bot in bots.items()]
    await expect(page.get_by_role("list", name="Entrants").get_by_role("listitem")).to_have_text(
        ["cy", "bob", "ada"]
    )

    await live.control("start")
    await expect(page.get_by_text("8 of 24 matches")).to_be_visible()
    await expect(page.get_by_text("Running")).to_be_visible()
    may_move.set()
    await asyncio.gather(*playing)

    await expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    standings, grid = (await live.info())["standings"], await live.get("/api/tournaments/t/head-to-head")
    await expect(rows(page, "Standings").get_by_role("link")).to_have_text([row["name"] for row in standings])
    await expect(rows(page, "Standings").locator(".mean")).to_have_text(
        [shown(row["mean"]) for row in standings]
    )
    interval = f"{shown(standings[0]['low'])} to {shown(standings[0]['high'])}"
    await expect(rows(page, "Standings").first.get_by_role("img")).to_have_accessible_name(interval)
    means = [shown(mean, 2) for row in grid["means"] for mean in row if mean is not None]
    await expect(rows(page, "Head to head").locator(".met")).to_have_text(means)
    await expect(card(page, "Score over time").locator("polyline")).to_have_count(3)

    newest_first = (await live.matches())[::-1]
    await expect_listed(page, newest_first[:10])
    await card(page, "Matches").get_by_role("button", name="Next page").click()
    await expect_listed(page, newest_first[10:20])
    await page.get_by_label("Entrant", exact=True).select_option("ada")
    await page.get_by_label("Opponent").select_option("cy")
    await page.get_by_label("Ending").select_option("No deal")
    wanted = [m for m in newest_first if m["ending"] == "no_deal" and "bob" not in m["seats"].values()]
    assert wanted
    await expect_listed(page, wanted)


async def test_a_large_field_is_paged_and_searched(live, page):
    names = [f"bot {number:02}" for number in range(12)]
    info = await live.play_out(dict.fromkeys(names, thirds), matches_per_pair=1)
    last = info["standings"][-1]["name"]
    await page.goto("/tournaments/t")
    await expect(rows(page, "Standings")).to_have_count(10)
    await page.get_by_label("Find an entrant").fill(last.upper())
    await expect(rows(page, "Standings").get_by_role("link")).to_have_text([last])
    await page.get_by_label("Rows").select_option("Places 11–12")
    await expect(rows(page, "Head to head")).to_have_count(2)
    await expect(rows(page, "Head to head").last).to_contain_text(last)


async def test_the_projector_keeps_a_human_pace_however_fast_the_bots_were(live, page):
    def brisk(view):
        return {"action": "accept"} if view.offer else {"action": "propose", "keep": {"books": 1}}

    await live.play_out({"ada": brisk, "bob": brisk}, matches_per_pair=2)
    await page.clock.install()
    await page.goto("/tournaments/t/projector")
    await expect(card(page, "Final standings")).to_be_visible()
    await expect(page.locator(".board")).to_be_visible()
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000") + 3_600)
    await page.get_by_role("button", name="Next match").click()

    quarter_seconds = []
    while len({match for match, _ in quarter_seconds}) < 2:
        assert len(quarter_seconds) < 100
        quarter_seconds.append(tuple(await page.evaluate(MATCH_AND_MOVES_ON_SHOW)))
        await page.clock.run_for(250)
    spells = [(moves, len(list(run)) / 4) for (_, moves), run in groupby(quarter_seconds[:-1])]
    assert [moves for moves, _ in spells] == [0, 1, 2]
    assert all(seconds >= 1 for _, seconds in spells)


async def test_muting_clears_a_finished_match_from_the_projector(live, page):
    duel = await Duel.start(live)
    await duel.play("A", "propose", books=1)
    await duel.play("B", "accept", "Something rude.")
    await page.goto("/tournaments/t/projector")
    await expect(page.get_by_text("Something rude.")).to_be_visible()
    await live.control("mute", name=duel.names["B"])
    await expect(page.get_by_text("Something rude.")).to_have_count(0)
    await expect(page.get_by_text("accepts")).to_be_visible()


async def test_a_bots_page_shows_its_record_and_faults(live, page):
    duel = await Duel.start(live, scenario=SCENARIO)
    await duel.bots["A"].skip_to("turn")
    live.clock.advance(11)
    await duel.play("B", "propose", hats=POOL["hats"])
    await duel.play("A", "accept")
    result = await duel.bots["A"].skip_to("result")

    await page.goto("/tournaments/t")
    await rows(page, "Standings").get_by_role("link", name=duel.names["A"]).click()
    mean = shown(result["scores"]["A"])
    await expect(rows(page, "By opponent")).to_have_text([f"{duel.names['B']}{mean}1"])
    await expect(rows(page, "By seat")).to_have_text([f"A{mean}"])
    await expect(rows(page, "Matches")).to_have_count(1)
    await rows(page, "Faults").filter(has_text="Ran out of time").get_by_role("link").click()
    await expect(page.get_by_role("list", name="Moves").get_by_role("listitem")).to_contain_text(
        ["Ran out of time"]
    )


async def test_a_page_says_that_it_is_offline_and_catches_up_by_itself(tmp_path, visitors, page):
    visitors.expect_error("WebSocket|ERR_CONNECTION_REFUSED")
    async with live_server(tmp_path / "restarted.db") as before:
        await before.create()
        await page.goto(f"{before.url}/tournaments/t")
        await expect(page.get_by_text("Nobody has joined yet")).to_be_visible()
    await expect(page.get_by_text("Offline")).to_be_visible()

    async with live_server(tmp_path / "restarted.db", port=int(before.url.rpartition(":")[2])) as after:
        await after.raw_bot("ada")
        await expect(page.get_by_role("list", name="Entrants")).to_have_text("ada")
        await expect(page.get_by_text("Offline")).to_have_count(0)


async def test_a_wrong_address_says_what_is_missing(live, page):
    await live.create()
    missing = {
        "/tournaments/nope": "There is no tournament 'nope'.",
        "/matches/t.7": "There is no match 't.7'.",
        "/tournaments/t/bot?name=eve": "There is no entrant “eve” in t.",
    }
    for path, message in missing.items():
        await page.goto(path)
        await expect(page.get_by_role("alert")).to_contain_text(message)


MATCH_AND_MOVES_ON_SHOW = """[
    document.querySelector(".spotlight a[href^='/matches/']").textContent,
    document.querySelectorAll(".move").length,
]"""


def shown(score, digits=3):
    # The nudge rounds an exact half away from zero, as JavaScript does.
    return f"{score * (1 + 1e-15):.{digits}f}".replace("-", "−")


async def expect_listed(page, matches):
    numbers = [f"#{match['id'].partition('.')[2]}" for match in matches]
    await expect(rows(page, "Matches").get_by_role("link")).to_have_text(numbers)
