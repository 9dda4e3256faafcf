"""Real Chromium, driven through Playwright."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.live import PATIENCE
from tests.web.browsing import CHROMIUM_FLAGS, Visitors

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")

expect.set_options(timeout=PATIENCE * 1000 / 2)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture
async def browser():
    path = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"the browser tests need one of these on PATH: {', '.join(_BROWSERS)}")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
async def visitors(live, browser):
    """Opens pages of the `live` server. The test fails if any of them logs an error."""
    visitors = Visitors(browser, live.url)
    yield visitors
    assert visitors.unexpected_errors() == []


@pytest.fixture
async def page(visitors):
    return await visitors.new_page()
