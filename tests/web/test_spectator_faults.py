"""What a spectator is shown must be whole, true and up to date."""

import re
import signal

import pytest
from playwright.async_api import expect

from parley_bots.classic import hardliner, linear, thirds
from tests.support.live import Remote, token_of
from tests.support.processes import Processes
from tests.web.browsing import button, card, rows
from tests.web.duel import POOL, SCENARIO, Duel
from tests.web.test_enter import sign_in

LONG_NAMES = [f"Maria Fernanda de los Ángeles Rodríguez-Villalobos {last}" for last in ("García", "Gómez")]
IS_CUT = """element => {
    const box = element.getBoundingClientRect();
    for (let each = element; each !== document.body; each = each.parentElement) {
        const frame = each.getBoundingClientRect();
        const spills = box.bottom > frame.bottom + 1 || box.right > frame.right + 1
            || (each === element && each.scrollHeight > each.clientHeight + 1)
            || (each === element && each.scrollWidth > each.clientWidth + 1);
        if (spills && getComputedStyle(each).overflow !== "visible") return true;
    }
    return false;
}"""


async def test_an_offer_that_fell_through_shows_no_points_and_overtime_names_its_deadline(live, page):
    rules = {"end_chance": 1, "end_from_round": 1}
    duel = await Duel.start(live, game="overtime", rules=rules, scenario=SCENARIO)
    await page.goto("/matches/t.0")
    board = page.locator(".board")
    await expect(board).to_contain_text("the secret deadline is from round 1 to 15")
    await duel.play("A", "propose", **POOL)
    await duel.play("B", "reject")
    await expect(board).to_contain_text("the secret deadline was round 1")
    await expect(board).to_contain_text("Nobody scores from it")
    await expect(board).not_to_contain_text("points")


async def test_matches_in_play_are_filtered_and_paged_by_the_server(live, page):
    await live.create(matches_per_pair=60, move_seconds=600)
    for name in ("ada", "bob"):
        await live.raw_bot(name, max_matches=200)
    await live.control("start")
    await live.raw_bot("cy", join=None, max_matches=12)
    await live.control("admit", name="cy")
    await page.goto("/tournaments/t?entrant=cy&ending=live")
    await expect(rows(page, "Matches").get_by_role("link")).to_have_text([f"#{n}" for n in range(60, 70)])
    await button(card(page, "Matches"), "Next page").press("Enter")
    await expect(rows(page, "Matches").get_by_role("link")).to_have_text(["#70", "#71"])
    await expect(button(card(page, "Matches"), "Next page")).to_be_focused()


async def test_home_finds_an_open_tournament_behind_many_finished_ones(live, page):
    await live.create("open", title="Still open")
    for number in range(9):
        await live.create(f"old{number}")
        await live.control("end", f"old{number}")
    await page.goto("/")
    await expect(page.get_by_role("heading", name="Enter your bot in Still open")).to_be_visible()
    await expect(rows(page, "Tournaments").first).to_contain_text("Still open")


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="a process can't be frozen here")
async def test_a_frozen_server_is_not_shown_as_live(tmp_path, visitors, page):
    visitors.expect_error("WebSocket")
    with Processes(tmp_path) as processes:
        server = processes.serve("--db", "frozen.db")
        async with Remote(server.url) as remote:
            await Duel.start(remote, move_seconds=600)
            await page.goto(f"{server.url}/matches/t.0")
            await expect(page.get_by_text("Live", exact=True)).to_be_visible()
            server.send_signal(signal.SIGSTOP)
            await expect(page.get_by_text("Offline")).to_be_visible()
            await expect(page.get_by_text("Live", exact=True)).to_have_count(0)
            server.send_signal(signal.SIGCONT)
            await expect(page.get_by_text("Live", exact=True)).to_be_visible()
            await page.close()  # It may still be loading, and would log the server's end as an error.


async def test_matches_are_sorted_by_score_and_back_returns_to_the_same_list(live, page):
    await live.play_out({"ada": linear, "bob": thirds, "cy": hardliner}, matches_per_pair=8, seed=1)
    scores = {
        int(match["id"].partition(".")[2]): match["scores"][seat]
        for match in await live.matches()
        for seat, name in match["seats"].items()
        if name == "ada"
    }
    best_first = [f"#{number}" for number in sorted(scores, key=lambda number: (-scores[number], number))]
    links = rows(page, "Matches").get_by_role("link")

    await page.goto("/tournaments/t/bot?name=ada")
    await page.get_by_label("Order").select_option("Highest score first")
    await expect(links).to_have_text(best_first[:10])
    await button(card(page, "Matches"), "Next page").click()
    await expect(links).to_have_text(best_first[10:])
    await expect(page).to_have_url(re.compile("after=10"))
    await links.first.click()
    await page.get_by_text("How a match is played and scored").click()
    await expect(page.get_by_text("With no deal, each seat scores -0.5.")).to_be_visible()
    await page.go_back()
    await expect(links).to_have_text(best_first[10:])

    refused = await live.http.get("/api/tournaments/t/matches?sort=lowest")
    assert (refused.status_code, "needs `bot`" in refused.text) == (400, True)


