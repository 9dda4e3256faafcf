from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from parley_games.split import CHALLENGE, HAGGLE, ITEMS, OVERTIME, SPLIT
from parley_protocol import IllegalMove, Outcome
from parley_protocol.errors import Refusal
from parley_protocol.split import SplitMove, accept, propose, reject
from tests.support.split import after, scenario_of, start, view_to_move

POOL = scenario_of(books=(10, 20, 3), hats=(15, 5, 4), balls=(5, 10, 2))
CHORES = scenario_of(lamp=(6, 1), rug=(2, 5), piano=(-3, -2))


def objection(state, move):
    with pytest.raises(IllegalMove) as refused:
        SPLIT.check(view_to_move(state), move)
    return str(refused.value)


def test_a_deal_scores_each_seats_share():
    state = after(start(POOL, CHALLENGE), propose({"books": 1, "hats": 4}), accept())
    assert SPLIT.outcome(state) == Outcome("deal", {"A": 0.7, "B": 0.6})


def test_a_moves_first_in_each_of_five_rounds_and_then_there_is_no_deal():
    state, turns = start(POOL, CHALLENGE), []
    while SPLIT.outcome(state) is None:
        turns.append((view_to_move(state).round, view_to_move(state).seat))
        state = after(state, reject())
    assert turns == [(round, seat) for round in range(1, 6) for seat in "AB"]
    assert SPLIT.outcome(state) == Outcome("no_deal", {"A": -0.5, "B": -0.5})


def test_a_reject_leaves_the_offer_standing_for_the_other_seat_alone():
    state = after(start(POOL, CHALLENGE), propose({"hats": 4}), reject())
    assert "the standing offer is your own" in objection(state, accept())
    assert SPLIT.outcome(after(state, reject(), accept())).scores == {"A": 0.6, "B": 0.8}


def test_the_latest_proposal_replaces_the_one_before():
    state = after(start(POOL, CHALLENGE), propose({"hats": 4}), propose({"books": 3}))
    assert view_to_move(state).offer == {"books": 0, "hats": 4, "balls": 2}
    assert SPLIT.outcome(after(state, accept())).scores == {"A": 0.7, "B": 0.6}


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (accept(), "nobody has proposed yet"),
        (propose({"hats": 9}), "keep.hats is 9 but the pool has 4"),
        (propose({"hats": -1}), "can't be negative"),
        (propose({"cats": 1}), "'cats' but the pool has only books, hats, balls"),
        (SplitMove("propose"), 'needs "keep"'),
        (reject("x" * 501), "501 characters but the limit is 500"),
    ],
)
def test_an_illegal_move_gets_a_reason(move, reason):
    assert reason in objection(start(POOL, CHALLENGE), move)


def test_haggle_drops_messages_and_scores_no_deal_as_zero():
    state = after(start(POOL, HAGGLE), *[reject("psst")] * 10)
    assert {entry.message for entry in state.history} == {""}
    assert SPLIT.outcome(state) == Outcome("no_deal", {"A": 0, "B": 0})


def test_items_scores_raw_points_which_may_be_negative():
    state = after(start(CHORES), propose({"lamp": 1, "rug": 1}), accept())
    assert SPLIT.outcome(state).scores == {"A": 8, "B": -2}


def test_in_items_b_decides_on_the_final_offer_and_no_deal_costs_a_point_an_item():
    state = after(start(CHORES, rounds=2), reject(), propose({"rug": 1}), propose({"lamp": 1}))
    assert "the final offer has been made" in objection(state, propose({"rug": 1}))
    assert SPLIT.outcome(after(state, accept())).scores == {"A": 6, "B": 3}
    assert SPLIT.outcome(after(state, reject())) == Outcome("no_deal", {"A": -3, "B": -3})


def test_a_share_is_of_the_positive_values_only():
    state = after(start(CHORES, scoring="share"), propose({"lamp": 1, "piano": 1}), accept())
    assert SPLIT.outcome(state).scores == {"A": 3 / 8, "B": 5 / 6}


def test_the_secret_deadline_ends_the_match_and_shows_nowhere_before():
    early, late = (SPLIT.start(OVERTIME.config, replace(POOL, last_round=last)) for last in (6, 15))
    for _ in range(12):
        assert view_to_move(early) == view_to_move(late)
        assert SPLIT.public(early) == SPLIT.public(late)
        early, late = after(early, reject()), after(late, reject())
    assert SPLIT.outcome(early).ending == "no_deal"
    assert SPLIT.outcome(late) is None


def test_a_fixed_scenario_still_draws_its_deadline():
    rules, rng = SPLIT.adopt(OVERTIME.config, POOL), Random(1)
    dealt = [SPLIT.deal_fixed(rules, POOL, rng) for _ in range(20)]
    assert all(scenario.values == POOL.values for scenario in dealt)
    assert len({scenario.last_round for scenario in dealt}) > 1


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        (replace(POOL, pool={}), "1 to 1,000 items"),
        (replace(POOL, values={"A": POOL.values["A"]}), "exactly the seats A and B"),
        (replace(POOL, pool={**POOL.pool, "cats": 1}), "'cats' must be both"),
        (scenario_of(rug=(1e12, 1)), "must lie within"),
        (scenario_of(rug=(1, -1)), "nothing has a positive value for B"),
    ],
)
def test_a_scenario_that_cant_be_played_is_refused(scenario, cause):
    with pytest.raises(ValueError, match=cause):
        SPLIT.adopt(CHALLENGE.config, scenario)


def test_a_host_can_override_any_setting_and_the_view_says_so():
    rules = CHALLENGE.configure({"rounds": 2, "total_value": "none", "items": ["figs", "dates"]})
    view = msgspec.to_builtins(view_to_move(SPLIT.start(rules, SPLIT.deal(rules, Random(0)))))
    assert (view["rounds"], list(view["pool"]), view["rules"]["total_value"]) == (2, ["figs", "dates"], None)


@pytest.mark.parametrize(("rules", "cause"), [({"round": 2}, "no rule 'round'"), ({"rounds": 0}, "rounds")])
def test_a_bad_override_is_refused(rules, cause):
    with pytest.raises(Refusal, match=cause):
        CHALLENGE.configure(rules)


@pytest.mark.parametrize(
    ("rules", "phrases"),
    [
        (CHALLENGE.config, ["1 to 10 of each", "worth 100 to each", "at most 5 rounds", "scores -0.5"]),
        (OVERTIME.config, ["3 to 15 of each", "from round 5 on, it ends with probability 0.3"]),
        (HAGGLE.config, ["at most 6 objects", "from 0 to 10", "no messages", "scores 0."]),
        (ITEMS.config, ["from -3 to 10", "A makes the final offer", "-10 (-1 for each item)"]),
        (start(CHORES, rounds=1).rules, ["lamp, rug, piano", "The host chose", "1 round.", "scores -3"]),
    ],
)
def test_the_description_follows_the_settings(rules, phrases):
    assert [phrase for phrase in phrases if phrase not in SPLIT.describe(rules)] == []
