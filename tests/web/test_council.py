import re
import threading

import pytest
from playwright.async_api import expect

from tests.support.councillor import REQUEST, councillor, kind_of
from tests.support.live import HOST_TOKEN, PATIENCE
from tests.web.browsing import PHONE, Traffic, button, card, overflows_sideways, rows

NEXT = "Next: check what was understood"


def group(within, name):
    return within.get_by_role("group", name=name, exact=True)


def compared(page, heading):
    return rows(page, "The two results").filter(has=page.get_by_role("rowheader", name=heading, exact=True))


async def reply_on_show(live, page):
    return await live.get(f"/api/mediations/{re.search('id=([^&]+)', page.url)[1]}")


async def describe(page, context, people):
    await page.goto("/council")
    await page.get_by_label("What are you deciding?").fill(context)
    await page.get_by_text("How it is decided").click()
    await page.get_by_label("Rounds of debate").fill("1")
    for number, (name, words) in enumerate(people.items(), 1):
        if number > 2:
            await button(page, "Add a person").click()
        await group(page, f"Person {number}").get_by_label("Name", exact=True).fill(name)
        await group(page, f"Person {number}").get_by_label("What they want").fill(words)


async def add_choice(page, name, *options):
    await button(page, "Add a choice").click()
    await page.get_by_label("Choice", exact=True).fill(name)
    for number, values in enumerate(options, 1):
        fields = await group(page, f"Option {number}").locator("input").all()
        for field, value in zip(fields, values, strict=True):
            await field.fill(value)


async def test_a_demo_is_mediated_and_a_what_if_survives_a_reload(live, visitors, page):
    await page.goto("/council")
    await expect(group(page, "Examples").get_by_role("button")).to_have_count(3)
    await button(page, "A weekend trip").click()
    await expect(card(page, "The debate")).to_contain_text("I propose")
    # On a slow machine the debate may have played itself out.
    await (
        button(page, "Skip to the plan").or_(page.get_by_role("heading", name="The plan", exact=True)).click()
    )

    plan = card(page, "The plan")
    reply = await reply_on_show(live, page)
    await expect(plan.locator("dt + dd")).to_have_text(list(reply["final_plan"]["choices"].values()))
    await expect(plan).to_contain_text(f"{reply['harmony_score']:.0%}harmony")
    await expect(group(page, "Priya")).to_contain_text("Met: Rules out camping")
    await expect(page.get_by_role("img", name="Concessions").locator("polyline")).to_have_count(4)
    await expect(card(page, "In figures")).to_contain_text(f"Possible plans{reply['metrics']['plans']}")

    await page.get_by_label("Whose needs change?").select_option("Priya")
    await page.get_by_label("Spends at most").fill("5000")
    await button(page, "See what changes").click()
    await page.wait_for_url(re.compile("after="))
    cheaper = (await live.get(f"/api/mediations/{re.search('after=([^&]+)', page.url)[1]}"))["final_plan"]
    assert cheaper["cost"] <= 5000 < reply["final_plan"]["cost"]

    friend = await visitors.new_page(viewport=PHONE, color_scheme="dark")
    await page.evaluate(
        "addEventListener('copy', (e) => (window.copied = e.clipboardData.getData('text/plain')))"
    )
    await button(page, "Copy link").click()
    await friend.goto(await page.evaluate("window.copied"))
    for each in (page, friend):
        costs = [f"₹{plan['cost']:,.0f}" for plan in (reply["final_plan"], cheaper)]
        await expect(compared(each, "Cost each").get_by_role("cell")).to_have_text(costs)
        await expect(compared(each, "Priya asks")).to_contain_text("At most ₹5,000")
    assert not await overflows_sideways(friend)

    await friend.get_by_role("link", name="Back to the form").click()
    rahul = reply["request"]["stakeholders"][0]
    await expect(group(friend, "Person 1").get_by_label("What they want")).to_have_value(rahul["words"])
    await button(friend, NEXT).click()
    await expect(card(friend, "P1 Rahul").get_by_label("Spends at most")).to_have_value("6500")
    await expect(rows(friend, reply["issues"][0]["name"])).to_have_count(len(reply["issues"][0]["options"]))
    assert not await overflows_sideways(friend)


async def test_a_remark_that_was_taken_as_a_reason_is_shown_to_the_end(page):
    await describe(page, "A night away", {"Al": "No tents, it rained the entire time", "Bo": "At most $90."})
    await add_choice(page, "stay", ("tent", "20", "field"), ("inn", "80", "wifi, bath"))
    await button(page, NEXT).click()
    await expect(card(page, "P1 Al")).to_contain_text("not as a need: it rained the entire time")
    await button(page, "Start the debate").click()
    await expect(page.get_by_text('Al said "it rained the entire time", which was taken')).to_be_visible()


