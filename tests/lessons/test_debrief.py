"""The debrief's figures, each worked out by hand from `SHEET`."""

import csv
import io
from itertools import product

import pytest

from parley_bots.classic import boulware, conceder, linear
from parley_protocol import limits
from tests.hosting.conftest import parley  # noqa: F401
from tests.hosting.events import read, taking
from tests.lessons.support import SHEET, as_upload, open_lesson, pairs_in_play, play, terms
from tests.support.live import HOST

DEBRIEF = "/api/tournaments/t/debrief"


async def taught(live):
    """An efficient deal, a wasteful one, a walk-away, and a pair that runs out of time."""
    people = await open_lesson(live, ["=1+1", *"bcdefgh"])
    await live.control("start")
    (a, b), (c, d), (e, _), (g, _) = await pairs_in_play(live)
    for move in [
        (a, "propose", terms("Low", "Short", "Yes")),
        (b, "propose", terms("Middle", "Long", "Yes")),
        (a, "accept"),
        (c, "propose", terms("Middle", "Short", "No")),
        (d, "accept"),
        (e, "walk_away"),
        (g, "propose", terms("Low", "Long", "No")),
    ]:
        await play(live, people, *move)
    await live.control("call-time")


async def test_every_figure_is_right(live):
    await taught(live)
    assert "waits until t is over" in (await live.http.get(DEBRIEF)).json()["message"]
    await live.control("end")
    debrief = await live.get(DEBRIEF)

    fields = ("ending", "time_called", "moves", "scores", "joint", "left_on_table", "efficient")
    assert [tuple(match[field] for field in fields) for match in debrief["matches"]] == [
        ("deal", False, 3, {"A": 35, "B": 55}, 90, 0, True),
        ("deal", False, 2, {"A": 30, "B": 20}, 50, 40, False),
        ("no_deal", False, 1, {"A": 12, "B": 17}, 29, 61, False),
        ("no_deal", True, 1, {"A": 12, "B": 17}, 29, 61, False),
    ]
    assert [match["first_offers"] for match in debrief["matches"]] == [
        {"A": {"A": 65, "B": 5}, "B": {"A": 35, "B": 55}},
        {"A": {"A": 30, "B": 20}},
        {},
        {"A": {"A": 40, "B": 30}},
    ]
    assert [(point["A"], point["B"]) for point in debrief["frontier"]] == [
        (15, 75),
        (35, 55),
        (55, 35),
        (65, 5),
    ]
    assert debrief["roles"] == {"A": "Tenant", "B": "Landlord"}
    totals = ("deals", "impasses", "best_joint", "mean_left_on_table")
    assert [debrief[total] for total in totals] == [2, 2, 90, 20]
    assert [
        (issue["kind"], [(each["name"], each["efficient"], each["chosen"]) for each in issue["options"]])
        for issue in debrief["issues"]
    ] == [
        ("opposed", [("Low", True, 0), ("Middle", True, 2), ("High", True, 0)]),
        ("tradable", [("Short", False, 1), ("Long", True, 1)]),
        ("shared", [("Yes", True, 1), ("No", False, 1)]),
    ]


async def test_delay_is_counted_apart_and_makes_no_deal_inefficient(live):
    people = await open_lesson(live, ["ann", "bob"], SHEET + b"Discount,,0.64,1", rules={"rounds": 2})
    await live.control("start")
    ((a, b),) = await pairs_in_play(live)
    for move in [(a, "reject"), (b, "propose", terms("Middle", "Long", "Yes")), (a, "accept")]:
        await play(live, people, *move)
    await live.control("end")
    (match,) = (await live.get(DEBRIEF))["matches"]
    assert match["scores"] == pytest.approx({"A": 35 * 0.8, "B": 55})
    assert (match["left_on_table"], match["lost_to_delay"]) == pytest.approx((7, 7))
    assert match["efficient"] is (await live.get("/api/matches/t.0/analysis"))["pareto_optimal"] is True


async def test_rounds_are_told_apart_and_later_rulings_are_followed(live):
    await taught(live)
    await live.control("pair-again")
    await live.control("call-time")
    await live.control("end")
    assert [match["round"] for match in (await live.get(DEBRIEF))["matches"]] == [1] * 4 + [2] * 4
    second = await live.get(DEBRIEF, round=2)
    assert (second["rounds"], second["impasses"], second["mean_left_on_table"]) == (2, 4, None)
    assert "has no round 3" in (await live.http.get(DEBRIEF, params={"round": 3})).json()["message"]

    await live.host("/api/matches/t.1/void")
    await live.control("disqualify", name=second["matches"][0]["seats"]["A"])
    ruled = await live.get(DEBRIEF)
    disqualified = (await live.info())["disqualified"][0]
    records = await live.matches()
    counted = [
        each["id"] for each in records if each["id"] != "t.1" and disqualified not in each["seats"].values()
    ]
    assert [match["id"] for match in ruled["matches"]] == sorted(counted)
    assert ruled["left_out"] == 8 - len(counted)


