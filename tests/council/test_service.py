import asyncio
import json
from datetime import datetime

import pytest

from parley_bots.council import delegate, mediator
from tests.support.live import HOST, live_server

STAY = {
    "name": "stay",
    "options": [
        {"name": "hostel", "cost": 2000, "tags": ["non-AC", "beach"]},
        {"name": "hotel", "cost": 5500, "tags": ["air conditioning"]},
    ],
}


def trip(rahul="Budget max ₹5000", priya="Must have AC", **more):
    people = [{"name": "Rahul", "constraints": rahul}, {"name": "Priya", "constraints": priya}]
    return {"context": "a weekend trip", "stakeholders": people, "issues": [STAY], **more}


async def post(live, path, body, status=200, **headers):
    response = await live.http.post(f"/api/{path}", json=body, headers=headers)
    assert response.status_code == status, response.text
    return response.json()


async def test_one_person_with_no_options_gets_a_brief(live):
    rahul = {"name": "Rahul", "constraints": "Budget max ₹5000, prefer budget hotels"}
    reply = await post(live, "negotiate", {"context": "planning a weekend trip", "stakeholders": [rahul]})
    assert (reply["is_valid"], reply["options_source"], reply["final_plan"]["cost"]) == (True, "brief", None)
    assert reply["final_plan"]["choices"] == {"budget": "up to ₹5,000", "budget hotels": "include"}
    assert reply["agents"][0]["extractor"] == "rules"

    silent = await post(live, "negotiate", {"context": "", "stakeholders": [{"name": "A"}, {"name": "B"}]})
    assert (silent["is_valid"], silent["final_plan"]["choices"]) == (True, {})


@pytest.mark.parametrize(
    ("rahul", "priya", "brief"),
    [
        ("I can do Friday or Saturday", "Sunday only", None),
        ("I can do Friday or Saturday", "not Friday", {"days": ["Saturday"]}),
        ("weekends only", "can't do Monday", {"days": ["Saturday", "Sunday"]}),
        ("at least 3 bedrooms", "2 bedrooms max", None),
        ("at least 3 bedrooms", "4 bedrooms max", {"limits": ["at least 3 bedrooms", "at most 4 bedrooms"]}),
        ("allergic to kiwi", "no sushi", {"must avoid": ["kiwi", "sushi"], "allergies": ["kiwi"]}),
    ],
)
async def test_a_brief_finds_what_is_common_or_the_clash(live, rahul, priya, brief):
    reply = await post(live, "negotiate", trip(rahul, priya, issues=None))
    if brief:
        assert (reply["status"], reply["final_plan"]["brief"]) == ("agreed", brief)
    else:
        assert [each["stakeholder"] for each in reply["conflict"]["constraints"]] == ["Rahul", "Priya"]


async def test_each_demo_is_a_real_compromise_with_its_whole_trace(live):
    demos = (await live.get("/api/council"))["demos"]
    assert len(demos) == 3
    for demo in demos:
        reply = await post(live, "negotiate", demo["request"])
        assert (reply["status"], reply["to_check"]) == ("agreed", [])
        assert reply["warnings"] == []
        assert all(
            each in reply["final_plan"]["explanation"] for each in reply["final_plan"]["choices"].values()
        )
        messages, people = reply["messages"], len(reply["agents"])
        assert reply["final_plan"]["choices"] not in [each["content"]["plan"] for each in messages[:people]]
        assert [each["headers"]["sequence"] for each in messages] == list(range(1, 7 * people + 2))
        times = [datetime.fromisoformat(each["headers"]["timestamp"]) for each in messages]
        assert times == sorted(times)
        assert all(each["reasoning_trace"] for each in messages)
        assert len(reply["metrics"]["round_seconds"]) == 2
        assert sum(each["concession"] > 0 for each in reply["concessions"].values()) >= 2
        for agent in reply["agents"]:
            conceded = reply["concessions"][agent["name"]]
            assert conceded["concession"] == pytest.approx(conceded["best_utility"] - agent["utility"])
            assert (conceded["concession"] > 0) == bool(conceded["gave_up"])
            assert [step["round"] for step in conceded["rounds"]] == [1, 2]


