from playwright.async_api import expect


async def test_home_lists_a_tournament(live, page):
    await live.create("spring", title="Spring cup")
    await page.goto("/")
    await expect(page.get_by_role("link", name="Spring cup")).to_have_attribute("href", "/tournaments/spring")
