import re

import msgspec
import pytest
from playwright.async_api import expect

from parley_bots.classic import linear
from parley_games.bargain.wording import ranges, span
from parley_protocol.bargain import accept, max_worth, propose, reject, worth
from tests.bargain.support import scenario_of
from tests.bargain.test_prompts import RUNS
from tests.web.browsing import PHONE, Traffic, button, card, overflows_sideways, rows


async def sit_down(visitors, game, against, seat):
    page = await visitors.new_page(viewport=PHONE)
    traffic = Traffic(page)
    await page.goto("/play")
    await page.get_by_label("Rules").select_option(game)
    await page.get_by_label("Opponent").select_option(against)
    await page.get_by_label("Your seat").select_option(seat)
    await button(page, "Start the match").click()
    await expect(card(page, "Your move")).to_be_visible()
    return page, traffic


async def figure_after(words, place):
    return int(re.search(rf"{words} (−?\d+)", await place.text_content())[1].replace("−", "-"))


async def record_of(live, page):
    return await live.get("/api" + await page.get_by_role("link", name="Replay").get_attribute("href"))


async def test_a_person_on_a_phone_builds_an_offer_and_lands_the_job(live, visitors):
    page, traffic = await sit_down(visitors, "job-offer", "conceder", "B")
    form = card(page, "Your move")
    await expect(page.get_by_text("stay in your present job")).to_be_visible()
    await expect(form).to_contain_text(re.compile(r"Their offer gives you \d+ points, less than no deal"))
    await expect(form).to_contain_text("Your offer gives you 100 points")
    opening = await figure_after("Their offer gives you", form)
    await page.get_by_label("Message").fill("<b>Days at home</b> matter most.")
    await button(page, "Propose").click()
    await expect(form).to_contain_text("Round 2 of 10")
    await expect(card(page, "Conversation")).to_contain_text("<b>Days at home</b> matter most.")

    # The points are drawn, and whatever they are, it takes its own offer back.
    for issue in await form.get_by_role("group").all():
        await issue.get_by_role("radio", name="theirs").check()
    shown = await figure_after("Their offer gives you", form)
    await expect(form).to_contain_text(f"Your offer gives you {shown} points")
    assert not await overflows_sideways(page)
    assert "runner-up" not in await traffic.text()
    await button(page, "Propose").click()

    await expect(page.get_by_role("heading", name="It’s a deal.")).to_be_visible()
    record = await record_of(live, page)
    points, deal = record["scenario"]["points"], record["history"][-2]["deal"]
    assert record["scores"] == {"A": worth(points["A"], deal), "B": shown}
    assert opening == worth(points["B"], record["history"][0]["deal"])
    salary = [f"{points[seat]['Salary'][deal['Salary']]:g}" for seat in "AB"]
    await expect(rows(page, "Salary").filter(has_text="agreed").get_by_role("cell")).to_have_text(salary)
    joint = {
        issue: {name: own + points["B"][issue][name] for name, own in each.items()}
        for issue, each in points["A"].items()
    }
    left = max_worth(joint) - worth(joint, deal)
    await expect(card(page, "What was possible")).to_contain_text(f"Left on the table: {left:g} of")
    assert not await overflows_sideways(page)


async def test_walking_away_and_taking_a_loss_are_each_asked_twice(visitors):
    page, _ = await sit_down(visitors, "job-offer", "hardliner", "B")
    reserve = await figure_after("which is worth", page.locator(".bargain-brief"))
    await button(page, "Accept their offer").click()
    await expect(page.get_by_role("alert")).to_contain_text(f"No deal would give you more: {reserve} points")
    await button(page, "Keep negotiating").click()
    await button(page, "Walk away").click()
    await button(page, "Yes, walk away").click()
    await expect(page.get_by_role("heading", name="No deal.")).to_be_visible()
    await expect(card(page, "Conversation")).to_contain_text("walks away")


async def test_a_price_is_chosen_on_a_slider_and_revealed_as_a_range(live, visitors):
    page, _ = await sit_down(visitors, "price", "linear", "A")
    value = await figure_after("item that is worth", page.locator(".bargain-brief"))
    await page.get_by_role("slider", name="price").fill("99")
    await button(page, "price: 100").click()
    await expect(card(page, "Your move")).to_contain_text(f"100 (−{100 - value} points)")
    assert not await overflows_sideways(page)
    await button(page, "Propose").click()
    await expect(rows(page, "price").get_by_role("rowheader")).to_have_text(
        ["0 to 100 in steps of 1", "100 agreed"]
    )
    await expect(rows(page, "price").first).to_contain_text(f"{value} to −{100 - value}")
    assert (await record_of(live, page))["scores"]["A"] == value - 100

    bent = {str(at): min(at, 12) for at in range(30)}
    cases = [*([options] for options, _ in RUNS), [list(bent), bent]]
    source = await page.evaluate(
        "performance.getEntriesByType('resource').find(({name}) => name.endsWith('/ranges.js')).name"
    )
    on_the_page = await page.evaluate(
        "([url, cases]) => import(url).then((m) => cases.map((each) => m.ranges(...each).map(m.span)))",
        [source, cases],
    )
    assert on_the_page == [[span(stretch) for stretch in ranges(*case)] for case in cases]


async def test_a_discount_is_explained_and_a_voided_deal_was_still_agreed(live, page):
    def slow(view):
        return (
            accept()
            if view["round"] == 3 and view["offer"]
            else propose({"rent": "low"})
            if view["seat"] == "A"
            else reject()
        )

    scenario = scenario_of(discount=(0.25, 1.0), rent={"low": (30, 2), "high": (0, 30)})
    await live.play_out(
        {"ada": slow, "bob": slow},
        game="bargain",
        rules={"rounds": 4},
        scenario=msgspec.to_builtins(scenario),
        matches_per_pair=2,
    )
    await page.goto("/matches/t.0")
    await expect(page.get_by_text("for waiting")).to_have_text(["A scores 30 × 0.5 for waiting = 15."])
    assert (await live.get("/api/matches/t.0"))["scores"] == {"A": 15, "B": 2}
    await live.host("/api/matches/t.0/void")
    await page.reload()
    await expect(page.get_by_role("table", name="Latest offers")).to_contain_text("agreed, then voided")
    await expect(page.get_by_text("for waiting")).to_have_count(0)


@pytest.mark.parametrize("count", [6, 14, 100])
async def test_the_projector_shows_the_whole_deal_and_its_points(live, page, count):
    def keen(view):
        return accept("Agreed, and thank you.") if view["offer"] else linear(view)

    issues = {
        f"Term number {number}": {"The first way": (1, 0), "The second way": (0, 1)}
        for number in range(count)
    }
    scenario = msgspec.to_builtins(scenario_of(discount=(0.5, 0.5), **issues))
    await live.play_out({"ada": keen, "bob": keen}, game="bargain", scenario=scenario, matches_per_pair=2)
    await page.set_viewport_size({"width": 1280, "height": 720})
    await page.goto("/tournaments/t/projector")
    await expect(page.get_by_text("thank you")).to_be_visible()
    for text in (f"Term number {count - 1}", "Points to B", "thank you"):
        await expect(page.get_by_text(text)).to_be_in_viewport(ratio=1)
