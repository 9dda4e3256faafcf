"""People with browsers."""

import re

from tests.support.live import PATIENCE

DESKTOP = {"width": 1920, "height": 1080}
PHONE = {"width": 390, "height": 844}


class Visitors:
    def __init__(self, browser, url):
        self._browser = browser
        self._url = url
        self._errors = []
        self._expected = []

    async def new_page(self, **options):
        """A page with storage of its own. The options are those of Playwright's `new_context`."""
        context = await self._browser.new_context(**{"base_url": self._url, "viewport": DESKTOP, **options})
        context.set_default_timeout(PATIENCE * 1000 / 2)
        context.on("console", self._on_console)
        context.on("weberror", lambda raised: self._errors.append(raised.error.stack or str(raised.error)))
        return await context.new_page()

    def expect_error(self, pattern):
        """Chromium logs each refused request and lost socket, such as `status of 401`."""
        self._expected.append(re.compile(pattern))

    def unexpected_errors(self):
        return [error for error in self._errors if not any(each.search(error) for each in self._expected)]

    def _on_console(self, message):
        if message.type == "error":
            self._errors.append(f"{message.text} ({message.location['url']})")


async def overflows_sideways(page):
    return await page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