async def test_an_impossible_request_names_its_conflict_and_each_fix_works(live):
    reply = await post(live, "negotiate", trip())
    assert not reply["is_valid"]
    assert [(each["stakeholder"], each["constraint"]) for each in reply["conflict"]["constraints"]] == [
        ("Rahul", "budget_max"),
        ("Priya", "must_have"),
    ]
    assert reply["fixes"][0]["summary"].startswith("Rahul: ₹500 more")
    assert [each["reason"] for each in reply["violations"]] == ["₹5,500 is over the limit of ₹5,000"]
    for fix, stay in zip(reply["fixes"], ("hotel", "hostel"), strict=True):
        tried = await post(live, "simulate", trip(changes=fix["changes"]))
        assert (tried["baseline"]["is_valid"], tried["is_valid"]) == (False, True)
        assert tried["final_plan"]["choices"] == {"stay": stay}
    assert {"what": "must_have", "of": "Priya", "before": ["ac"], "after": []} in tried["differences"]


async def test_what_could_not_be_checked_or_understood_is_said(live):
    reply = await post(live, "negotiate", trip("Max $40. Ask my cousin in Goa", "Max ₹3000", currency="inr"))
    assert reply["final_plan"]["choices"] == {"stay": "hostel"}
    assert [(each["stakeholder"], each["constraint"]) for each in reply["unknowns"]] == [
        ("Rahul", "budget_max")
    ]
    mixed, unparsed = reply["warnings"]
    assert "Mixed currencies: INR and USD" in mixed and "my cousin" in unparsed
    assert (reply["is_valid"], reply["status"]) == (True, "needs_checking")
    headline = reply["final_plan"]["summary"]
    assert headline.startswith("Needs checking: Rahul spends at most $40") and "my cousin" in headline
    unlabelled = await post(live, "negotiate", trip("Max $40", "Max ₹3000"))
    assert "Set `currency`" in unlabelled["warnings"][-1]


async def test_a_misspelt_field_is_not_dropped_in_silence(live):
    priced = [{"name": "stay", "options": [{"name": "hut", "price": 9000}]}]
    body = trip({"must_haves": ["wifi"]}, await post(live, "constraints", {"text": ""}), issues=priced)
    started = await post(live, "mediations", body, 202)
    for reply in (
        await post(live, "negotiate", body),
        await post(live, "simulate", body | {"changes": {}}),
        await live.get(f"/api/mediations/{started['id']}"),
    ):
        assert reply["warnings"] == [
            "`stakeholders[0].constraints.must_haves` is not a field, so it was ignored. "
            "Did you mean `must_have`?",
            "`issues[0].options[0].price` is not a field, so it was ignored. "
            "The fields are name, cost, tags.",
        ]


async def test_a_currency_may_be_given_as_its_sign(live):
    reply = await post(live, "negotiate", trip({"budget_max": 5000, "currency": "₹"}, currency="INR"))
    assert (reply["is_valid"], reply["unknowns"]) == (False, [])


async def test_a_stakeholder_called_mediator_is_told_from_the_real_one(live):
    reply = await post(live, "negotiate", trip(stakeholders=[{"name": "mediator"}]))
    assert [each["from"] for each in reply["messages"][-2:]] == ["the mediator", "mediator"]


async def test_a_need_that_no_option_lists_is_not_waved_through(live):
    reply = await post(live, "negotiate", trip(priya="Wheelchair access is essential"))
    assert (reply["status"], reply["unknowns"][0]["value"]) == ("needs_checking", "wheelchair access")
    assert "If one has it, add the tag" in reply["warnings"][0]