async def test_a_correction_binds_the_plan_and_its_conflict_is_fixed_in_one_click(live, page):
    await describe(page, "A night away", {"<b>Al</b>": "At most $50.", "Bo": "Zorbing glows oddly."})
    await add_choice(page, "stay", ("tent", "20", "field"), ("inn", "80", "wifi, bath"))
    await page.reload()
    await button(page, NEXT).click()

    bo = card(page, "P2 Bo")
    await expect(bo).to_contain_text("Not understood: Zorbing glows oddly")
    await button(bo, "Must have").click()
    await expect(bo.get_by_label("Must have")).to_be_focused()
    await bo.get_by_label("Must have").fill("bath")
    await button(page, "Back").click()
    await button(page, NEXT).click()
    await button(page, "Start the debate").click()

    conflict = card(page, "These needs can't all be met")
    await expect(conflict).to_contain_text("Bo must have bath")
    await expect(card(page, "How it suits each person")).to_contain_text("Broken: ")
    await button(conflict.get_by_role("listitem").filter(has_text="<b>Al</b>"), "Try this").click()
    await expect(compared(page, "Result").get_by_role("cell")).to_have_text(["No agreement", "Agreed"])
    await page.get_by_role("link", name="Open the what-if in full").click()
    await expect(card(page, "The plan").locator("dt + dd")).to_have_text("inn")


async def test_the_grid_is_corrected_by_a_tap_and_corrections_outlive_an_edit(page):
    await describe(page, "Dinner", {"Ana": "no peanuts im allergic, need ac", "Cy": "I use a wheelchair"})
    await add_choice(
        page,
        "restaurant",
        ("Thai Orchid", "15", "peanuts, AC, wheelchair accessible"),
        ("Luigi's", "23", "nut-free, AC, limited wheelchair access"),
    )
    await button(page, NEXT).click()
    answers = rows(page, "restaurant").get_by_role("button")
    await expect(answers).to_contain_text(['NoThai Orchid lists "peanuts"', "Yes", "Yes", "Can't tell"])
    await expect(card(page, "P1 Ana").get_by_label("Must have")).to_have_value("AC")
    await button(page, "Start the debate").click()
    await expect(card(page, "The plan")).to_contain_text(
        re.compile("Needs checking.*Cy must have wheelchair")
    )
    await button(page, "See what changes").click()
    await expect(compared(page, "Result").get_by_role("cell")).to_have_text(["Needs checking"] * 2)
    await expect(compared(page, "To check")).to_contain_text("limited wheelchair access")

    await page.go_back()
    for corrected in (
        "YesCorrected from can't tell",
        "NoCorrected from can't tell",
        "Can't tellLuigi's",
        "Yes",
    ):
        await answers.last.click()
        await expect(answers.last).to_contain_text(corrected)
    await card(page, "P1 Ana").get_by_label("Must have").fill("")
    await card(page, "P1 Ana").get_by_label("Would like").fill("terrace")
    await page.go_back()
    await (
        group(page, "Person 1")
        .get_by_label("What they want")
        .fill("no peanuts im allergic, need ac. £30 max")
    )
    await group(page, "Person 2").get_by_label("What they want").fill("Wheelchair user here")
    await page.go_forward()
    await button(page, NEXT).click()
    for label, value in {"Spends at most": "30", "Must have": "", "Would like": "terrace"}.items():
        await expect(card(page, "P1 Ana").get_by_label(label)).to_have_value(value)
    await expect(answers.last).to_contain_text("YesCorrected")
    await button(page, "Start the debate").click()
    await expect(card(page, "The plan")).to_contain_text("Agreed: Luigi's (restaurant). It costs £23 each.")


async def test_doubts_are_each_said_once_on_a_phone(visitors):
    page = await visitors.new_page(viewport=PHONE)
    await describe(page, "Dinner", {"Ana": "20-30 quid. I snore", "Ben": "£100 total"})
    await add_choice(page, "restaurant", ("The Oak", "19", "cosy"), ("Grill", "38", "steak"))
    await button(page, NEXT).click()
    await expect(card(page, "P1 Ana").get_by_label("Range starts at")).to_have_value("20")
    await expect(rows(page, "restaurant").first).to_contain_text("£100 was given as a total")
    await button(page, "It is for one person").click()
    await expect(rows(page, "restaurant").first).to_contain_text("£19 is at most £100")
    await button(page, "Start the debate").click()
    await expect(card(page, "The plan").get_by_text("I snore")).to_have_count(1)
    chart = page.get_by_role("img", name="Concessions")
    assert await chart.get_by_text("100%").evaluate("label => label.getBBox().x") >= 0


async def test_a_name_that_is_taken_is_refused_where_it_is_typed(page):
    await describe(page, "Lunch", {"Al": "", " al": ""})
    name = group(page, "Person 2").get_by_label("Name", exact=True)
    await expect(name).to_have_accessible_description("“al” is already taken.")
    await button(page, NEXT).click()
    await expect(name).to_be_focused()
    await group(page, "Person 1").get_by_label("Name", exact=True).fill("Bo")
    await button(page, NEXT).click()
    await expect(button(page, "Start the debate")).to_be_visible()


