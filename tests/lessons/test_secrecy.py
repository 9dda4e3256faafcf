"""While a class plays one scenario, nobody learns the other side's values."""

from tests.hosting.events import bearer, read
from tests.lessons.support import open_lesson, pairs_in_play, play, seat_of
from tests.support.live import HOST, token_of

# Figures that nothing else in a reply can look like.
SHEET = (
    b"Issue,Option,Tenant,Landlord\nRent,Low,3,0\n,High,0,4\nNo deal,,1,7.03125\nBrief,,Cat,The roof leaks."
)
SECRETS = ("7.03125", "The roof leaks")


async def test_no_route_gives_the_tenant_the_landlords_values_before_the_end(live):
    people = await open_lesson(live, ["ann", "bob"], SHEET)
    await live.control("start")
    ((tenant, landlord),) = await pairs_in_play(live)
    await play(live, people, tenant, "walk_away")
    assert (await people[tenant].skip_to("result"))["scores"] == {"A": 1}
    assert (await seat_of(live, tenant))["playing"]["match"]["scores"] == {"A": 1}

    document = await live.get("/openapi.json")
    paths = [
        path.replace("{id}", "t.0" if "/matches/" in path else "t")
        for path, methods in document["paths"].items()
        if "get" in methods and path.startswith("/api/") and "{id}" in path
    ]

    async def leaks(token):
        replies = {path: await live.http.get(path, headers=bearer(token)) for path in paths}
        assert all(reply.status_code < 500 for reply in replies.values())
        return {path for path, reply in replies.items() if any(secret in reply.text for secret in SECRETS)}

    assert await leaks(token_of(tenant)) == set()
    snapshot = str(await (await live.wire("/watch?tournament=t")).receive())
    assert landlord in snapshot and not any(secret in snapshot for secret in SECRETS)
    by_score = await live.http.get("/api/tournaments/t/matches", params={"bot": landlord, "sort": "lowest"})
    assert "hidden until the end" in by_score.json()["message"]
    assert "/api/tournaments/t/me/seat" in await leaks(token_of(landlord))
    assert "7.03125" in (await read(live, "/api/tournaments/t/export", format="csv")).text

    await live.control("end")
    assert {"/api/tournaments/t", "/api/tournaments/t/debrief", "/api/matches/t.0"} <= await leaks(
        token_of(tenant)
    )


async def test_a_seat_is_shown_only_to_its_own_token(live):
    await open_lesson(live, ["ann", "bob"])
    await live.control("start")
    for headers in ({}, bearer(token_of("ann"))):
        reply = await live.http.get("/api/tournaments/t/me/seat", params={"name": "bob"}, headers=headers)
        assert reply.status_code == 401


async def test_a_blind_lesson_names_no_partner(live):
    await open_lesson(live, ["ann", "bob"], blind=True)
    await live.control("start")
    ((first, _),) = await pairs_in_play(live)
    assert (await seat_of(live, first))["playing"]["match"]["seats"] == {"A": first, "B": ""}
    assert (await live.http.get("/api/tournaments/t/round")).status_code == 401


async def test_a_built_in_case_cannot_be_practised_while_a_class_plays_it(live):
    await live.create(game="job-offer", format="pairs", people=True, hold_open=True)
    student = await live.raw_bot("ann")
    await live.control("start")
    await student.send(type="practice", game="job-offer")
    assert "people are playing job-offer in t" in (await student.skip_to("error"))["message"]
    await live.http.post("/api/tournaments/t/end", headers=HOST)
    await student.send(type="practice", game="job-offer")
    assert (await student.skip_to("joined"))["tournament"].startswith("practice-")
