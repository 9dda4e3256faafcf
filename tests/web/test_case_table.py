"""A teacher's own case, in the console."""

from playwright.async_api import expect

from parley_games.bargain import GAME
from tests.bargain.test_files import PROFILE
from tests.bargain.test_sheets import FOUR_COLUMNS
from tests.web.browsing import PHONE, button, overflows_sideways
from tests.web.test_host import sign_in


async def new_lesson(page):
    await sign_in(page)
    await page.get_by_role("link", name="New lesson").click()


async def download(page, label):
    async with page.expect_download() as started:
        await button(page, label).click()
    (case,) = GAME.read_files({"case.csv": (await (await started.value).path()).read_bytes()}).playable()
    return case


async def is_sendable(page):
    return await page.get_by_label("Your own scenario").evaluate("input => input.validity.valid")


async def test_a_refused_sheet_is_mended_in_the_table_and_downloaded(page):
    await new_lesson(page)
    sheet = "<b>A gig</b>\n" + FOUR_COLUMNS.replace("Total possible", "Our fallback")
    await page.get_by_label("Your own scenario").set_input_files(
        {"name": "gig.csv", "mimeType": "text/csv", "buffer": sheet.encode()}
    )
    await expect(page.get_by_role("alert")).to_contain_text("gig.csv, line 9: 'Our fallback'")
    assert not await is_sendable(page)
    await button(page, "Remove line 7").click()
    await page.get_by_label("Line 2, points of Band").fill("1,300")
    await expect(page.get_by_role("table", name="Fee")).to_contain_text("1,300")
    await expect(page.get_by_text("gig.csv, line 1: <b>A gig</b>")).to_be_visible()
    assert await is_sendable(page)
    case = await download(page, "Download the case")
    assert (case.points["B"]["Fee"]["$900"], case.issues["Cut"]) == (1300, ("5%", "+8%", "12%"))
    await page.set_viewport_size(PHONE)
    assert not await overflows_sideways(page)


async def test_a_case_is_typed_from_nothing(page):
    await new_lesson(page)
    assert (await download(page, "Download a template")).roles == {"A": "Buyer", "B": "Seller"}
    await button(page, "Type a case").click()
    await page.get_by_label("First role").fill("Tenant")
    await page.get_by_label("Brief of Tenant").fill("- Pay little,\n- and soon.")
    await page.get_by_label("Issue, line 2").fill("Rent")
    await button(page, "Add an option below line 3").click()
    for line, (option, mine, theirs) in enumerate(
        [("Low", "9", "0"), ("Fair", "5", "5"), ("High", "0", "x")], 2
    ):
        await page.get_by_label(f"Option, line {line}").fill(option)
        await page.get_by_label(f"Line {line}, points of Tenant").fill(mine)
        await page.get_by_label(f"Line {line}, points of Side B").fill(theirs)
    await expect(page.get_by_role("alert")).to_contain_text("line 4: the cell of Side B")
    await page.get_by_label("Line 4, points of Side B").fill("8")
    await expect(page.get_by_text("Read 1 scenario.")).to_be_visible()
    await page.get_by_label("Title").fill("Rent")
    async with page.expect_request(
        lambda request: request.url.endswith("/api/tournaments") and request.post_data
    ) as sent:
        await button(page, "Create the lesson").click()
    scenario = (await sent.value).post_data_json["scenario"]
    assert scenario["briefs"] == {"A": "- Pay little,\n- and soon.", "B": ""}
    assert scenario["points"] == {
        "A": {"Rent": {"Low": 9, "Fair": 5, "High": 0}},
        "B": {"Rent": {"Low": 0, "Fair": 5, "High": 8}},
    }


async def test_a_folder_of_domains_is_played_without_the_unreadable_only_when_asked(page, tmp_path):
    for name in ("one/a", "one/b", "one/._a", "two/a", "two/b", "lone/a"):
        (path := tmp_path / f"{name}.xml").parent.mkdir(exist_ok=True)
        path.write_text(PROFILE)
    await new_lesson(page)
    async with page.expect_file_chooser() as chooser:
        await button(page, "Choose a folder").click()
    await (await chooser.value).set_files(tmp_path)
    await expect(page.get_by_role("alert")).to_contain_text("lone/a.xml")
    assert not await is_sendable(page)
    await page.get_by_label("Play the other 2 scenarios").check()
    await page.wait_for_function("document.querySelector('input[type=file]').validity.valid")
