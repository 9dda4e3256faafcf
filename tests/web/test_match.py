import re
from dataclasses import replace

import pytest
from playwright.async_api import expect

from parley_games.split import CHALLENGE
from parley_games.split.game import Split
from tests.web.browsing import PHONE, Traffic, card, overflows_sideways, rows
from tests.web.duel import POOL, SCENARIO, Duel


def messages(page):
    return card(page, "Conversation").locator(".message")


def table(page):
    return page.locator(".board-top")


async def test_items_have_pictures_on_a_machine_with_no_emoji_font(live, page):
    await (await Duel.start(live, scenario=SCENARIO)).strike_a_deal()
    await page.goto("/matches/t.0")
    await expect(table(page).locator(".glyph").first).to_have_css("font-family", re.compile("Pictures"))
    assert await page.evaluate("async () => (await document.fonts.load('bold 1em Pictures', '📚')).length")


async def test_a_finished_match_opens_whole_and_is_replayed_by_keyboard(live, visitors, page):
    await (await Duel.start(live, scenario=SCENARIO)).strike_a_deal()
    await page.goto("/matches/t.0")
    await expect(messages(page)).to_have_text(["All mine.", "I like hats.", "Very well."])
    await expect(table(page)).to_have_accessible_name("A gets 3 books; B gets 2 hats, 1 ball")
    await expect(rows(page, "Values").first).to_have_text(re.compile("917,171.*books121,213"))
    await expect(card(page, "What each offer was worth").locator(".plot .marker")).to_have_count(4)
    plot = card(page, "What was possible").locator(".plot")
    for mark in (".frontier", ".nash", ".deal"):
        await expect(plot.locator(mark)).to_be_visible()

    await page.get_by_role("slider", name="Move").press("Home")
    await expect(table(page)).to_have_accessible_name("On the table: 3 books, 2 hats, 1 ball")
    await expect(plot.locator(".deal")).to_have_count(0)
    await page.get_by_role("button", name="Next move").press("Enter")
    await expect(messages(page)).to_have_text(["All mine."])
    await expect(page).to_have_url("/matches/t.0?move=1")

    friend = await visitors.new_page()
    await friend.goto(page.url)
    await expect(table(friend)).to_have_accessible_name("A gets 3 books, 2 hats, 1 ball; B gets nothing")
    await friend.get_by_role("button", name="Play", exact=True).press("Enter")
    await expect(messages(friend)).to_have_count(3)
    await expect(friend.get_by_role("button", name="Replay")).to_be_visible()


async def test_no_frame_or_reply_gives_a_private_value_early(live, visitors):
    duel = await Duel.start(live, scenario=SCENARIO, matches_per_pair=2, move_seconds=600)
    secrets = [f"{value}" for values in SCENARIO["values"].values() for value in values.values()]
    paths = ["/matches/t.0", "/", "/tournaments/t", "/tournaments/t/projector", "/tournaments/t/bot?name=ada"]
    pages = [await visitors.new_page() for _ in paths]
    traffic = [Traffic(page) for page in pages]
    for page, path in zip(pages, paths, strict=True):
        await page.goto(path)
    match_page = pages[0]

    async def secrets_received():
        received = "\n".join([await each.text() for each in traffic])
        assert "my private reasoning" not in received
        return {secret for secret in secrets if re.search(rf"(?<![\w.]){secret}\b", received)}

    await duel.play("A", "propose", "All mine.", note="my private reasoning", **POOL)
    await expect(match_page.locator(".seat.to-move")).to_contain_text(duel.names["B"])
    await expect(match_page.get_by_role("timer")).to_have_text(re.compile(r"9:\d\d"))
    await duel.play("B", "accept")
    # The second match is in play on the same scenario, so the end of the first must not reveal it.
    await expect(match_page.get_by_text("stay secret until the tournament is over")).to_be_visible()
    for page in pages[1:4]:
        await expect(page.get_by_text("At the table")).to_be_visible()
    for page in pages[2], pages[4]:
        await expect(page.get_by_role("link", name="Match t.0").last).to_be_visible()
        await expect(rows(page, "Matches")).to_have_count(1)
    assert await secrets_received() == set()

    await live.control("end")
    await expect(rows(match_page, "Values")).to_have_count(3)
    assert await secrets_received() == set(secrets)


async def test_hostile_names_and_messages_are_text_and_fit_a_phone(live, visitors):
    markup = "<img src=x onerror=alert(1)>"
    names = (f"../{markup}&amp;?#", "W" * 64)
    speech = f"</p><script>alert(1)</script>{markup}" + "W" * 400
    scenario = {
        "pool": {markup: 900, "__proto__": 1},
        "values": {s: {markup: 1, "__proto__": 2} for s in "AB"},
    }
    duel = await Duel.start(live, names, title=markup, scenario=scenario)
    await duel.play("A", "propose", speech, **{markup: 899})
    await duel.play("B", "accept", speech)
    await duel.bots["A"].skip_to("finished")
    page = await visitors.new_page(viewport=PHONE)

    async def expect_harmless(text):
        await expect(page.get_by_text(text, exact=True).first).to_be_visible()
        await expect(page.locator("main img, main script")).to_have_count(0)
        assert not await overflows_sideways(page)

    for path in ("/", "/tournaments/t/projector", "/matches/t.0", "/tournaments/t"):
        await page.goto(path)
        await expect_harmless(speech)
    await rows(page, "Standings").get_by_role("link", name=names[0]).click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(names[0])
    await expect_harmless(names[1])


DRAWS = """export function draw(element, match, analysis) {
  element.textContent = `${match.history.length} moves, ${match.ending}, ${analysis?.offers.length} offers`;
}"""


async def play_a_plugins_game(live, renderer):
    game = type("Tug", (Split,), {"name": "tug", "renderer": renderer})()
    live.server.services.plugins.games.add("tug-of-war", replace(CHALLENGE, game=game))
    await (await Duel.start(live, game="tug-of-war", scenario=SCENARIO)).strike_a_deal()


async def test_a_plugins_renderer_draws_its_matches(live, page, tmp_path):
    (tmp_path / "tug.js").write_text(DRAWS)
    await play_a_plugins_game(live, tmp_path / "tug.js")
    await page.goto("/matches/t.0")
    await expect(page.get_by_text("3 moves, deal, 2 offers")).to_be_visible()
    await page.get_by_role("button", name="Previous move").click()
    await expect(page.get_by_text("2 moves, null, 2 offers")).to_be_visible()


@pytest.mark.parametrize("source", [None, "export function draw() { throw new Error('oops'); }", "export {"])
async def test_without_a_working_renderer_the_view_is_generic(live, page, tmp_path, source):
    (tmp_path / "tug.js").write_text(source or "")
    await play_a_plugins_game(live, source and tmp_path / "tug.js")
    await page.goto("/matches/t.0")
    await expect(card(page, "Moves").locator("ol > li")).to_contain_text(
        ["All mine.", "I like hats.", "Very well."]
    )
    await expect(card(page, "Revealed")).to_contain_text("917,171")
    await expect(page.get_by_text("The renderer of tug failed")).to_have_count(1 if source else 0)
