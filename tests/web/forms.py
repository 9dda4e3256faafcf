"""Pressing buttons."""

from pathlib import Path


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def downloaded(page, name):
    async with page.expect_download() as download:
        await button(page, name).click()
    return Path(await (await download.value).path())
