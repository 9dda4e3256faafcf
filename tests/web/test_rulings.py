"""What the host and an entrant see of the host's rulings."""

import re

from playwright.async_api import expect

from parley_bots.classic import linear, thirds
from tests.hosting.events import gated, read, taking
from tests.support.live import token_of
from tests.web import test_enter, test_host
from tests.web.browsing import PHONE, button, card, overflows_sideways, rows

CONSOLE = "/host?tournament=t"


async def test_the_hash_is_shown_before_the_start_and_a_double_click_only_pauses(live, page):
    info = await live.create()
    for name in ("ada", "bob"):
        await live.sdk_bot(name, gated(linear))
    await test_host.sign_in(page, CONSOLE)
    await expect(card(page, "Tell your entrants")).to_contain_text(info["secret_hash"])
    await button(page, "Start").click()
    await expect(page.get_by_role("dialog")).to_contain_text(info["secret_hash"])
    await test_host.confirm(page, "Start")

    # The second click comes once the button has become Resume.
    await button(page, "Pause").click()
    await button(page, "Resume").hover()
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)
    await button(page, "Mute everyone").click()
    await test_host.confirm(page, "Mute everyone")
    entries = (await read(live, "/api/tournaments/t/audit")).json()["entries"]
    assert [entry["action"] for entry in entries[-3:]] == ["start", "pause", "mute"]
    await button(page, "Resume").click()
    await expect(button(page, "Pause")).to_be_visible()


async def test_the_console_flags_a_feeder_and_admits_after_the_end(live, page):
    def sock(view, turn):
        return {"action": "propose", "keep": {}} if "ada" in turn.seats.values() else linear(view)

    await live.play_out({"ada": linear, "bob": thirds, "sock": sock}, seed=1)
    await live.raw_bot("late", join=None)
    await test_host.sign_in(page, CONSOLE)
    await expect(rows(page, "One-sided deals")).to_have_text([re.compile(r"sock\s*gives to\s*ada")])
    await test_host.manage(page, "sock", "Disqualify")
    await expect(card(page, "One-sided deals")).to_be_hidden()
    await test_host.manage(page, "sock", "Reinstate")
    await expect(card(page, "One-sided deals")).to_be_visible()
    await button(page, "Admit by name").click()
    await test_host.confirm(page, "Admit by name", Name="late")
    await expect(button(page, "Pause")).to_be_visible()
    await expect(card(page, "Downloads")).to_contain_text(
        (await live.info())["later_secrets"][0]["secret_hash"]
    )


async def test_an_entrant_sees_which_matches_stop_counting_and_that_they_have_no_rank(live, visitors):
    await live.play_out(dict.fromkeys(["ada", "bob", "cy"], taking(0.5)), matches_per_pair=2, min_matches=3)
    page = await visitors.new_page(viewport=PHONE)
    await test_enter.sign_in(page, token_of("ada"))
    await expect(card(page, "Your matches").get_by_role("listitem")).to_have_count(4)
    await expect(page.get_by_text("Not counted")).to_have_count(0)
    await live.control("disqualify", name="cy")
    await expect(page.get_by_text("Not counted: cy is disqualified")).to_have_count(2)
    await expect(page.get_by_text("takes 3 scored matches")).to_be_visible()
    assert not await overflows_sideways(page)

    await page.goto("/tournaments/t")
    await expect(rows(page, "Standings")).to_contain_text(["provisional"] * 2)
    await expect(page.get_by_text("A rank takes 3 scored matches")).to_be_visible()
    await expect(page.locator(".winners")).to_have_count(0)


async def test_signing_out_leaves_no_draft_behind(live, page):
    await live.create(prompts=True)
    await live.raw_bot("ada")
    await test_enter.sign_in(page, token_of("ada"))
    await (
        page.get_by_role("region", name="Your prompt").get_by_label(test_enter.PROMPT).fill("My secret plan.")
    )
    assert "secret plan" in await page.evaluate("JSON.stringify(sessionStorage)")
    await button(page, "Sign out").click()
    await expect(page.get_by_label("Your token")).to_be_visible()
    stored = await page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert "secret plan" not in stored
    assert token_of("ada") not in stored
