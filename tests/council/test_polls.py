"""Each person answers for themselves, over HTTP."""

import asyncio
import json

from parley_arena.mediation.retention import Retention
from tests.council.test_status import ISSUES
from tests.support.live import live_server


class Phone:
    def __init__(self, live, poll, name, token=None):
        self.live, self.path, self.name = live, f"/api/polls/{poll}", name
        self.headers = {"Authorization": f"Bearer {token or name * 16}"}

    async def call(self, method, path="", body=None, status=200):
        response = await self.live.http.request(method, self.path + path, json=body, headers=self.headers)
        assert response.status_code == status, response.text
        return response.json()

    async def row(self):
        return next(iter((await self.call("GET"))["rows"]), None)

    async def change(self, **fields):
        row = await self.row()
        return await self.call("POST", "/answers", (row["answer"] if row else {"name": self.name}) | fields)

    async def tap(self, place, suits):
        row = await self.row()
        key = row["cells"][place]["key"]
        await self.change(taps=row["answer"]["taps"] | {key: {"suits": suits, "basis": row["basis"][key]}})

    async def confirm(self):
        await self.change(confirmed=(await self.row())["basis"])

    async def cells(self):
        return [cell["verdict"] + "?" * cell["is_asked_again"] for cell in (await self.row())["cells"]]


async def open_poll(live, *names, issues=ISSUES):
    poll = (await live.http.post("/api/polls", json={"context": "dinner", "issues": issues})).json()
    return Phone(live, poll["id"], "Org", poll["token"]), *(Phone(live, poll["id"], name) for name in names)


async def test_nobody_learns_anothers_words_from_a_plan_or_a_conflict_unless_they_are_shared(live):
    organiser, ana, ben = await open_poll(live, "Ana", "Ben")
    await ana.change(words="allergic to peanuts. Zorbing later")
    for budget, status in (("£99.37", "needs_checking"), ("£17.37", "no_agreement")):
        await ben.change(words=f"{budget} max")
        assert (await ana.call("GET"))["result"] is None
        assert (await organiser.call("POST", "/start"))["result"]["status"] == status
        for phone, secrets in (
            (organiser, ["Zorb", "rejects", ".37"]),
            (ana, [".37"]),
            (ben, ["Zorb", "rejects"]),
        ):
            seen = json.dumps(await phone.call("GET"))
            assert [each for each in (*secrets, "mediation-") if each in seen] == []
    assert (await ana.call("GET"))["result"]["conflict"] == [
        "Ana rejects peanuts",
        "something that Ben needs",
    ]

    await ben.change(is_shared=True)
    view = await ana.call("GET")
    assert (view["people"][1]["words"], len(view["result"]["fixes"])) == ("£17.37 max", 1)
    assert (await live.get(f"/api/mediations/{view['mediation']}"))["status"] == "no_agreement"
    assert (await ben.call("GET"))["mediation"] is None


async def test_a_confirmation_is_of_the_words_and_options_as_they_stood(live):
    organiser, ana = await open_poll(live, "Ana")
    await ana.change()
    await ana.tap(0, True)
    await ana.tap(2, False)
    await ana.confirm()
    choices = (await organiser.call("GET"))["choices"]
    restaurants, dates = (issue["options"] for issue in choices["issues"])

    restaurants[0]["name"], dates[0]["name"] = "The Orchid", "Friday 8 January"
    await organiser.call("PUT", "", choices)
    assert (await ana.cells(), (await ana.row())["is_confirmed"]) == (["met", "met", "violated", "met"], True)
    assert (await organiser.call("POST", "/start"))["result"]["status"] == "agreed"

    await ana.change(words="allergic to peanuts")
    assert await ana.cells() == ["violated?", "met", "violated", "met"]
    await ana.confirm()
    dates[1]["name"] = "Sun 10 Jan"
    await organiser.call("PUT", "", choices)
    assert await ana.cells() == ["violated", "met", "violated", "met?"]
    result = (await organiser.call("POST", "/start"))["result"]
    assert (result["status"], result["choices"]["restaurant"]) == ("needs_checking", "Luigi's")


async def test_small_talk_drops_its_own_guess_and_no_other(live):
    _, ana = await open_poll(live, "Ana")
    await ana.change(words="Saturday was mad! Peanuts put me in hospital")
    assert await ana.cells() == ["violated", "met", "met", "violated"]
    await ana.change(small_talk=["Saturday was mad"])
    assert await ana.cells() == ["violated", "met", "met", "met"]


async def test_small_talk_takes_its_figure_with_it_and_leaves_the_days_that_were_read(live):
    _, ana = await open_poll(live, "Ana")
    await ana.change(words="I can do Friday. Saturday was good fun. The taxi home is £10")
    assert await ana.cells() == ["violated", "violated", "met", "met"]
    await ana.change(small_talk=[each["clause"] for each in (await ana.row())["constraints"]["guesses"]])
    assert await ana.cells() == ["met", "met", "met", "violated"]


async def test_a_budget_with_no_period_is_held_to_the_longest_among_the_prices(live):
    options = [{"name": "Wharf", "cost": 170, "tags": ["pw"]}, {"name": "Dock", "cost": 620, "tags": ["pcm"]}]
    organiser, ana = await open_poll(live, "Ana", issues=[{"name": "flat", "options": options}])
    await ana.change(words="£700 max")
    assert (await ana.cells(), bool((await ana.row())["question"])) == (["violated", "met"], True)
    await ana.confirm()
    result = (await organiser.call("POST", "/start"))["result"]
    assert (result["status"], result["choices"]) == ("agreed", {"flat": "Dock"})


async def test_an_answer_and_the_poll_are_their_owners_alone(live):
    organiser, ana, ben = await open_poll(live, "Ana", "Ben")
    race = (
        live.http.post(f"{each.path}/answers", json={"name": "Al"}, headers=each.headers)
        for each in (ana, ben)
    )
    assert sorted(each.status_code for each in await asyncio.gather(*race)) == [200, 409]
    await organiser.call("POST", "/withdraw", {"name": "al"})

    await ana.change(words="no nuts")
    await organiser.call("POST", "/answers", {"name": " ana"}, 409)
    await Phone(live, ana.path.rpartition("/")[2], "Cy", "short").call(
        "POST", "/answers", {"name": "Cy"}, 401
    )
    await organiser.call("PUT", "", {"context": "a brief would show her words"}, 409)
    for method, path, body in (
        ("POST", "/withdraw", {"name": "Ana"}),
        ("POST", "/answers", {"name": "Ben", "veto": True}),
        ("POST", "/start", None),
        ("PUT", "", {"context": "", "issues": ISSUES}),
        ("DELETE", "", None),
    ):
        await ben.call(method, path, body, 403)
    assert [each["name"] for each in (await ben.call("GET"))["people"]] == ["Ana"]


async def test_a_poll_outlives_a_restart_and_then_expires_whole(tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        organiser, ana = await open_poll(live, "Ana")
        await ana.change(words="no nuts", is_shared=True)
        await ana.confirm()
        await organiser.call("POST", "/start")
        before = await ana.call("GET")
    async with live_server(tmp_path / "parley.db") as ana.live:
        after = await ana.call("GET")
        assert (after["rows"], after["result"]) == (before["rows"], before["result"])
        services = ana.live.server.services
        await Retention(now=lambda: before["expires_at"]).sweep(services)
        await ana.call("GET", status=404)
        assert (await ana.live.http.get(f"/api/mediations/{before['mediation']}")).status_code == 404
        assert await services.store.documents(f"poll-answers/{before['id']}") == {}
