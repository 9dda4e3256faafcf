from random import Random

import msgspec
import pytest
from msgspec.structs import replace

import parley_arena as arena
from parley_games.bargain import BARGAIN, GAME, JOB_OFFER, PRICE
from parley_games.conformance import check_game
from parley_protocol import IllegalMove, Outcome
from parley_protocol.bargain import BargainMove, accept, max_worth, min_worth, propose, reject, walk_away
from parley_sdk import BargainView, Refusal
from tests.bargain.support import after, flat, scenario_of, start, view_to_move

DEAL = {"rent": "mid", "pets": "yes"}
HURRIED = flat(reserve=(20, 10), discount=(0.0625, 1.0))


@pytest.mark.parametrize("rule_set", [BARGAIN, JOB_OFFER, PRICE])
def test_it_keeps_every_promise_of_a_game(rule_set):
    assert not any(check_game(GAME, rule_set.config, matches=10).values())


@pytest.mark.parametrize(
    ("moves", "ending", "scores"),
    [
        ([propose(DEAL), accept()], "deal", (31, 15)),
        ([reject(), propose(DEAL), accept()], "deal", (31 / 2, 15)),
        ([propose(DEAL), *[reject()] * 6, accept()], "deal", (31 / 8, 15)),
        ([walk_away()], "no_deal", (20, 10)),
        ([*[reject()] * 7, walk_away()], "no_deal", (20 / 8, 10)),
        ([*[reject()] * 7, propose(DEAL)], "no_deal", (20 / 16, 10)),
    ],
)
def test_a_score_is_discounted_by_the_share_of_rounds_completed(moves, ending, scores):
    outcome = GAME.outcome(after(start(HURRIED, rounds=4), *moves))
    assert outcome == Outcome(ending, dict(zip("AB", scores, strict=True)))


def test_a_forfeit_scores_nothing_or_the_worst_possible_if_that_is_lower():
    state = start(scenario_of(reserve=(-9, 5), fee={"paid": (-4, -2), "waived": (1, 3)}))
    assert [GAME.forfeit_score(state, seat) for seat in "AB"] == [-9, -2]
    assert GAME.forfeit_score(start(scenario_of(reserve=(5, 5), fee={"paid": (2, 2)})), "A") == 0


