from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from parley_bots import classic
from parley_bots.strategist import strategist
from parley_games.split import CHALLENGE, HAGGLE, ITEMS, OVERTIME, SPLIT
from parley_sdk import accept, propose, reject
from tests.support.split import RULE_SETS, after, play_out, scenario_of, start, turn_with, view_to_move

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FORTY = [f"item {number}" for number in range(40)]
OVERRIDES = {
    **{name: rule_set.config for name, rule_set in RULE_SETS.items()},
    "forty items": ITEMS.configure({"items": FORTY}),
    "forty items with a total": CHALLENGE.configure({"items": FORTY, "max_count": 2, "total_value": 200}),
    "one item": ITEMS.configure({"items": ["cake"], "max_count": 5}),
    "large counts": ITEMS.configure({"items": ["a", "b", "c"], "min_count": 900, "max_count": 1000}),
    "mostly burdens": ITEMS.configure({"min_value": -1_000_000, "max_value": 100_000}),
    "one round": HAGGLE.configure({"rounds": 1}),
    "two rounds and a final offer": CHALLENGE.configure({"rounds": 2, "final_offer": True}),
    "long": CHALLENGE.configure({"rounds": 20}),
    "certain to end early": OVERTIME.configure({"end_chance": 1, "end_from_round": 1}),
    "a deadline that never comes": OVERTIME.configure({"rounds": 3, "end_from_round": 9}),
    "a ruinous no deal": HAGGLE.configure({"no_deal": -1e9}),
}
SCENARIOS = {
    "fractions": scenario_of(tea=(0.25, 1.5, 3), jam=(2.75, -0.125, 2), bun=(1e-9, 1e9, 1000)),
    "nothing that A wants": scenario_of(rust=(-1, 2), mud=(-2, -1)),
    "nothing worth anything": scenario_of(air=(0, 0, 50), fog=(0, 0)),
    "one object": scenario_of(ring=(1, 1)),
}
PAIR = scenario_of(book=(8, 1), hat=(1, 8), ball=(1, 1))


def wild(view, turn):
    move = SPLIT.sample(view, turn.rng)
    return reject() if move.action == "accept" else move


def silent(view):
    return reject()


def drawn(rules, seed):
    return SPLIT.start(rules, SPLIT.deal(rules, Random(seed)))


def score(state, seat):
    return SPLIT.outcome(state).scores[seat]


def assert_plays_both_seats_soundly(state):
    """`play_out` checks that each move is legal. Neither opponent ever accepts."""
    for opponent in wild, silent:
        assert score(play_out(state, strategist, opponent), "A") >= state.no_deal
        assert score(play_out(state, opponent, strategist), "B") >= state.no_deal


@pytest.mark.parametrize("rules", OVERRIDES.values(), ids=OVERRIDES)
def test_it_plays_any_rules_legally_and_never_settles_below_no_deal(rules):
    assert_plays_both_seats_soundly(drawn(rules, 1))


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_it_plays_a_hosts_own_scenario(scenario):
    assert_plays_both_seats_soundly(start(scenario))


def test_it_still_bargains_at_the_end_of_the_longest_match():
    state = drawn(CHALLENGE.configure({"rounds": 200}), 2)
    while len(state.history) < 398:
        state = after(state, wild(view_to_move(state), turn_with(len(state.history))))
    assert score(play_out(state, strategist, classic.linear), "A") > 0.5


def test_its_ultimatum_leaves_them_a_little():
    state = start(PAIR, HAGGLE)
    for claim in {"book": 1, "hat": 1, "ball": 1}, *[{"hat": 1, "book": 1}] * 3:
        state = after(state, propose(PAIR.pool), propose(claim))
    move = strategist(view := view_to_move(state), turn_with(0))
    assert move.action == "propose"
    assert 0.9 <= view.score(move.keep) < 1


@pytest.mark.parametrize(("no_deal", "answer"), [(0, accept()), (0.2, reject())])
def test_its_last_decision_takes_whatever_beats_no_deal(no_deal, answer):
    state = after(start(PAIR, HAGGLE, rounds=1, no_deal=no_deal), propose({"book": 1, "hat": 1}))
    assert strategist(view_to_move(state), turn_with(0)) == answer


def test_it_takes_a_fine_offer_at_once_and_waits_on_a_poor_one():
    fine, poor = (after(start(PAIR, HAGGLE), propose(keep)) for keep in ({"book": 1}, {"hat": 1}))
    assert strategist(view_to_move(fine), turn_with(0)).action == "accept"
    assert strategist(view_to_move(poor), turn_with(0)).action == "propose"


def test_it_opens_as_b_with_a_claim_that_it_would_be_glad_to_get():
    for seed in range(20):
        state = drawn(HAGGLE.config, seed)
        view = view_to_move(after(state, propose(state.scenario.pool)))
        assert view.score(strategist(view, turn_with(0)).keep) >= 0.6


def test_a_secret_deadline_makes_it_settle_for_less():
    def answer(**rules):
        opening = start(scenario_of(cake=(1, 1, 10)), CHALLENGE, rounds=15, **rules)
        return strategist(view_to_move(after(opening, propose({"cake": 7}))), turn_with(0)).action

    assert answer() == "propose"
    assert answer(end_chance=0.7, end_from_round=1) == "accept"


def test_it_makes_no_deal_where_none_beats_walking_away():
    state = play_out(start(PAIR, HAGGLE, no_deal=2), strategist, classic.random)
    assert {entry.action for entry in state.history if entry.seat == "A"} == {"reject"}


def test_its_note_says_what_it_believes_and_why_it_moved():
    state = after(start(PAIR, HAGGLE), *[propose(PAIR.pool), propose({"hat": 1, "book": 1})] * 2)
    state = after(state, propose(PAIR.pool), propose({"hat": 1}))
    strategist(view_to_move(state), turn := turn_with(0))
    assert "their values are about: hat" in turn.note
    assert "I accept 0.90, since going on is worth" in turn.note or "against 0.90 for accepting" in turn.note


def test_a_move_depends_on_the_view_and_the_seed_alone():
    views = [view_to_move(after(drawn(CHALLENGE.config, seed), propose({"hats": 1}))) for seed in range(8)]

    def move(view):
        return strategist(view, turn := turn_with(0)), turn.note

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(move, views[::-1]))[::-1] == list(map(move, views))


@pytest.mark.parametrize("rule_set", RULE_SETS.values(), ids=RULE_SETS)
def test_it_gets_more_from_a_conceding_bot_than_thirds_does(rule_set):
    def total(bot):
        states = [drawn(rule_set.config, seed) for seed in range(8)]
        as_a = sum(score(play_out(state, bot, classic.linear), "A") for state in states)
        return as_a + sum(score(play_out(state, classic.linear, bot), "B") for state in states)

    assert total(strategist) > total(classic.thirds)