async def test_a_brief_tells_needs_from_wishes_and_the_host_deletes_it(live, page):
    people = [{"name": "Al", "constraints": "Max $50, need ac, no dorms, a pool would be nice"}]
    reply = await live.host("/api/negotiate", context="A night away", stakeholders=people)
    await page.goto(f"/council?id={reply['id']}")
    await expect(card(page, "Your brief").locator("dl > div")).to_have_text(
        ["budgetup to $50", "must haveAC", "must avoiddorms", "would likepool"]
    )
    await expect(group(page, "Al")).to_contain_text("Suits them100%")

    await button(page, "Delete").click()
    await page.get_by_label("Host token").fill(HOST_TOKEN)
    await page.keyboard.press("Enter")
    await button(page, "Delete for good").click()
    await expect(page.get_by_role("heading", name="Deleted")).to_be_visible()
    assert (await live.http.get(f"/api/mediations/{reply['id']}")).status_code == 404


async def test_a_shared_request_does_not_lose_what_was_typed(live, page):
    reply = await live.host("/api/negotiate", context="Theirs", stakeholders=[{"name": "Al"}])
    await describe(page, "Our own question", {})
    await expect(page.get_by_text("keeps what you write for 30 days")).not_to_contain_text("Google")
    await page.goto(f"/council?from={reply['id']}")
    await expect(page.get_by_label("What are you deciding?")).to_have_value("Theirs")
    await button(page, "Bring back what I had").click()
    await expect(page.get_by_label("What are you deciding?")).to_have_value("Our own question")


async def test_a_visitor_through_a_proxy_is_asked_for_the_host_token_once(visitors):
    page = await visitors.new_page(extra_http_headers={"x-forwarded-for": "127.0.0.1"})
    await describe(page, "Lunch", {"Al": "No sushi.", "Bo": "I'd like a terrace."})
    await button(page, NEXT).click()
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("alert")).to_contain_text("needs its host token")

    await button(page, NEXT).click()
    await page.get_by_role("dialog").get_by_label("Host token").fill(HOST_TOKEN)
    await page.keyboard.press("Enter")
    await button(page, "Start the debate").click()
    await expect(card(page, "Your brief")).to_contain_text("terrace")


async def test_a_mistyped_link_says_so(visitors, page):
    visitors.expect_error("status of 404")
    await page.goto("/council?id=mediation-0")
    await expect(page.get_by_role("alert")).to_contain_text("There is no mediation 'mediation-0'")


@pytest.fixture
def slow_mediator(gemini):
    """Gemini's mediator answers once this is set."""
    release = threading.Event()

    def answer(asked):
        if kind_of(asked) == "synthesis":
            release.wait(PATIENCE)
        return councillor(asked)

    gemini.answer = answer
    yield release
    release.set()


async def test_a_debate_between_models_is_shown_while_it_goes_on(slow_mediator, live, page):
    started = await live.host("/api/mediations", **REQUEST)
    await page.goto(f"/council?id={started['id']}")

    await expect(rows(page, "Where everyone stands").last).to_contain_text("to move")
    await expect(card(page, "The debate")).to_contain_text("Round 2 · Revisions")
    slow_mediator.set()
    await expect(card(page, "The plan")).to_contain_text("each, estimated")
    await page.get_by_role("link", name="Back to the form").click()
    await expect(page.get_by_text("is sent to Google")).to_be_visible()
    await expect(group(page, "Choice 1")).to_contain_text("A model estimated these prices")


async def test_a_council_match_keeps_its_secrets_until_the_end(live, page):
    await live.create(game="council", rules={"parties": 2, "rounds": 1}, matches_per_pair=1, concurrency=1)
    ada = await live.raw_bot("ada")
    await live.control("start")
    turn = await ada.expect("turn")
    plan = {issue["name"]: issue["options"][0]["name"] for issue in turn["view"]["setup"]["agenda"]["issues"]}
    needed = f"Needed {turn['view']['parties'][turn['seat']]['threshold']:g}"
    traffic = Traffic(page)
    await page.goto(f"/matches/{turn['match']}")

    await ada.move(turn, plan=plan, message="<script>hear me</script>")
    await expect(card(page, "The debate")).to_contain_text("<script>hear me</script>")
    position = rows(page, "Where everyone stands").filter(has_text=turn["seat"])
    await expect(position.locator(".pick")).to_have_text(list(plan.values()))
    assert "threshold" not in await traffic.text()

    for move in ({"critiques": {}}, {"plan": plan}, {"accept": False}):
        await ada.move(await ada.expect("turn"), **move)
    await expect(page.get_by_text("The plan fails")).to_be_visible()
    await expect(card(page, "What each wanted")).to_contain_text(needed)
    assert "threshold" in await traffic.text()
    await expect(card(page, "What was possible")).to_contain_text("of 256")