@pytest.mark.parametrize(
    ("before", "move", "reason"),
    [
        ([], accept(), "nobody has proposed yet"),
        ([propose(DEAL), reject()], accept(), "is your own"),
        ([propose(DEAL)], BargainMove("accept", DEAL | {"pets": "no"}), "not the standing offer"),
        ([], BargainMove("propose"), 'needs "deal"'),
        ([], propose({}), "no option for 'rent', 'pets'"),
        ([], propose(DEAL | {"term": "1"}), "'term' but the issues are 'rent', 'pets'"),
        ([], propose(DEAL | {"pets": "Yes"}), "'Yes' for 'pets' but its options are 'yes', 'no'"),
        ([], reject("x" * 501), "limit is 500"),
    ],
)
def test_an_illegal_move_is_told_what_to_change(before, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        after(start(flat()), *before, move)


def test_open_points_shows_the_other_seats_points_and_no_other_secret():
    case = GAME.deal(JOB_OFFER.config, Random(0))
    other = replace(GAME.redraw(JOB_OFFER.config, case, "B", Random(1)), points=case.points)
    state, twin = (GAME.start(JOB_OFFER.configure({"open_points": True}), each) for each in (case, other))
    assert [GAME.view(state, seat).their_points for seat in "AB"] == [case.points["B"], case.points["A"]]
    assert GAME.view(state, "A") == GAME.view(twin, "A") and GAME.view(state, "B") != GAME.view(twin, "B")
    assert GAME.public(state) == GAME.public(GAME.start(state.rules, GAME.deal(state.rules, Random(1))))
    assert GAME.view(GAME.start(JOB_OFFER.config, case), "A").their_points is None


def test_price_scores_each_sides_profit_and_sometimes_has_no_deal_worth_making():
    cases = [GAME.deal(PRICE.config, Random(seed)) for seed in range(400)]
    surpluses = []
    for case in cases:
        value, cost = case.points["A"]["price"]["0"], -case.points["B"]["price"]["0"]
        sale = after(GAME.start(PRICE.config, case), propose({"price": "47"}), accept())
        assert GAME.outcome(sale).scores == {"A": value - 47, "B": 47 - cost}
        assert f"worth {value} " in case.briefs["A"] and f"costs you {cost}." in case.briefs["B"]
        surpluses.append(value - cost)
    assert 0.1 < sum(surplus <= 0 for surplus in surpluses) / len(cases) < 0.18


def test_drawn_issues_have_plain_names_which_change_no_points():
    largest = {"min_issues": 20, "max_issues": 20, "min_options": 20, "max_options": 20}
    named, lettered = (
        GAME.deal(BARGAIN.configure(largest | case), Random(1)) for case in ({}, {"case": "none"})
    )
    assert named.issues["City"][:2] == ("Athens", "Berlin") and lettered.issues["issue 1"][:2] == ("a", "b")
    assert [len(set(options)) for options in named.issues.values()] == [20] * 20
    assert [list(each.values()) for each in named.points["B"].values()] == [
        list(each.values()) for each in lettered.points["B"].values()
    ]


def test_two_matches_can_go_on_from_one_state():
    opened = after(start(flat()), propose(DEAL))
    branches = [after(opened, reject("one")), after(opened, reject("two"), reject("three"))]
    said = [[entry.message for entry in GAME.public(state).history] for state in (opened, *branches)]
    assert said == [[""], ["", "one"], ["", "two", "three"]]


def test_drawn_scenarios_span_0_to_1_and_vary_in_size_and_opposition():
    scenarios = [GAME.deal(BARGAIN.config, Random(seed)) for seed in range(100)]
    assert {len(scenario.issues) for scenario in scenarios} == {3, 4, 5, 6}
    assert {(min_worth(own), max_worth(own)) for s in scenarios for own in s.points.values()} == {(0, 1)}
    joint = [GAME.analyse(start(scenario)).max_welfare for scenario in scenarios]
    assert min(joint) < 1.3 and max(joint) > 1.8


def test_rules_that_draw_nothing_are_refused():
    with pytest.raises(Refusal, match="min_issues"):
        arena.play("linear", "linear", game="bargain", rules={"min_issues": 7})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"issues": {}}, "1 to 100 issues"),
        ({"issues": {"rent": ("low", "mid", "high", "low"), "pets": ("yes", "no")}}, "'low' twice"),
        ({"issues": {"rent": ("low", "mid"), "pets": ("yes", "no")}}, "'high' for 'rent' must be both"),
        ({"issues": {"pets": ("yes", "no")}}, "'rent' must be both"),
        ({"reserve": {"A": 1}}, "reserve must have exactly the seats"),
        ({"reserve": {"A": 1, "B": float("nan")}}, "must lie within"),
        ({"discount": {"A": 1, "B": 0}}, "discount of B is 0"),
    ],
)
def test_a_scenario_that_cannot_be_played_is_refused(change, reason):
    with pytest.raises(ValueError, match=reason):
        start(replace(flat(), **change))


def test_a_brief_reaches_only_its_own_seat():
    state = GAME.start(JOB_OFFER.config, GAME.deal(JOB_OFFER.config, Random(0)))
    shown = [
        msgspec.json.encode(part)
        for part in (GAME.view(state, "A"), GAME.view(state, "B"), GAME.public(state))
    ]
    assert [b"runner-up" in text for text in shown] == [True, False, False]
    assert [b"present job" in text for text in shown] == [False, True, False]


def test_a_bot_gets_a_plain_dict_unless_it_asks_for_helpers():
    seen = []

    def plain(view):
        seen.append(view)
        return {"action": "propose", "deal": {issue: options[0] for issue, options in view["issues"].items()}}

    def typed(view: BargainView):
        seen.append(view)
        return accept()

    assert arena.play(plain, typed, game="bargain", seed=1).to_dict()["ending"] == "deal"
    assert [type(view) for view in seen] == [dict, BargainView]


def test_a_model_is_told_its_points_and_its_answer_becomes_a_move():
    view = view_to_move(after(start(HURRIED, rounds=1), propose(DEAL, 'Say "yes"\nnow')))
    prompter = GAME.prompter(GAME.describe(BARGAIN.config), GAME.move_type)
    assert '- "pets": "yes" 0, "no" 4' in prompter.briefing(view, "B")
    assert r'15 points to you. Message: "Say \"yes\"\nnow"' in prompter.turn(view)
    assert "Say" not in prompter.turn(view, with_messages=False)
    assert "FINAL ROUND" in prompter.turn(view)
    assert prompter.read('{"action":"accept","deal":{"rent":"low"},"message":"ok"}', view) == accept("ok")
