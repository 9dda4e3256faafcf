from playwright.async_api import expect

from tests.web.browsing import card


async def test_a_person_plays_a_game_that_has_only_rules(bazaar, live, page):
    await page.goto("/play")
    await page.get_by_label("Rules").select_option(bazaar)
    await expect(card(page, "How it goes")).to_contain_text("name a price for a rug")
    await page.get_by_label("Your seat").select_option("buyer")
    await page.get_by_role("button", name="Start the match").click()
    await expect(card(page, "Your move")).to_contain_text("Limit")

    await page.get_by_label("Price").fill("101")
    await page.get_by_role("button", name="Make the move").click()
    await expect(page.get_by_text("must be from 0 to 100")).to_be_visible()
    await page.get_by_label("Price").fill("100")
    await page.get_by_role("button", name="Make the move").click()
    await expect(page.get_by_role("heading", name="It’s a deal.")).to_be_visible()
