"""Pages keep up with a match that would take minutes to read."""

from playwright.async_api import expect

from tests.web.browsing import card
from tests.web.duel import POOL, SCENARIO, Duel


async def test_the_projector_keeps_up_and_the_replay_is_folded_and_has_a_speed(live, page):
    duel = await Duel.start(live, scenario=SCENARIO, rules={"rounds": 150}, move_seconds=600)
    await page.clock.install()
    await page.goto("/tournaments/t/projector")
    spotlight = page.locator(".spotlight")
    await expect(spotlight).to_contain_text("Live")

    for rounds, last_round in ((75, "round 75"), (74, "round 149")):
        for _ in range(rounds):
            await duel.play("A", "propose", "Mine.", **POOL)
            await duel.play("B", "propose", "No, mine.", **POOL)
        await expect(spotlight.locator(".move-round").last).to_have_text(last_round)
    await duel.play("A", "accept", "Very well.")
    await expect(spotlight).to_contain_text("Very well.")

    await page.goto("/matches/t.0")
    moves = card(page, "Conversation").get_by_role("listitem")
    await expect(moves).to_contain_text(["Mine.", "No, mine.", "for 296 moves", "Very well."])
    for speed in (1, 4, 16, 64):
        await page.get_by_role("button", name=f"Speed {speed}×").click()
    await page.get_by_role("button", name="Replay").click()
    await expect(moves).to_have_count(0)
    for _ in range(10):
        await page.clock.run_for(400)
    await expect(moves.last).to_contain_text("Very well.")
