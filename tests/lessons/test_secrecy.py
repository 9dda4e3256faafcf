"""While a class plays one scenario, nobody learns the other side's values."""

import csv

from tests.hosting.events import bearer, read, verified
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


async def test_a_round_shares_one_job_offer_which_no_other_round_or_practice_has(live):
    await live.create(game="job-offer", format="pairs", people=True, hold_open=True)
    students = [await live.raw_bot(name) for name in ("ann", "bob", "cy", "di")]
    await students[0].send(type="practice", game="job-offer", seat="A")
    practised = (await students[0].skip_to("turn"))["view"]["points"]
    await live.control("start")
    await live.control("pair-again")
    assert (await live.info())["scores_hidden"] and not any(each["scenario"] for each in await live.matches())
    await live.control("call-time")
    await live.control("end")
    first, second, third, fourth = (each["scenario"]["points"] for each in await live.matches())
    assert first == second != third == fourth and practised not in (first["A"], third["A"])
    await verified(live)


async def test_a_name_that_never_had_a_seat_is_not_told_the_standings(live):
    people = await open_lesson(live, ["ann", "bob"])
    await live.control("start")
    await live.control("call-time")
    latecomer = await live.raw_bot("cy")
    assert "cy" in (await live.info())["entrants"]
    grades = csv.DictReader(
        (await read(live, "/api/tournaments/t/export", format="csv")).content.decode("utf-8-sig").splitlines()
    )
    assert {row["name"] for row in grades if row["rank"]} == {"ann", "bob"}
    await live.control("end")
    assert (await latecomer.skip_to("finished"))["standings"] == []
    assert (await people["ann"].skip_to("finished"))["standings"]


async def test_a_finished_lesson_is_for_its_own_class_until_it_is_published(live):
    await open_lesson(live, ["Annika", "Bobbie"], SHEET)
    watcher = await live.wire("/watch?tournament=t")
    await live.control("start")
    await watcher.send(type="follow", match="t.0")
    await watcher.skip_to("match")
    await live.control("end")
    assert (await live.info())["is_private"]
    stranger = await live.raw_bot("stranger", join=None)
    await stranger.send(type="join", tournament="t")
    assert (await stranger.expect("finished"))["standings"] == []

    async def shown(headers):
        paths = [
            path.replace("{id}", "t.0" if "/matches/" in path else "t")
            for path, methods in (await live.get("/openapi.json"))["paths"].items()
            if "get" in methods and path.startswith("/api/")
        ]
        text = "".join([(await live.http.get(path, headers=headers)).text for path in paths])
        for feed in ("/watch", "/watch?tournament=t"):
            text += str(await (await live.wire(feed)).receive()) if headers == {} else ""
        return {secret for secret in (*SECRETS, "Annika", "Bobbie", lesson["secret"]) if secret in text}

    lesson = await live.info()
    while (event := await watcher.receive()).get("tournament", {}).get("status") != "finished":
        assert SECRETS[0] not in str(event)
    await watcher.send(type="follow", match="t.0")
    assert (await watcher.skip_to("error"))["code"] == "unpublished"
    assert await shown({}) == await shown(bearer(token_of("stranger"))) == set()
    assert len(await shown(bearer(token_of("Annika")))) == len(await shown(HOST)) == 5
    await live.control("publish")
    assert len(await shown({})) == 5
