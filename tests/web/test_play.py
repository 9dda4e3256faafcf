from playwright.async_api import expect

from tests.web.browsing import Traffic, button, card, rows


async def sit_down(page, seat):
    await page.goto("/play")
    await page.get_by_label("Opponent").select_option("hardliner")
    await page.get_by_label("Your seat").select_option(seat)
    await page.get_by_role("button", name="Start the match").click()
    await expect(card(page, "Your move")).to_be_visible()


async def test_a_person_strikes_a_deal_across_a_reload(live, page):
    await sit_down(page, "A")
    await page.get_by_label("Message").fill("All of it, please.")
    await page.get_by_label("Message").press("Enter")
    await expect(page.get_by_role("button", name="Accept")).to_be_enabled()

    await page.reload()
    await expect(card(page, "Conversation")).to_contain_text("All of it, please.")
    for item in ("books", "hats", "balls"):
        await page.get_by_role("slider", name=f"{item} to keep").press("Home")
    await page.get_by_role("button", name="Propose, keeping 0 points").click()

    await expect(page.get_by_text("You score 0.00, and the bot 1.00.")).to_be_visible()
    await expect(rows(page, "Values")).to_have_count(3)
    record = await live.get("/api" + await page.get_by_role("link", name="Replay").get_attribute("href"))
    assert (record["ending"], record["seats"]["B"]) == ("deal", "house:hardliner")
    assert record["history"][2]["keep"] == {"books": 0, "hats": 0, "balls": 0}

    await page.get_by_role("button", name="Play again").click()
    await expect(card(page, "Your move")).to_be_visible()
    await expect(card(page, "Conversation")).to_contain_text("No moves")


async def test_no_bot_is_offered_without_its_key_and_leaving_asks_first(page):
    await page.goto("/play")
    await page.get_by_label("Rules").select_option("council")
    await expect(page.get_by_label("Opponent")).to_contain_text("delegate")
    await expect(page.get_by_label("Opponent")).not_to_contain_text("gemini")
    await page.get_by_label("Rules").select_option("challenge")
    await sit_down(page, "B")
    await button(page, "Leave the table").click()
    await button(page, "Keep playing").click()
    await page.get_by_role("button", name="Accept").press("Enter")
    await expect(page.get_by_role("status").filter(has_text="It’s a deal.")).to_be_focused()


async def test_a_renderer_that_failed_to_load_is_tried_again(visitors, page):
    visitors.expect_error("ERR_FAILED")
    await page.route("**/static/games/split/board.js", lambda route: route.abort())
    await sit_down(page, "A")
    await expect(page.get_by_role("slider", name="books to keep")).to_be_visible()


async def test_a_person_in_seat_b_learns_the_bots_values_only_by_ending_the_match(page):
    traffic = Traffic(page)
    await sit_down(page, "B")
    await expect(card(page, "Conversation")).to_contain_text("house:hardliner")
    both_seats_values = '"values":{"A"'
    assert '"values":{"books"' in await traffic.text()
    assert both_seats_values not in await traffic.text()

    await page.get_by_role("button", name="Accept").click()
    await expect(page.get_by_role("heading", name="It’s a deal.")).to_be_visible()
    assert both_seats_values in await traffic.text()


async def test_a_double_click_makes_one_move_and_never_answers_an_unseen_offer(live, page):
    await sit_down(page, "A")
    await expect(button(page, "Pass")).to_be_enabled()
    await button(page, "Pass").hover()
    await page.mouse.down()
    await page.mouse.up()
    await expect(page.get_by_role("button", name="Accept")).to_be_enabled()
    # However late the second click comes, and whichever button is then under the pointer.
    await page.get_by_role("button", name="Accept").hover()
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)

    await page.get_by_role("button", name="Propose").click()
    await expect(card(page, "Conversation").get_by_role("listitem")).to_have_count(4)
    (practice,) = live.server.services.node.referee.tournaments
    history = (await live.get(f"/api/matches/{practice}.0"))["history"]
    assert [entry["action"] for entry in history[::2]] == ["reject", "propose"]
