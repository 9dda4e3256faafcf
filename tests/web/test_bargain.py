from playwright.async_api import expect

from tests.web.browsing import PHONE, Traffic, button, card, overflows_sideways, rows


async def sit_down(visitors, against, seat):
    page = await visitors.new_page(viewport=PHONE)
    traffic = Traffic(page)
    await page.goto("/play")
    await page.get_by_label("Rules").select_option("job-offer")
    await page.get_by_label("Opponent").select_option(against)
    await page.get_by_label("Your seat").select_option(seat)
    await button(page, "Start the match").click()
    await expect(card(page, "Your move")).to_be_visible()
    return page, traffic


async def pick(page, issue, option):
    await page.get_by_role("group", name=issue).get_by_role("radio", name=option).check()


async def test_a_person_on_a_phone_builds_an_offer_and_lands_the_job(live, visitors):
    page, traffic = await sit_down(visitors, "conceder", "B")
    await expect(page.get_by_text("stay in your present job")).to_be_visible()
    await expect(card(page, "Your move")).to_contain_text(
        "Their offer gives you 12 points, less than no deal"
    )
    await expect(card(page, "Your move")).to_contain_text("Your offer gives you 100 points")
    await page.get_by_label("Message").fill("<b>Days at home</b> matter most.")
    await button(page, "Propose").click()
    await expect(card(page, "Your move")).to_contain_text("Round 2 of 10")
    await expect(card(page, "Conversation")).to_contain_text("<b>Days at home</b> matter most.")

    await pick(page, "Signing bonus", "None")
    await pick(page, "Salary", "58,000")
    await pick(page, "Start", "In 2 weeks")
    await expect(card(page, "Your move")).to_contain_text("Your offer gives you 53 points")
    assert not await overflows_sideways(page)
    assert "runner-up" not in await traffic.text()
    await button(page, "Propose").click()

    await expect(page.get_by_role("heading", name="It’s a deal.")).to_be_visible()
    await expect(card(page, "What was possible")).to_contain_text("The deal is on the frontier")
    await expect(rows(page, "Salary").first).to_have_text("58,000 agreed280")
    assert not await overflows_sideways(page)
    record = await live.get("/api" + await page.get_by_role("link", name="Replay").get_attribute("href"))
    assert record["scores"] == {"A": 86, "B": 53}


async def test_walking_away_and_taking_a_loss_are_each_asked_twice(visitors):
    page, _ = await sit_down(visitors, "hardliner", "B")
    await button(page, "Accept their offer").click()
    await expect(page.get_by_role("alert")).to_contain_text("No deal would give you more: 40 points")
    await button(page, "Keep negotiating").click()
    await button(page, "Walk away").click()
    await button(page, "Yes, walk away").click()
    await expect(page.get_by_role("heading", name="No deal.")).to_be_visible()
    await expect(card(page, "Conversation")).to_contain_text("walks away")