async def test_a_mediation_is_private_and_outlives_a_restart(tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        started = await post(live, "mediations", trip("Max ₹6000"), 202)
        snapshot = await (await live.wire(f"/watch?tournament={started['id']}")).receive()
        assert [each["id"] for each in snapshot["tournaments"]] == [started["id"]]
        reply = await live.get(f"/api/mediations/{started['id']}")
        assert reply["is_valid"]
        assert await live.get("/api/tournaments") == {"tournaments": []}
        assert started["id"] not in json.dumps(await (await live.wire("/watch")).receive())
    async with live_server(tmp_path / "parley.db") as live:
        assert await live.get(f"/api/mediations/{started['id']}") == reply
        assert (await live.http.get("/api/mediations/mediation-0")).status_code == 404


async def test_a_server_that_others_can_reach_wants_the_token(tmp_path):
    async with live_server(tmp_path / "parley.db", public_url="https://parley.example") as live:
        body = trip(changes={}, text="no camping")
        for path in ("negotiate", "simulate", "mediations", "constraints"):
            assert (await post(live, path, body, 401))["code"] == "unauthorized"
        assert (await live.get("/api/council"))["needs_token"]
        reading = await post(live, "constraints", body, **HOST)
        assert (reading["reject"], reading["extractor"]) == (["camping"], "rules")


async def test_a_page_that_rebinds_its_name_to_this_machine_is_refused(live):
    headers = {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}
    assert (await post(live, "negotiate", trip(), 403, **headers))["code"] == "forbidden"


async def test_a_bad_request_is_told_the_cause(live):
    many = [{"name": f"i{n}", "options": [{"name": str(m)} for m in range(10)]} for n in range(7)]
    for body, cause in [
        (trip(issues=many), "10,000,000 plans, and the limit is 2,000,000"),
        (trip(issues=[STAY, STAY]), "two issues are called 'stay'"),
        (trip(quorum=3), "only 2 parties"),
        (trip(stakeholders=[{"name": "Al"}, {"name": "al"}]), "two stakeholders are called 'al'"),
        (trip(stakeholders=[{"name": "Al", "scores": {"stay": {"yurt": 1}}}]), "'stay' has hostel, hotel"),
        (trip(stakeholders=[{"name": "Al", "threshold": 20}]), "Al has no scores"),
        (trip(stakeholders=[]), "$.stakeholders"),
        (trip(changes={"Raul": "max 9000"}), "there is no 'Raul'; there are Rahul, Priya"),
    ]:
        assert (
            cause
            in (await post(live, "simulate" if "changes" in body else "negotiate", body, 400))["message"]
        )


async def test_a_tournament_rotates_entrants_fills_seats_and_ranks_the_roles_apart(live):
    await live.create(game="council", rules={"parties": 3, "issues": 2}, matches_per_pair=1)
    bots = [await live.sdk_bot("ada", delegate), await live.sdk_bot("judge", mediator, role="mediator")]
    await live.control("start")
    await asyncio.gather(*bots)
    matches = await live.matches()
    assert sorted(list(match["seats"].values()).index("ada") for match in matches) == [0, 1, 2]
    assert all(list(match["seats"].values()).count("house:delegate") == 2 for match in matches)
    rows = {row["name"]: row for row in (await live.info())["standings"]}
    assert (rows["ada"]["role"], rows["judge"]["role"], rows["judge"]["rank"]) == ("party", "mediator", 1)
    assert rows["judge"]["mean"] == pytest.approx(sum(match["scores"]["M"] for match in matches) / 3)


@pytest.mark.slow
def test_parley_mediate(processes, tmp_path):
    (tmp_path / "trip.json").write_text(json.dumps(trip(qorum=1)), encoding="utf-8-sig")
    printed = processes.run("mediate", "trip.json", "-v").stdout
    assert "Round 2: critique" in printed and "Rahul: ₹500 more" in printed
    assert "`qorum` is not a field" in printed

    (tmp_path / "trip.json").write_text(json.dumps(trip(changes={"Rahul": "Budget max ₹5500"})))
    assert json.loads(processes.run("mediate", "trip.json", "--json").stdout)["is_valid"]

    (tmp_path / "trip.json").write_text('{"context": "a trip"}')
    assert (
        "trip.json: Object missing required field `stakeholders`"
        in processes.run("mediate", "trip.json", status=1).stderr
    )
