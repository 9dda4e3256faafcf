import json
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from parley_games.council.survey import Survey
from parley_games.council.validator import Interests
from parley_protocol import IllegalMove
from parley_protocol.constraints import Constraints
from parley_protocol.council import CouncilMove, CouncilRules, Critique
from tests.council.samples import GAME, agenda_of, council, house_move, person, play

FULL = CouncilRules(disclosure="full")
HOTEL = {"stay": "hotel", "travel": "bus"}
RAHUL, PRIYA = person("Rahul", budget_max=4321), person("Priya", budget_max=9876, preferences=("pool",))
ARJUN = person("Arjun")


def hotel_is_tabled(noes=()):
    def choose(view):
        if view.phase == "ratification":
            return CouncilMove(accept=view.seat not in noes)
        return CouncilMove(plan=HOTEL) if view.phase == "synthesis" else GAME.default(view)

    return choose


def test_rounds_then_synthesis_then_ratification():
    history = play(FULL, council(RAHUL, PRIYA)).history
    debate = [
        (n, phase, seat)
        for n in (1, 2)
        for phase in ("proposal", "critique", "revision")
        for seat in ("P1", "P2")
    ]
    closing = [(2, "synthesis", "M"), (2, "ratification", "P1"), (2, "ratification", "P2")]
    assert [(entry.round, entry.phase, entry.seat) for entry in history] == debate + closing


@pytest.mark.parametrize(
    ("parties", "quorum", "noes", "ending"),
    [
        ((PRIYA, ARJUN), 2, (), "deal"),
        ((PRIYA, ARJUN), 2, ("P2",), "no_deal"),
        ((RAHUL, PRIYA, ARJUN), 3, (), "no_deal"),
        ((RAHUL, PRIYA, ARJUN), 2, (), "deal"),
        ((replace(RAHUL, veto=True), PRIYA, ARJUN), 2, (), "no_deal"),
    ],
)
def test_a_plan_needs_a_quorum_of_satisfied_ayes_and_every_veto(parties, quorum, noes, ending):
    assert GAME.outcome(play(FULL, council(*parties, quorum=quorum), hotel_is_tabled(noes))).ending == ending


def test_parties_score_their_utility_and_the_mediator_the_harmony():
    half_pleased = person("Priya", preferences=("pool", "beach"))
    scores = GAME.outcome(play(FULL, council(half_pleased, ARJUN), hotel_is_tabled())).scores
    priya = 0.75
    assert scores == pytest.approx({"P1": priya, "P2": 1, "M": 2 / (1 / priya + 1)})


@pytest.mark.parametrize("disclosure", ["full", "debate"])
def test_nothing_that_the_house_bots_say_gives_a_budget_away(disclosure):
    state = play(CouncilRules(disclosure=disclosure), council(RAHUL, PRIYA))

    def knows_rahuls_budget(seen):
        return "4321" in msgspec.json.encode(seen).decode().replace(",", "")

    assert knows_rahuls_budget(GAME.view(state, "P1"))
    assert knows_rahuls_budget(GAME.view(state, "M")) == (disclosure == "full")
    assert not knows_rahuls_budget((GAME.view(state, "P2"), GAME.public(state)))


@pytest.mark.parametrize(
    ("phase", "move", "reason"),
    [
        ("proposal", CouncilMove(accept=True), "a proposal has `plan`"),
        ("proposal", CouncilMove(plan={"stay": "hotel"}), "picks no option for travel"),
        ("proposal", CouncilMove(plan=HOTEL | {"stay": "yurt"}), "pick from tent, hostel, hotel"),
        ("critique", CouncilMove(critiques={"P1": Critique("object")}), "the other proposers are P2"),
        (
            "critique",
            CouncilMove(critiques={"P2": Critique("object", {"food": "x"})}),
            "issues are stay, travel",
        ),
    ],
)
def test_an_illegal_move_is_told_why(phase, move, reason):
    view = GAME.view(play(FULL, council(RAHUL, PRIYA), until=phase), "P1")
    with pytest.raises(IllegalMove, match=reason):
        GAME.check(view, move)


@pytest.mark.parametrize("rules", [CouncilRules(), CouncilRules(parties=12, issues=1, options=2, vetoes=3)])
def test_a_drawn_scenario_has_a_plan_that_passes(rules):
    assert all(Survey(GAME.deal(rules, Random(seed))).passing.any() for seed in range(40))


def test_a_scenario_file_is_a_request():
    request = {
        "context": "lunch",
        "stakeholders": [{"name": "Zoë", "scores": {"where": {"park": 2}}}, {"name": "Al"}],
        "issues": [{"name": "where", "options": [{"name": "café"}, {"name": "park"}]}],
    }
    scenario = GAME.read_scenario(json.dumps(request, ensure_ascii=False).encode("utf-16"), "lunch.json")
    assert GAME.analyse(play(FULL, scenario))["best_plan"] == {"where": "park"}
    request["stakeholders"][1]["constraints"] = "no parks"
    with pytest.raises(ValueError, match=r"lunch\.json: Al's constraints are text"):
        GAME.read_scenario(json.dumps(request).encode(), "lunch.json")


def test_the_mediator_learns_from_the_debate():
    rules = CouncilRules(parties=5, rounds=3)

    def deaf(view):
        return house_move(replace(view, history=view.history[:5]) if view.seat == "M" else view)

    def deals(choose):
        states = (play(rules, GAME.deal(rules, Random(seed)), choose) for seed in range(12))
        return sum(GAME.outcome(state).ending == "deal" for state in states)

    assert deals(house_move) >= deals(deaf) + 4


def test_a_flexible_delegate_concedes_sooner_than_a_rigid_one():
    rules = CouncilRules(rounds=3)

    def kept_after_one_round(flexibility, seed):
        scenario = GAME.deal(rules, Random(seed))
        first = replace(scenario.parties[0], constraints=Constraints(flexibility=flexibility))
        state = play(rules, replace(scenario, parties=(first, *scenario.parties[1:])), until="revision")
        return Interests(scenario.agenda, first).utility(house_move(GAME.view(state, "P1")).plan)

    rigid, moderate, flexible = (
        sum(kept_after_one_round(flexibility, seed) for seed in range(6))
        for flexibility in ("rigid", "moderate", "flexible")
    )
    assert rigid > moderate > flexible


def test_a_delegate_does_not_support_a_plan_that_leaves_its_allergy_in_doubt():
    agenda = agenda_of({"restaurant": {"Oak": "cosy", "Luigi's": "nut-free"}})
    scenario = council(person(reject=("nuts",)), person("Priya"), agenda=agenda)
    view = GAME.view(play(CouncilRules(), scenario, until="critique"), "P1")
    assert house_move(view).critiques["P2"].stance == "accept"
