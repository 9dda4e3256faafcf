"""A lesson as its teacher and its class go through it."""

import csv

import pytest
from playwright.async_api import expect

from tests.hosting.events import enrol, verified, when
from tests.lessons.support import SHEET, open_lesson, pairs_in_play, play, terms
from tests.support.live import live_server
from tests.web.browsing import PHONE, Traffic, Visitors, button, card, overflows_sideways, rows
from tests.web.test_host import confirm, sign_in

NAMES = ["Zoë Åberg", "<b>Bob</b>", "Cy", "Di", "Ed"]
BOT = "house:linear"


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


@pytest.mark.slow
async def test_five_phones_play_a_lesson_through_to_its_debrief(live, visitors):
    teacher = await visitors.new_page()
    await sign_in(teacher)
    await teacher.get_by_role("link", name="New lesson").click()
    await teacher.get_by_label("Title").fill("The lease")
    await teacher.get_by_label("Code").fill("t")
    sheet = {"name": "lease.csv", "mimeType": "text/csv", "buffer": SHEET}
    await teacher.get_by_label("Your own scenario").set_input_files(sheet)
    await expect(teacher.get_by_text("Read 1 scenario.")).to_be_visible()
    await teacher.get_by_text("Check what was read").click()
    await expect(rows(teacher, "Term")).to_have_text(["Short100", "Long030"])
    await button(teacher, "Create the lesson").click()
    await expect(teacher.get_by_role("img", name=f"QR code of {live.url}/join/t")).to_be_visible()

    settings = (await live.info())["settings"]
    assert (settings["game"], settings["rules"]["rounds"], settings["move_seconds"]) == ("bargain", 10, 600)

    phones = {name: await join(visitors, name) for name in NAMES}
    for phone in phones.values():
        await expect(phone.get_by_text("You’re in")).to_be_visible()
    await press(teacher, "Start")
    lineups = await pairs_in_play(live)
    ((odd, _),) = [pair for pair in lineups if BOT in pair]
    (tenant, landlord), (stayer, leaver) = [pair for pair in lineups if BOT not in pair]

    # The first pair finds the best sum, and the landlord reloads on the way.
    await expect(phones[landlord].get_by_text(f"Waiting for {tenant}")).to_be_visible()
    await expect(card(phones[landlord], "Your next move")).to_be_visible()
    await propose(phones[tenant], terms("Low", "Short", "Yes"), 65, "I have a cat.")
    await expect(card(phones[landlord], "Your move")).to_contain_text("I have a cat.")
    await phones[landlord].reload()
    await expect(phones[landlord].get_by_text("The roof leaks.")).to_be_visible()
    await propose(phones[landlord], terms("Middle", "Long", "Yes"), 55)
    await button(phones[tenant], "Accept their offer").click()
    await expect(phones[tenant].get_by_text("You score 35.")).to_be_visible()
    await expect(phones[landlord].get_by_text("You score 55.")).to_be_visible()

    # The second landlord leaves. The bot that takes the seat is glad to get the highest rent.
    await phones[leaver].close()
    await propose(phones[stayer], terms("Low", "Short", "No"), 50)
    await expect(card(teacher, "Round 1")).to_contain_text("to move")
    await when(live, lambda info: leaver not in info["connected"])
    await expect(phones[stayer].get_by_text(f"Waiting for {leaver}")).to_be_visible()
    live.clock.advance(150)
    await expect(rows(teacher, "Pairs").filter(has_text="away")).to_contain_text("stuck")
    await press(teacher, f"Replace {leaver}", "Replace")
    await expect(phones[stayer].get_by_text("you start afresh with a house bot")).to_be_visible()
    await propose(phones[stayer], terms("High", "Long", "Yes"), 15)
    await expect(phones[stayer].get_by_text("You score 15.")).to_be_visible()

    # The odd one out never moves, and time is called.
    await press(teacher, "Call time")
    await expect(phones[odd].get_by_text("The host called time. You score 12.")).to_be_visible()
    for name in (tenant, stayer, odd):
        heard = await phones[name].traffic.text()
        assert (
            "Biscuit" in heard
            and "roof" not in heard
            and '"reserve":17' not in heard
            and '"B":17' not in heard
        )
        assert not await overflows_sideways(phones[name])

    await press(teacher, "Finish")
    await expect(phones[tenant].get_by_role("link", name="See the debrief")).to_be_visible()
    await teacher.get_by_role("link", name="Open the debrief").click()
    await expect(teacher.locator(".figure")).to_have_text(["2", "1", "2", "0", "90"])
    await expect(rows(teacher, "Deals").first).to_contain_text(tenant)
    await expect(rows(teacher, "Impasses")).to_contain_text("Time called")
    await expect(rows(teacher, "Rent").locator(".tally")).to_have_text(["0", "1", "1"])
    await expect(rows(teacher, "Term").locator(".tally")).to_have_text(["0", "2"])
    await expect(teacher.locator(".plot .outcome title")).to_contain_text(
        ["12 and 17", "35 and 55", "15 and 75"]
    )
    await expect(teacher.locator(".plot .opening title")).to_contain_text(
        ["Asked for 65, got 35", "Asked for 15, got 15", "Asked for 55, got 55"]
    )

    await teacher.get_by_label("Hide names").check()
    await rows(teacher, "Deals").first.get_by_role("button").click()
    await expect(teacher.get_by_role("dialog")).to_contain_text("I have a cat.")
    shown = await teacher.locator("main").text_content()
    assert "Landlord" in shown and not any(name in shown for name in NAMES[:2])
    await teacher.keyboard.press("Escape")
    async with teacher.expect_download() as download:
        await teacher.get_by_role("link", name="CSV").click()
    with (await (await download.value).path()).open(encoding="utf-8-sig") as file:
        sheet = list(csv.DictReader(file))
    assert sorted(float(row["left_on_table"]) for row in sheet) == [0, 0, 61] and "name_A" not in sheet[0]
    await verified(live)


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
async def test_a_discounted_lesson_shows_its_delay_its_last_match_and_no_winner(live, page):
    people = await open_lesson(live, list("abcdef"), SHEET + b"Discount,,0.64,1", rules={"rounds": 2})
    await live.control("start")
    await live.control("pair-again")
    (a, b), _, (_, leaver) = await pairs_in_play(live)
    await live.control("replace", name=leaver)
    for move in [(a, "reject"), (b, "propose", terms("Middle", "Long", "Yes")), (a, "accept")]:
        await play(live, people, *move)
    await live.control("call-time")
    await live.control("end")

    await page.goto("/tournaments/t/debrief")
    await expect(page.get_by_text("in the average deal, 7 of it through delay")).to_be_visible()
    await expect(page.locator(".plot .outcome.efficient title")).to_contain_text("28 and 55")

    assert (await live.get("/api/tournaments/t/timeline"))["played"] == [3, 6]
    await page.goto("/tournaments/t")
    await expect(card(page, "Score over time").get_by_text("7", exact=True)).to_be_visible()
    await expect(page.locator(".winners")).to_have_count(0)
