from playwright.async_api import expect

from tests.support.live import HOST, token_of
from tests.web.browsing import PHONE, Traffic, button, card, downloaded, overflows_sideways

PROMPT = "How should your negotiator play?"


async def sign_in(page, token):
    await page.goto("/enter")
    await page.get_by_label("Your token").fill(token)
    await page.keyboard.press("Enter")


async def prompts(live):
    reply = await live.http.get("/api/tournaments/t/prompts", headers=HOST)
    return {each["name"]: each["prompt"] for each in reply.json()["prompts"]}


async def test_a_student_submits_a_prompt_which_freezes_at_the_start(live, visitors):
    await live.create(prompts=True, house=["thirds"])
    await live.create("another")
    handout = await live.http.post("/api/tournaments/t/roster", content="name\nZoë\n", headers=HOST)
    page = await visitors.new_page(viewport=PHONE)
    await sign_in(page, f" {handout.json()['issued'][0]['token']} ")
    await expect(page.get_by_text("Submit a prompt or connect a bot")).to_be_visible()

    await page.get_by_label(PROMPT).fill("🤝" * 2_001)
    await expect(page.get_by_text("2,001 of 2,000 characters: 1 too many")).to_be_visible()
    await expect(button(page, "Submit my prompt")).to_be_disabled()
    await page.get_by_label(PROMPT).fill("🤝" * 2_000)
    await button(page, "Submit my prompt").click()
    await expect(page.get_by_text("waits for the host's worker")).to_be_visible()
    assert await prompts(live) == {"Zoë": "🤝" * 2_000}

    await page.get_by_label(PROMPT).fill("Be <b>firm</b>.")
    await page.reload()
    await expect(page.get_by_text("These changes are not submitted yet")).to_be_visible()
    await button(page, "Withdraw it").click()
    await expect(button(page, "Submit my prompt")).to_be_enabled()
    assert await prompts(live) == {}
    await button(page, "Submit my prompt").click()
    await expect(button(page, "Replace my prompt")).to_be_enabled()
    assert not await overflows_sideways(page)

    await live.control("start")
    await expect(page.get_by_label(PROMPT)).to_be_hidden()
    await expect(card(page, "Your prompt")).to_contain_text("Be <b>firm</b>.")


async def test_a_newcomer_takes_a_free_name_and_comes_back_with_its_token(live, visitors, page):
    visitors.expect_error("status of 401")
    await live.create(prompts=True)
    await live.raw_bot("ada")
    await sign_in(page, "a-token-that-nobody-has")
    await expect(page.get_by_role("alert")).to_contain_text("belongs to no name")

    await page.get_by_label(PROMPT).fill("Split it evenly.")
    await page.get_by_label("Choose a name").fill("Ada")
    await button(page, "Enter with this prompt").click()
    await expect(card(page, "I'm new here").get_by_role("alert")).to_contain_text("is taken")
    await page.get_by_label("Choose a name").fill("Grace")
    await button(page, "Enter with this prompt").click()
    token = await card(page, "Keep your token").locator("code").inner_text()

    elsewhere = await visitors.new_page()
    await sign_in(elsewhere, token)
    await expect(elsewhere.get_by_role("heading", level=1)).to_have_text("Grace")
    await expect(elsewhere.get_by_label(PROMPT)).to_have_value("Split it evenly.")


def noting(note):
    def bot(view, turn):
        turn.note = note
        return {"action": "accept"} if view.offer else {"action": "propose", "keep": {"books": 1}}

    return bot


async def test_an_entrant_reads_their_own_notes_and_nobody_elses(live, page):
    await live.play_out({"ada": noting("<i>ada's plan</i>"), "bo": noting("bo's plan")}, matches_per_pair=2)
    traffic = Traffic(page)
    await sign_in(page, token_of("ada"))

    matches = card(page, "Your matches").get_by_role("listitem")
    await expect(matches).to_have_count(2)
    await matches.first.get_by_role("button").press("Enter")
    await expect(matches.first).to_contain_text("<i>ada's plan</i>")
    await expect(page.get_by_label(PROMPT)).to_be_hidden()
    received = await traffic.text()
    saved = (await downloaded(page, "Download: Your matches")).read_text()
    for text in (received, saved):
        assert "ada's plan" in text
        assert "bo's plan" not in text
