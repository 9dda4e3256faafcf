"""A lesson as its teacher and its class go through it."""

import csv
import re
from functools import partial
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.hosting.events import enrol, verified, when
from tests.lessons.support import SHEET, open_lesson, pairs_in_play, play, terms
from tests.support.live import live_server, until
from tests.web.browsing import PHONE, Traffic, Visitors, button, card, downloaded, overflows_sideways, rows
from tests.web.test_host import confirm, sign_in

NAMES = ["Zoë Åberg", "<b>Bob</b>", "Cy", "Di", "Ed", "Flo Featherstonehaugh", "Gus", "Hal"]
LEASE = [
    *(("Rent", "Low", 40, 0), ("", "Middle", 20, 20), ("", "High", 0, 40)),
    *(("Term", "Short", 10, 0), ("", "Long", 0, 30)),
    *(("Pets", "Yes", 15, 5), ("", "No", 0, 0)),
]


async def join(visitors, name):
    phone = await visitors.new_page(viewport=PHONE, has_touch=True)
    phone.traffic = Traffic(phone)
    await phone.goto("/join/t")
    await phone.get_by_label("Your name").fill(name)
    await button(phone, "Join").click()
    return phone


async def propose(phone, deal, worth, message=""):
    await expect(phone.get_by_text("Your turn", exact=True)).to_be_visible()
    for issue, option in deal.items():
        await phone.get_by_role("group", name=issue).get_by_role("radio", name=option).check()
    await phone.get_by_label("Message").fill(message)
    await expect(card(phone, "Your move")).to_contain_text(f"Your offer gives you {worth} points")
    await button(phone, "Propose").click()


async def press(teacher, label, verb=None):
    await button(teacher, label).click()
    await confirm(teacher, verb or label)


async def type_case(teacher, options):
    await button(teacher, "Type a case").click()
    for _ in range(len(options) - 2):
        await button(teacher, "Add an option below line 3").click()
    cells = {"First role": "Tenant", "Second role": "Landlord"}
    for line, (issue, option, tenant, landlord) in enumerate(options, 2):
        cells |= {f"Issue, line {line}": issue, f"Option, line {line}": option}
        cells |= {f"Line {line}, points of Tenant": tenant, f"Line {line}, points of Landlord": landlord}
    cells |= {"No deal of Tenant": 12, "No deal of Landlord": 17}
    cells |= {"Brief of Tenant": "Your cat is called Biscuit.", "Brief of Landlord": "The roof leaks."}
    for label, text in cells.items():
        await teacher.get_by_label(label, exact=True).fill(str(text))


