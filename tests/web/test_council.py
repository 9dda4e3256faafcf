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
        await button(page, "Add a person").click()
        await group(page, f"Person {number}").get_by_label("Name", exact=True).fill(name)
        await group(page, f"Person {number}").get_by_label("What they want").fill(words)


async def add_choice(page, name, *options, place=1):
    if place > 1:
        await button(page, "Add a choice").click()
    choice = group(page, f"Choice {place}")
    await choice.get_by_label("Choice", exact=True).fill(name)
    for number, values in enumerate(options, 1):
        if number > 2:
            await button(choice, "Add an option").click()
        fields = await group(choice, f"Option {number}").locator("input").all()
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

    await friend.get_by_role("link", name="Copy into a new form").click()
    rahul = reply["request"]["stakeholders"][0]
    await expect(group(friend, "Person 1").get_by_label("What they want")).to_have_value(rahul["words"])
    await button(friend, NEXT).click()
    await expect(card(friend, "Rahul")).to_contain_text("Understood: At most ₹6,500")
    assert not await overflows_sideways(friend)


DINNER = {
    "restaurant": [
        ("Thai Orchid", "15", "satay, vegan options, step-free"),
        ("Luigi's", "23", "cosy, vegan options, step-free"),
        ("Cellar Bistro", "19", "steps at entrance"),
    ],
    "date": [("Fri 8 Jan", "", ""), ("Sat 9 Jan", "", "")],
}
DINERS = {
    "Ana": ("omg yes!! just a heads up, peanuts put me in hospital. See you there x", [("Luigi's", "Yes")]),
    "Ben": ("What a week. Got five-a-side on Friday so not then, and £60 for me and my partner", []),
    "Cy": ("Hiya! Still on crutches after the skiing fiasco 🙈", []),
    "Di": ("Saturday was mad, still recovering. I'm vegan these days btw", [(None, "Just small talk")]),
}
FLAT = {
    "flat": [
        ("Mill Lane", "120", "per week, 2 bedrooms, 25 min commute"),
        ("Station Road", "130", "per week, 3 bedrooms, 55 min commute"),
        ("Park View", "135", "per week, 4 bedrooms, 30 min commute"),
        ("Canal Wharf", "250", "per week, 3 bedrooms, 15 min commute, garden"),
    ]
}
FLATMATES = {
    "Ana": ("Sorry, only just seen this! We need at least 3 bedrooms, I'm done with sofas", []),
    "Ben": ("commute max 40 please, my boss is a tyrant", []),
    "Cy": ("Bit skint since the wedding so max £600 a month. A garden would be nice", []),
    "Di": ("honestly whatever, the landlord at that last one gave me the creeps", [("Mill Lane", "No")]),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choices", "people", "plan"),
    [(DINNER, DINERS, ["Luigi's", "Sat 9 Jan"]), (FLAT, FLATMATES, ["Park View"])],
    ids=["dinner", "flat"],
)
async def test_four_phones_settle_a_plan_and_none_reads_anothers_words(visitors, page, choices, people, plan):
    await describe(page, "What shall we do?", {})
    for place, (name, options) in enumerate(choices.items(), 1):
        await add_choice(page, name, *options, place=place)
    traffic = {"organiser": Traffic(page)}
    await button(page, "Get a link to share").click()
    link = await card(page, "Share this link").get_by_role("link").get_attribute("href")
    phones = []
    for name, (words, taps) in people.items():
        phones.append(phone := await visitors.new_page(viewport=PHONE))
        traffic[name] = Traffic(phone)
        await phone.goto(link)
        await phone.get_by_label("Name").fill(name)
        await phone.get_by_label("What do you need?").fill(words)
        await button(phone, "Next: check the row").click()
        for option, label in taps:
            await button(group(phone, option) if option else phone, label).first.click()
        await button(phone, "Confirm this row").click()
        await expect(card(phone, name).get_by_text("Confirmed")).to_be_visible()
        assert not await overflows_sideways(phone)
    await expect(card(page, "Who has answered").get_by_text("Confirmed", exact=True)).to_have_count(4)
    await button(page, "Start the debate").click()

    for each in (page, *phones):
        await expect(card(each, "The plan").locator("dt + dd")).to_have_text(plan)
        await expect(card(each, "The plan").get_by_text("Agreed")).to_be_visible()
    for reader, received in traffic.items():
        text = await received.text()
        assert [name for name, (words, _) in people.items() if words[-20:] in text] == [reader] * (
            reader in people
        )