async def test_a_search_ignores_accents(live, page):
    names = ["Zoë", "Łukasz", *(f"bot {number}" for number in range(9))]
    await live.create()
    for name in names:
        await live.raw_bot(name)
    await live.control("end")
    await page.goto("/tournaments/t")
    for typed, name in {"zoe": "Zoë", "lukasz": "Łukasz", "ZOË": "Zoë"}.items():
        await page.get_by_label("Find an entrant").fill(typed)
        await expect(rows(page, "Standings").get_by_role("link")).to_have_text([name])


async def test_the_projector_cuts_no_name_message_or_item(live, page):
    pool = {"sofa": 1, "stove": 1, "stool": 1}
    values = {"A": {"sofa": 3, "stove": 2, "stool": 1}, "B": {"sofa": 1, "stove": 2, "stool": 3}}
    duel = await Duel.start(live, LONG_NAMES, scenario={"pool": pool, "values": values})
    speech = ("Let me explain at some length why this is fair to both of us. " * 9)[:496] + "End."
    await duel.play("A", "propose", **pool)
    await duel.play("B", "accept", speech)
    await page.goto("/tournaments/t/projector")
    await expect(page.get_by_text("A1 sofa1 stove1 stool")).to_be_visible()
    await expect(page.locator(".winners")).to_contain_text(f"{duel.names['A']} wins")
    await expect(page.get_by_text(speech)).to_be_visible()
    shown = page.locator(".name, .message, .winners").filter(visible=True)
    assert await shown.count() >= 6
    assert [await each.inner_text() for each in await shown.all() if await each.evaluate(IS_CUT)] == []


async def test_ten_long_names_fit_the_projectors_standings(live, page):
    names = [*LONG_NAMES, *(f"Alexandra Papadopoulou-Smith {number}" for number in range(8))]
    await live.play_out(dict.fromkeys(names, thirds), matches_per_pair=1, finalists=3)
    await page.goto("/tournaments/t/projector")
    await expect(shown := rows(page, "Standings").get_by_role("link")).to_have_count(10)
    assert [await each.inner_text() for each in await shown.all() if await each.evaluate(IS_CUT)] == []


async def test_a_finished_tournament_names_its_winner_and_explains_its_final(live, page):
    bots = {"ada": linear, "bob": thirds, "cy": hardliner}
    info = await live.play_out(bots, matches_per_pair=4, finalists=2, seed=1)
    await page.goto("/tournaments/t")
    await expect(page.locator(".winners")).to_contain_text(f"{info['standings'][0]['name']} wins")
    await expect(page.locator(".winners")).to_contain_text("in the final")
    await expect(card(page, "Standings")).to_contain_text("Finalists come first")
    await expect(rows(page, "Standings").filter(has_text="qualified with")).to_have_count(2)


async def test_a_mistyped_address_gets_a_page_and_a_trailing_slash_is_forgiven(live, visitors, page):
    visitors.expect_error("status of 404")
    await live.create(title="Spring cup")
    await page.goto("/tournaments/t/?find=a")
    await expect(page.get_by_role("heading", name="Spring cup")).to_be_visible()
    await expect(page).to_have_url("/tournaments/t?find=a")
    response = await page.goto("/tournament/t")
    await expect(page.get_by_role("alert")).to_contain_text("There is no page at /tournament/t.")
    assert response.status == 404
    elsewhere = await live.http.get(f"{live.url}//example.test/", headers={"accept": "text/html"})
    assert (elsewhere.status_code, elsewhere.headers.get("location")) == (404, None)


async def test_open_pages_follow_a_void(live, visitors):
    await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=2, seed=1)
    listing, match = await visitors.new_page(), await visitors.new_page()
    await listing.goto("/tournaments/t")
    await match.goto("/matches/t.0")
    await expect(rows(listing, "Matches")).to_have_count(2)
    await expect(match.get_by_text("Scores").first).to_be_visible()

    await live.host("/api/matches/t.0/void")
    await expect(rows(listing, "Matches").filter(has_text="#0")).to_contain_text("Void")
    await expect(match.get_by_text("Voided by the host.")).to_be_visible()


async def test_an_entrant_sorts_their_own_matches_and_keeps_their_place(live, page):
    await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=12, seed=1)
    best_first = (await live.get("/api/tournaments/t/matches", bot="ada", sort="highest"))["matches"]
    numbers = [f"#{match['id'].partition('.')[2]}" for match in best_first]
    await sign_in(page, token_of("ada"))
    listed = card(page, "Your matches").locator("li button > .hint")

    await page.get_by_label("Order").select_option("Highest score first")
    await expect(listed).to_have_text(numbers[:10])
    await button(card(page, "Your matches"), "Next page").click()
    await expect(listed).to_have_text(numbers[10:])
    await expect(page).to_have_url(re.compile("sort=highest.*after=10"))
    await page.reload()
    await expect(listed).to_have_text(numbers[10:])