async def in_view(locator):
    """Wholly on the screen, and with nothing over it."""
    await expect(locator).to_be_in_viewport(ratio=1)
    return await locator.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getBoundingClientRect();
            const isOnTop = (at) => element.contains(document.elementFromPoint(x + width / 2, at));
            return isOnTop(y + 2) && isOnTop(y + height - 2);
        }"""
    )


async def test_nine_phones_play_a_typed_case_and_then_swap_roles_for_another(live, visitors):
    visitors.expect_error("status of 40[03]")
    teacher = await visitors.new_page()
    await sign_in(teacher)
    await teacher.get_by_role("link", name="New lesson").click()
    await teacher.get_by_label("Title").fill("The lease")
    await teacher.get_by_label("Code").fill("t")
    await teacher.get_by_label("Minutes a round").fill("15")
    await type_case(teacher, LEASE)
    await until(lambda: teacher.evaluate("document.forms[0].checkValidity()"))
    await button(teacher, "Create the lesson").click()
    await expect(teacher.get_by_role("img", name=f"QR code of {live.url}/join/t")).to_be_visible()
    settings = (await live.info())["settings"]
    assert (settings["game"], settings["rules"]["rounds"], settings["round_minutes"]) == ("bargain", 10, 15)
    wall = await visitors.new_page()
    await wall.goto("/tournaments/t/projector")

    # Eight come on time, one of them under a misspelt name.
    phones = {name: await join(visitors, "Hla" if name == "Hal" else name) for name in NAMES}
    await button(phones["Hal"], "Change your name, or leave").click()
    await phones["Hal"].get_by_label("Your name").fill("Hal")
    await button(phones["Hal"], "Join").click()
    await when(live, lambda info: sorted(info["entrants"]) == sorted(NAMES))
    await press(teacher, "Start")
    (tenant, landlord), (stayer, leaver), (rash, lucky), (idle, _) = await pairs_in_play(live)
    for page in (wall, teacher, phones[tenant]):
        await expect(page.get_by_role("timer")).to_have_text(re.compile("1[45]:"))

    # The first pair finds the best sum. A reload keeps the draft, and the reply comes into view.
    await propose(phones[tenant], terms("Low", "Short", "Yes"), 65, "I have a cat.")
    await expect(card(phones[landlord], "Your move")).to_contain_text("I have a cat.")
    await phones[landlord].get_by_role("radio", name="Middle").check()
    await phones[landlord].get_by_label("Message").fill("Stay longer.")
    await phones[landlord].reload()
    await expect(phones[landlord].get_by_text("The roof leaks.")).to_be_visible()
    await expect(card(phones[landlord], "Your move")).to_contain_text("Your offer gives you 55 points")
    await phones[tenant].keyboard.press("End")
    await button(phones[landlord], "Propose").click()
    await expect(card(phones[tenant], "Your move")).to_contain_text("Stay longer.")
    assert await in_view(button(phones[tenant], "Accept their offer"))
    await button(phones[tenant], "Accept their offer").click()
    await expect(phones[tenant].get_by_text("You score 35.")).to_be_visible()
    await expect(phones[landlord].get_by_text("You score 55.")).to_be_visible()
    await expect(phones[tenant].get_by_role("button", name=re.compile("Sign out|leave"))).to_have_count(0)

    # The third tenant settles for less than no deal.
    await propose(phones[rash], terms("High", "Long", "No"), 0)
    await button(phones[lucky], "Accept their offer").click()

    # The second landlord leaves. The bot that takes the seat is glad to get the highest rent.
    await phones.pop(leaver).close()
    await propose(phones[stayer], terms("Low", "Short", "No"), 50)
    await when(live, lambda info: leaver not in info["connected"])
    await expect(phones[stayer].get_by_text(f"Waiting for {leaver}")).to_be_visible()
    live.clock.advance(700)
    assert await in_view(phones[stayer].get_by_text("Your partner has been away"))
    await button(card(teacher, "Away for over a minute"), f"Replace {leaver}").click()
    await confirm(teacher, "Replace")
    await expect(phones[stayer].get_by_text("you start afresh with a house bot")).to_be_visible()
    await propose(phones[stayer], terms("High", "Long", "Yes"), 15)
    await expect(phones[stayer].get_by_text("You score 15.")).to_be_visible()

    # The ninth takes the leaver's side. They and the fourth pair never move, even with more time.
    phones["Ivy"] = await join(visitors, "Ivy")
    await press(teacher, "Seat them now")
    await expect(phones["Ivy"].get_by_text("The roof leaks.")).to_be_visible()
    await button(teacher, "Add time").click()
    await confirm(teacher, "Add time", Minutes="5")
    for page in (wall, phones[idle]):
        await expect(page.get_by_role("timer")).to_have_text(re.compile("[78]:"))
    live.clock.advance(500)
    await expect(phones[idle].get_by_text("The host called time. You score 12.")).to_be_visible()
    for name in (tenant, stayer, idle):
        heard = await phones[name].traffic.text()
        assert "Biscuit" in heard and not any(
            secret in heard for secret in ("roof", '"reserve":17', '"B":17')
        )
        assert not await overflows_sideways(phones[name])

    await press(teacher, "Debrief this round")
    await expect(teacher.locator(".figure")).to_have_text(["3", "2", "2", "6.667", "90", "12 and 17", "1"])
    await expect(rows(teacher, "Deals").filter(has_text="below no deal’s 12")).to_contain_text(rash)
    await expect(rows(teacher, "Impasses")).to_contain_text(["Time called"] * 2)
    await expect(rows(teacher, "Rent").locator(".tally")).to_have_text(["0", "1", "2"])
    await expect(teacher.locator(".plot .outcome title")).to_contain_text(["12 and 17", "35 and 55"])
    await expect(teacher.locator(".plot .opening title")).to_contain_text(
        ["Asked for 65, got 35", "Asked for 15, got 15", "Asked for 55, got 55"]
    )
    await teacher.get_by_label("Hide names").check()
    await rows(teacher, "Deals").first.get_by_role("button").click()
    await expect(teacher.get_by_role("dialog")).to_contain_text("I have a cat.")
    shown = await teacher.locator("main").text_content()
    assert "Landlord" in shown and not any(name in shown for name in NAMES[:2])
    await teacher.keyboard.press("Escape")
    with (await downloaded(teacher, "CSV")).open(encoding="utf-8-sig") as file:
        sheet = list(csv.DictReader(file))
    assert sorted((float(row["score_Tenant"]), row["below_no_deal"]) for row in sheet)[:2] == [
        (0, "Tenant"),
        (12, ""),
    ]
    assert "name_Tenant" not in sheet[0]
    await phones[tenant].get_by_role("link", name="See the debrief").click()
    await expect(rows(phones[tenant], "Deals")).to_have_count(3)
    await phones[tenant].get_by_role("link", name="Back to your seat").click()

    await teacher.get_by_role("link", name="Back to the console").click()
    await button(teacher, "Pair again").click()
    await teacher.get_by_label("Swap roles").check()
    await teacher.get_by_label("Case", exact=True).select_option("job-offer")
    await confirm(teacher, "Pair again")
    lineups = await pairs_in_play(live)
    assert sorted(sum(lineups, ())) == sorted(phones)
    assert {second for _, second in lineups} == {tenant, stayer, rash, idle}
    await expect(phones[tenant].get_by_role("timer")).to_have_text(re.compile("1[45]:"))
    opener, answerer = (phones[name] for name in lineups[0])
    await button(card(opener, "Your move"), "Propose").click()
    await button(answerer, "Walk away").click()
    await button(answerer, "Yes, walk away").click()
    await expect(opener.get_by_role("heading", name="No deal.")).to_be_visible()
    live.clock.advance(900)

    await press(teacher, "Finish")
    await expect(teacher.get_by_role("heading", name="Debrief of round 2")).to_be_visible()
    await expect(rows(teacher, "Impasses")).to_have_count(4)
    await verified(live)


async def test_a_finished_lesson_is_shown_to_its_class_and_host_and_to_others_once_published(live, visitors):
    visitors.expect_error("status of 403")
    await open_lesson(live, ["Bobbie"])
    student = await join(visitors, "Annika")
    await expect(student.get_by_text("You’re in")).to_be_visible()
    for control in ("start", "call-time", "end"):
        await live.control(control)
    teacher, stranger = await visitors.new_page(), await visitors.new_page()
    await sign_in(teacher, "/host?tournament=t")
    await expect(button(teacher, "Publish")).to_be_visible()
    await expect(student.get_by_role("link", name="See the debrief")).to_be_visible()
    pages = {
        "/tournaments/t": "Bobbie",
        "/tournaments/t/debrief": "Bobbie",
        "/matches/t.0": "The roof leaks.",
    }

    async def sees_all(reader):
        for address, text in pages.items():
            await reader.goto(address)
            await expect(reader.locator("main")).to_contain_text(text)

    await sees_all(student)
    await sees_all(teacher)
    traffic = Traffic(stranger)
    for address in (*pages, "/tournaments/t/projector", "/join/t"):
        await stranger.goto(address)
        await expect(stranger.get_by_label("Host token")).to_be_visible()
        assert not re.search("Bobbie|Annika|roof", await traffic.text())
    await teacher.goto("/host?tournament=t")
    await press(teacher, "Publish")
    await sees_all(stranger)


async def test_a_removed_name_is_not_counted_and_a_forfeit_is_explained_only_in_its_round(live, visitors):
    await open_lesson(live, ["ann", "cy"], move_seconds=60)
    await live.control("replace", name="cy")
    phone = await join(visitors, "bbo")
    await expect(phone.get_by_text("You’re in")).to_be_visible()
    await live.host("/api/tournaments/t/remove", names=["bbo"])
    await expect(phone.get_by_role("alert")).to_contain_text("“bbo” was taken out")
    await phone.get_by_label("Your name").fill("bob")
    await button(phone, "Join").click()
    await expect(phone.get_by_text("You’re in")).to_be_visible()
    teacher = await visitors.new_page()
    await sign_in(teacher, "/host?tournament=t")
    await button(teacher, "Start").click()
    await expect(teacher.get_by_role("dialog")).to_contain_text("Play begins with 2 entrants")
    await confirm(teacher, "Start")
    ((first, _),) = await pairs_in_play(live)

    async def has_lost(turns):
        return len((await live.get("/api/matches/t.0"))["turns"]) == turns

    for lost in (1, 2, 3):
        live.clock.advance(60)
        await until(partial(has_lost, lost))
        if lost == 2:
            assert await in_view(phone.get_by_role("alert"))
    who = "You" if first == "bob" else "ann\u2069"
    await expect(phone.get_by_text(f"{who} ran out of time on two turns in a row.")).to_be_visible()
    await live.control("pair-again")
    await expect(phone.get_by_label("Message")).to_be_visible()
    await expect(phone.get_by_role("alert")).to_have_count(0)

    # By keyboard, the message box comes out from under the bar that holds Propose.
    await (
        phone.get_by_role("group", name="Pets")
        .get_by_role("radio", checked=True)
        .evaluate("(radio) => radio.focus({ preventScroll: true })")
    )
    await phone.keyboard.press("Tab")
    assert await in_view(phone.get_by_label("Message"))


async def test_a_taken_name_is_explained_and_a_roster_takes_tokens(live, visitors):
    await open_lesson(live, ["Cy"])
    phone = await join(visitors, "cy")
    await expect(phone.get_by_role("alert")).to_contain_text("has used the name “cy”")

    token = (await enrol(live, "Zoë"))["Zoë"]
    await phone.get_by_label("Your token").fill(token)
    await phone.keyboard.press("Enter")
    await expect(phone.get_by_text("You are Zoë")).to_be_visible()
    await expect(phone.get_by_text("You’re in")).to_be_visible()


async def test_a_new_round_and_a_lost_connection_find_the_phone_in_its_seat(live, visitors):
    visitors.expect_error("ERR_INTERNET_DISCONNECTED")
    people = await open_lesson(live, ["ann"])
    phone = await join(visitors, "bob")
    await expect(phone.get_by_text("You’re in")).to_be_visible()
    await phone.context.set_offline(True)
    await live.control("start")
    await live.control("pair-again")
    ((first, _),) = await pairs_in_play(live)
    if first == "ann":
        await play(live, people, "ann", "reject")
    await phone.context.set_offline(False)
    await button(phone, "Walk away").click()
    await expect(phone.get_by_text("With no deal you get")).to_be_visible()
    await button(phone, "Yes, walk away").click()
    await expect(phone.get_by_role("heading", name="No deal.")).to_be_visible()
    assert (await live.get("/api/matches/t.1"))["history"][-1]["action"] == "walk_away"


@pytest.mark.slow
async def test_a_move_made_into_a_dead_connection_is_played_once_it_is_replaced(live, visitors):
    await open_lesson(live, [])
    phone, swallowed = await visitors.new_page(viewport=PHONE), []

    def lose_first_move(socket):
        server = socket.connect_to_server()
        socket.on_message(
            lambda text: swallowed.append(text) if '"move"' in text and not swallowed else server.send(text)
        )

    await phone.route_web_socket("**/play", lose_first_move)
    await phone.goto("/join/t")
    await phone.get_by_label("Your name").fill("ann")
    await button(phone, "Join").click()
    await expect(phone.get_by_text("You’re in")).to_be_visible()
    await live.control("start")
    await propose(phone, terms("Low", "Short", "Yes"), 65, "Only once.")
    await expect(button(phone, "Accept their offer")).to_be_visible()
    await expect(phone.get_by_text("Biscuit")).to_be_hidden()
    history = (await live.get("/api/matches/t.0"))["history"]
    assert len(swallowed) == 1 and [entry["message"] for entry in history[::2]] == ["Only once."]


@pytest.mark.slow
async def test_a_restarted_server_finds_the_phone_in_its_seat_with_what_was_typed(browser, tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        await open_lesson(live, [])
        phone = await join(Visitors(browser, live.url), "ann")
        await expect(phone.get_by_text("You’re in")).to_be_visible()
        await live.control("start")
        await phone.get_by_label("Message").fill("Still here.")
    async with live_server(tmp_path / "parley.db", port=int(live.url.rpartition(":")[2])) as live:
        await when(live, lambda info: info["connected"] == ["ann"])
        await button(phone, "Propose").click()
        await expect(card(phone, "Conversation")).to_contain_text("Still here.")


@pytest.mark.slow
async def test_a_discounted_lesson_shows_its_delay_no_winner_and_no_ranks(live, page):
    people = await open_lesson(live, list("abcdef"), SHEET + b"Discount,,0.64,1", rules={"rounds": 2})
    await live.control("start")
    await live.control("pair-again")
    (a, b), _, (_, leaver) = await pairs_in_play(live)
    await live.control("replace", name=leaver)
    for move in [(a, "reject"), (b, "propose", terms("Middle", "Long", "Yes")), (a, "accept")]:
        await play(live, people, *move)
    await live.control("call-time")
    await live.control("end")
    await live.control("publish")

    await page.goto("/tournaments/t/debrief")
    await expect(page.get_by_text("in the average deal, 7 of it through delay")).to_be_visible()
    await expect(page.locator(".plot .outcome.efficient title")).to_contain_text("28 and 55")

    await page.goto("/tournaments/t")
    await expect(card(page, "Results")).to_contain_text("ranks nobody")
    await expect(card(page, "Standings")).to_have_count(0)
    await expect(page.locator(".winners")).to_have_count(0)


def test_what_a_phone_loads_needs_no_css_that_ios_15_lacks():
    root = Path(__file__).parents[2]
    folders = ["server/parley_server/web/styles", "server/parley_server/web/pages/debrief"]
    folders += ["games/parley_games/bargain/web", "games/parley_games/split/web"]
    sheets = [sheet for folder in folders for sheet in (root / folder).glob("*.css")]
    too_new = re.compile(r"&|light-dark\(|@media[^{]*[<>]")
    assert sheets and [sheet.name for sheet in sheets if too_new.search(sheet.read_text())] == []