async def test_one_person_types_for_all_and_a_conflict_is_tried_as_a_what_if(page):
    await describe(page, "A night away", {"<b>Al</b>": "At most $50.", "Bo": "Must have a bath"})
    await add_choice(page, "stay", ("tent", "20", "field"), ("inn", "80", "wifi, bath"))
    await page.reload()
    await button(page, NEXT).click()
    await expect(group(card(page, "Bo"), "tent")).to_contain_text("does not list bath")
    await button(page, "Start the debate").click()

    conflict = card(page, "These needs can't all be met")
    await expect(conflict).to_contain_text("Bo must have bath")
    await button(conflict.get_by_role("listitem").filter(has_text="<b>Al</b>"), "Try this").click()
    await expect(compared(page, "Result").get_by_role("cell")).to_have_text(
        ["No agreement", "Would be agreed"]
    )
    await page.get_by_role("link", name="Open the what-if in full").click()
    await expect(card(page, "The plan, in this what-if").locator("dt + dd")).to_have_text("inn")
    await expect(page.get_by_role("heading", level=1)).to_have_text("What if: A night away")


async def test_a_renamed_option_keeps_its_tap_and_a_changed_one_is_asked_again(page):
    await describe(page, "Dinner", {"Cy": "I use a wheelchair"})
    await add_choice(page, "restaurant", ("Oak", "19", "cosy"), ("Grill", "38", "steak"))
    await button(page, NEXT).click()
    for option in ("Oak", "Grill"):
        await button(group(page, option), "Yes").click()
    await expect(group(page, "Grill")).to_contain_text("Corrected")
    await button(page, "Change the choices").click()
    await group(page, "Option 1").get_by_label("Option").fill("The Oak")
    await group(page, "Option 2").get_by_label("What it has").fill("steak, upstairs")
    await button(page, "Save").click()
    await expect(button(group(page, "The Oak"), "Yes")).to_have_attribute("aria-pressed", "true")
    await expect(button(group(page, "Grill"), "No")).to_have_attribute("aria-pressed", "true")
    await expect(group(page, "Grill")).to_contain_text("Check again")


async def test_a_name_that_is_taken_is_refused_where_it_is_typed(page):
    await describe(page, "Lunch", {"Al": "", " al": ""})
    await button(page, "Remove choice 1").click()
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
    await page.goto(f"/council?from={reply['id']}")
    await expect(page.get_by_label("What are you deciding?")).to_have_value("Theirs")
    await button(page, "Bring back what I had").click()
    await expect(page.get_by_label("What are you deciding?")).to_have_value("Our own question")


async def test_a_visitor_through_a_proxy_is_asked_for_the_host_token_once(visitors):
    page = await visitors.new_page(extra_http_headers={"x-forwarded-for": "127.0.0.1"})
    await describe(page, "Lunch", {"Al": "No sushi.", "Bo": "I'd like a terrace."})
    await button(page, "Remove choice 1").click()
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
    await page.get_by_role("link", name="Copy into a new form").click()
    await expect(page.get_by_text("is sent to Gemini")).to_be_visible()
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


async def test_a_person_plays_with_pickers(page):
    await page.goto("/play")
    await page.get_by_label("Rules").select_option("council")
    await page.get_by_label("Your seat").select_option("P1")
    await button(page, "Start the match").click()
    await page.get_by_label("site", exact=True).select_option("riverside")
    for label in ("Propose", "Send stances", "Propose") * 2:
        heard = await card(page, "The debate").locator("details").count()
        await button(page, label).click()
        await expect(card(page, "The debate").locator("details")).not_to_have_count(heard)
    await expect(rows(page, "Where everyone stands").first).to_contain_text("riverside")
    await button(page, "Vote no").click()
    await expect(page.get_by_text("The plan fails")).to_be_visible()


async def test_a_yes_that_did_not_count_is_named(live, page):
    issues = [{"name": "site", "options": [{"name": "park"}]}]
    parties = [{"name": "Traders", "scores": {"site": {"park": 1}}, "threshold": 2}]
    scenario = {"agenda": {"issues": issues}, "parties": parties, "quorum": 1}
    await live.create(game="council", rules={"rounds": 1}, scenario=scenario, matches_per_pair=1)
    ada = await live.raw_bot("ada")
    await live.control("start")
    plan = {"plan": {"site": "park"}}
    for move in (plan, {"critiques": {}}, plan, {"accept": True}):
        await ada.move(turn := await ada.expect("turn"), **move)
    await page.goto(f"/matches/{turn['match']}")
    await expect(page.get_by_text("That is so for Traders.")).to_be_visible()
