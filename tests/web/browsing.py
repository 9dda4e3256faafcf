"""People with browsers."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error

from tests.support.live import PATIENCE

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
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
        # Without a GPU, animations would take most of a test's time.
        defaults = {"base_url": self._url, "viewport": DESKTOP, "reduced_motion": "reduce"}
        context = await self._browser.new_context(**{**defaults, **options})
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


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def rows(page, table):
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def downloaded(page, name):
    async with page.expect_download() as download:
        await button(page, name).click()
    return Path(await (await download.value).path())


class Traffic:
    """Every frame and API reply that a page receives."""

    def __init__(self, page):
        self._frames = []
        self._replies = []
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda text: self._frames.append(text))
        )
        page.on("requestfinished", self._read)

    def _read(self, request):
        """At once, since a reply can't be read once its page has gone."""

        async def body():
            with suppress(Error):
                return await (await request.response()).text()
            return ""

        if "/api/" in request.url:
            self._replies.append(asyncio.ensure_future(body()))

    async def text(self):
        return "\n".join([*self._frames, *await asyncio.gather(*self._replies)])
