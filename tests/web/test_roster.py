from playwright.async_api import expect

from tests.hosting.events import read
from tests.web.browsing import button, rows
from tests.web.test_host import confirm, manage, sign_in, upload


async def test_a_host_checks_the_names_corrects_them_and_deletes_the_tournament(live, page):
    await live.create()
    await sign_in(page, "/host?tournament=t")
    await upload(page, "First name;Surname\nŁukasz;Żak\nAna;Reed\nBo;Stone".encode("cp1250"))
    await expect(page.get_by_role("dialog")).to_contain_text("The file is not Unicode")
    await page.get_by_text("Read the file another way").click()
    await page.get_by_label("Encoding").select_option("windows-1250")
    await button(page, "Read it again").click()
    await expect(page.get_by_label("Name for Łukasz Żak")).to_have_value("Łukasz Żak")
    await expect(rows(page, "Names in the file")).to_contain_text(["New"] * 3)
    assert (await read(live, "/api/tournaments/t/roster")).json()["entrants"] == []
    await button(page, "Issue 3 tokens").click()

    await manage(page, "Ana Reed", "Rename", **{"New name": "Anna Reed"})
    await manage(page, "Bo Stone", "Remove")
    await expect(rows(page, "Entrants")).to_have_count(2)
    await expect(rows(page, "Entrants")).to_contain_text(["Łukasz Żak", "Anna Reed"])

    await button(page, "Delete").click()
    await confirm(page, "Delete")
    await page.wait_for_url("**/host")
    assert await live.get("/api/tournaments") == {"tournaments": []}