async def test_the_sheet_has_the_same_figures_and_can_leave_names_out(live, parley, tmp_path):  # noqa: F811
    await taught(live)
    await parley("tournament", "end", "t")
    await parley("tournament", "debrief", "t", "--out", "debrief.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "debrief.csv").read_text("utf-8-sig"))))
    columns = ("score_Tenant", "joint", "left_on_table", "first_offer_Tenant")
    assert [float(rows[1][column]) for column in columns] == [30, 50, 40, 30]
    assert [rows[1][column] for column in ("efficient", "first_offer_Landlord", "deal: Term")] == [
        "no",
        "",
        "Short",
    ]
    assert "'=1+1" in {row[f"name_{role}"] for row in rows for role in ("Tenant", "Landlord")}

    hidden = (await read(live, f"{DEBRIEF}.csv", names="false", separator="semicolon")).text
    assert "name_Tenant" not in hidden and "1+1" not in hidden and ";50,0" in hidden


async def test_bots_on_a_fixed_division_are_judged_as_trying_every_deal_would(live):
    scenario = {
        "pool": {"books": 2, "hats": 3},
        "values": {"A": {"books": 7, "hats": 2}, "B": {"books": 1, "hats": 6}},
    }
    bots = {"ada": taking(0.5), "bob": taking(1), "cy": linear}
    await live.play_out(bots, scenario=scenario, matches_per_pair=2)
    debrief = await live.get(DEBRIEF)
    deals = [((7 * b + 2 * h) / 20, (2 - b + 6 * (3 - h)) / 20) for b, h in product(range(3), range(4))]
    assert debrief["best_joint"] == pytest.approx(1.6)
    for match in debrief["matches"]:
        a, b = match["scores"].values()
        assert match["efficient"] == (not any(x >= a and y >= b and (x, y) != (a, b) for x, y in deals))
        assert match["left_on_table"] == pytest.approx(1.6 - a - b)
    assert {match["efficient"] for match in debrief["matches"]} == {True, False}
    books = debrief["issues"][0]["options"]
    assert [option["name"] for option in books if option["efficient"]] == ["2 to A, 0 to B"]
    assert sum(option["chosen"] for option in books) == debrief["deals"] == 6


async def test_drawn_scenarios_share_no_frontier_and_each_is_measured_by_its_own(live, monkeypatch):
    await live.play_out({"ada": boulware, "bob": conceder}, game="bargain", matches_per_pair=4, seed=2)
    monkeypatch.setattr(limits, "DEBRIEFED_MATCHES", 3)
    assert (await live.http.get(DEBRIEF)).status_code == 413
    monkeypatch.setattr(limits, "DEBRIEFED_MATCHES", 4)
    debrief = await live.get(DEBRIEF)
    assert (debrief["one_scenario"], debrief["frontier"], debrief["issues"]) == (False, [], [])
    for match in debrief["matches"]:
        analysis = await live.get(f"/api/matches/{match['id']}/analysis")
        assert match["left_on_table"] == pytest.approx(analysis["max_welfare"] - analysis["welfare"])


async def test_an_upload_is_read_as_a_file_is_and_a_fault_is_named(live):
    async def upload(files, headers=HOST):
        body = {"game": "bargain", "files": as_upload(files)}
        return await live.http.post("/api/scenarios", json=body, headers=headers)

    clean = (await upload({"lease.csv": SHEET})).json()
    from_excel = SHEET.decode().replace(",", "\t").replace("\n", "\r\n").encode("utf-16")
    assert (await upload({"lease.txt": from_excel})).json() == clean
    broken = await upload({"lease.csv": SHEET.replace(b",Long,0,30", b",Long,0,lots")})
    assert broken.status_code == 400 and "lease.csv, line 6" in broken.json()["message"]
    assert (await upload({"lease.csv": SHEET}, headers={})).status_code == 401

    two = (await upload({"a.csv": SHEET, "b.csv": SHEET})).json()["scenario"]
    settings = {"id": "t", "game": "bargain", "format": "pairs", "scenario": two}
    assert (
        "plays one scenario" in (await live.http.post("/api/tournaments", json=settings, headers=HOST)).text
    )


async def test_a_game_with_only_rules_has_lessons_and_a_debrief_of_its_scores(bazaar, live):
    await live.create(game=bazaar, format="pairs", people=True)
    await live.raw_bot("ann")
    await live.control("start")
    await live.control("call-time")
    debrief = await live.get(DEBRIEF)
    (match,) = debrief["matches"]
    assert match["seats"] == {"seller": "ann", "buyer": "house:random"}
    assert (match["ending"], match["joint"], match["efficient"], debrief["frontier"]) == (
        "no_deal",
        0,
        None,
        [],
    )


async def test_the_commands_run_two_cases_and_a_deal_below_no_deal_is_marked(live, parley, tmp_path):  # noqa: F811
    people = await open_lesson(live, ["ann", "bob"], round_minutes=5)
    (tmp_path / "bike.csv").write_text("Issue,Option,Buyer,Seller\nPrice,Low,9,0\n,High,2,8\nNo deal,,2,3\n")
    await live.control("start")
    await parley("tournament", "add-time", "t", "1.5")
    assert (await live.info())["seconds_left"] == 390
    ((tenant, landlord),) = await pairs_in_play(live)
    await parley("tournament", "open-debrief", "t")
    await parley("tournament", "pair-again", "t", "--swap", "--scenario", "bike.csv")
    for price in ("Low", "High"):
        await play(live, people, landlord, "propose", {"Price": price})
        await play(live, people, tenant, "accept")
        await parley("tournament", "pair-again", "t")
    await live.control("end")
    whole, last = [(await read(live, DEBRIEF, **query)).json() for query in ({}, {"round": 3})]
    # A deal that is worth just what no deal is, as the buyer's last, is not below it.
    assert [match["below_reserve"] for match in whole["matches"]] == [[], ["B"], []]
    assert (whole["reserve"], whole["roles"]["A"]) == ({}, "Seat A")
    assert (last["reserve"], last["roles"]["A"]) == ({"A": 2, "B": 3}, "Buyer")
