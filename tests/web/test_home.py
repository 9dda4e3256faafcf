from playwright.async_api import expect

from tests.hosting.events import enrol
from tests.web.browsing import card, rows
from tests.web.duel import Duel


async def test_home_goes_from_empty_to_live_by_itself(live, visitors):
    page = await visitors.new_page(permissions=["clipboard-read"])
    await page.goto("/")
    await expect(card(page, "Tournaments")).to_contain_text("No tournaments yet")

    await live.create("later", title="Winter open")
    await expect(page.get_by_role("heading", name="Enter your bot in Winter open")).to_be_visible()
    await page.get_by_role("button", name="Copy").click()
    copied = await page.evaluate("navigator.clipboard.readText()")
    assert copied == f"parley bot my_bot.py --server {live.url} --tournament later"

    duel = await Duel.start(live, title="Spring cup")
    await duel.play("A", "propose", "Books, please.", books=1)
    await expect(rows(page, "Tournaments").filter(has_text="Spring cup")).to_contain_text("Running")
    await expect(card(page, "At the table")).to_contain_text("Books, please.")
    await card(page, "Live matches").get_by_role("link", name="Match t.0").click()
    await expect(page).to_have_url("/matches/t.0")


async def test_the_theme_follows_the_system_until_it_is_switched(visitors):
    page = await visitors.new_page(color_scheme="dark")
    await page.goto("/")
    await expect(page.locator("html")).to_have_css("background-color", "rgb(14, 17, 23)")
    await page.get_by_role("button", name="Switch between light and dark").press("Enter")
    await page.reload()
    await expect(page.locator("html")).to_have_css("background-color", "rgb(246, 245, 241)")


async def test_two_weeks_of_a_course_can_be_told_apart(live, page):
    for id in ("week1", "week2"):
        await live.create(id, title="Negotiation 101")
    await enrol(live, "Reed, Ana", id="week2")
    await page.goto("/")
    await expect(page.get_by_role("link", name="Negotiation 101 (week1)")).to_be_visible()
    await page.goto("/enter")
    await expect(page.get_by_role("option", name="Negotiation 101 (week2)")).to_be_attached()
    await page.goto("/tournaments/week2")
    await expect(page.get_by_text('week2 --name "NAME" --token TOKEN --stay')).to_be_visible()


async def test_a_newer_class_does_not_take_the_front_page_from_a_public_contest(live, page):
    await live.create("cup", title="Winter cup", format="ladder")
    await live.control("start", "cup")
    await live.create("class", closed=True)
    await page.goto("/")
    await expect(rows(page, "Tournaments").filter(has_text="class")).to_be_visible()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Winter cup")
