"""A contest with `parley serve` as the only command."""

import asyncio
import re

from playwright.async_api import expect

from parley_bots.classic import linear
from tests.hosting.events import verified, when
from tests.support.uploads import sandbox
from tests.web.browsing import PHONE, Visitors, button, card, downloaded, overflows_sideways, rows
from tests.web.test_host import sign_in
from tests.web.test_uploads import choose

GIVES_ALL = "def bot(view):\n    return {'action': 'propose', 'keep': {}}"
BARGAINS = "from parley_bots.classic import thirds\ndef bot(view):\n    return thirds(view)"


async def test_a_stranger_signs_up_uploads_improves_and_climbs(browser, processes, tmp_path):
    server = await asyncio.to_thread(processes.serve, *["--allow-unsandboxed"] * bool(sandbox().problem))
    link = next(found[0] for line in server.stdout if (found := re.search(r"http\S+/host#\S+", line)))
    visitors = Visitors(browser, server.url)
    visitors.expect_error("status of 40[19]")
    host, page = await visitors.new_page(), await visitors.new_page(viewport=PHONE)
    await host.goto(link)
    await host.get_by_role("link", name="New tournament").click()
    await host.get_by_label("Title").fill("Spring cup")
    await host.get_by_label("Format").select_option("ladder")
    await host.get_by_label("Closes at").fill("2999-01-01T12:00")
    await host.get_by_label("Matches for each version").fill("150")
    await host.get_by_label("Seconds for each move").fill("600")
    await host.get_by_label("Entry code").fill("tulip")
    await host.get_by_label("Accept uploads").check()
    for bot in ("random", "thirds"):
        await host.get_by_role("checkbox", name=bot, exact=True).check()
    await button(host, "Create the tournament").click()
    await button(host, "Start").click()
    await button(host.get_by_role("dialog"), "Start").click()
    await expect(button(host, "Pause")).to_be_visible()

    await page.goto(link)
    await expect(page.get_by_role("alert")).to_contain_text("used already")
    await page.goto("/")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Spring cup")
    await expect(page.get_by_text("Closes in")).to_be_visible()
    await page.get_by_role("link", name="Enter the contest").click()
    await page.get_by_label("Choose a name").fill("Grace")
    await page.get_by_label("Entry code").fill("tulip")
    rank, file = page.locator(".figures > div", has_text="Rank"), tmp_path / "bot.py"
    file.write_text(GIVES_ALL)
    await choose(page, "Enter with a file", file)
    await expect(rank).to_have_text("Rank3of 3")

    file.write_text("import helpres")
    await choose(page, "Replace with a file", file)
    await expect(rows(page, "Your versions")).to_contain_text(["Failed its trial", "Current"])
    await expect(rank).to_have_text("Rank3of 3")
    file.write_text(BARGAINS)
    await choose(page, "Replace with a file", file)
    await expect(rows(page, "Your versions")).to_contain_text(["Current", "Failed its trial", "Replaced"])
    await expect(rank).to_have_text(re.compile("Rank[12]of 3"))
    assert not await overflows_sideways(page)
    assert visitors.unexpected_errors() == []


async def test_the_host_corrects_names_and_loses_no_token_by_signing_out(live, page, tmp_path):
    await live.create()
    await sign_in(page, "/host?tournament=t")
    (file := tmp_path / "class.csv").write_text("name\nAdaa\nBoo\nCy\nDee\n")
    await page.get_by_label("Roster file").set_input_files(file)
    await button(page, "Upload the roster").click()
    await page.get_by_label("Name for Adaa").fill("Ada")
    await button(page, "Issue 4 tokens").click()
    await expect(card(page, "4 new tokens")).to_be_visible()
    await live.control("rename", name="Boo", to="Bo")
    await page.goto("/host")
    await button(page, "Sign out").click()
    lines = (await downloaded(page, "Download and sign out")).read_text("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == ["name", "Ada", "Bo", "Cy", "Dee"]
    await expect(page.get_by_label("Host token")).to_be_visible()
    assert "parley_" not in await page.evaluate("JSON.stringify(sessionStorage)")


async def test_the_console_reinstates_a_finalist(live, page):
    await live.create(format="ladder", house=["thirds"], ladder_matches=1, finalists=2, matches_per_pair=2)
    first = await live.sdk_bot("ada", linear)
    await live.control("start")
    await when(live, lambda info: info["played"] and not info["live"])
    first.cancel()
    await when(live, lambda info: "ada" not in info["connected"])
    await live.control("end")
    await sign_in(page, "/host?tournament=t")
    await expect(card(page, "Standings")).to_contain_text("low end")

    async def rule(verb, effect):
        await button(page, "Manage ada").click()
        await button(page, verb).click()
        dialog = page.get_by_role("dialog", name=f"{verb} ada?")
        await expect(dialog).to_contain_text(effect)
        await button(dialog, verb).click()

    await rule("Disqualify", "waits for you")
    await expect(button(page, "Confirm the end")).to_be_visible()
    await rule("Reinstate", "are played")
    await when(live, lambda info: not info["disqualified"])
    await (await live.sdk_bot("ada", linear))
    assert [row["matches"] for row in (await verified(live))["standings"]] == [2, 2]
