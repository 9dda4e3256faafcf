from random import Random

import pytest
from msgspec.structs import replace

from parley_bots.classic import boulware, conceder, hardliner, linear, random, thirds, tit_for_tat
from parley_games.split import CHALLENGE, ITEMS, OVERTIME, SPLIT
from parley_protocol.split import propose, reject
from parley_sdk import Refusal
from tests.support.split import RULE_SETS, after, play_out, scenario_of, start, turn_with, view_to_move

BOTS = [thirds, random, linear, hardliner, boulware, conceder, tit_for_tat]
COINS = scenario_of(coins=(1, 1, 80))
RULES = {
    **{name: rule_set.config for name, rule_set in RULE_SETS.items()},
    "40 items": ITEMS.configure({"items": [f"item {n}" for n in range(40)]}),
    "one round": ITEMS.configure({"rounds": 1}),
    "secret deadline and final offer": ITEMS.configure({"end_chance": 0.5, "end_from_round": 1}),
}
FIXED = [
    scenario_of(wasps=(-2, 0), mould=(-1, -4)),
    scenario_of(pin=(0.1, 1e9), peg=(-0.25, 1e-9, 1_000)),
]


def coins(count):
    return propose({"coins": count})


def claims(state, seat="A"):
    return [claim["coins"] for claim in SPLIT.view(state, seat).my_claims]


def stonewall(view):
    return reject()


@pytest.mark.parametrize("bot", BOTS)
def test_every_bot_plays_everything_legally_and_says_something(bot):
    rng = Random(0)
    openings = [SPLIT.start(rules, SPLIT.deal(rules, rng)) for rules in RULES.values() for _ in range(2)]

    def erratic(view):
        return SPLIT.sample(replace(view, offer=None), rng)

    for seed, opening in enumerate([*openings, *map(start, FIXED)]):
        for other in (*BOTS, stonewall, erratic):
            for seat, lineup in (("A", (bot, other)), ("B", (other, bot))):
                history = play_out(opening, *lineup, seed).history
                assert all(
                    bool(entry.message) == opening.rules.messages for entry in history if entry.seat == seat
                )


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        (linear, [80, 70, 60, 50, 40]),
        (boulware, [80, 80, 78, 68, 40]),
        (conceder, [80, 52, 47, 43, 40]),
        (hardliner, [80, 80, 80, 80, 80]),
        (tit_for_tat, [80, 76, 72, 68, 64]),
    ],
)
def test_how_each_bot_concedes_to_a_wall(bot, expected):
    assert claims(play_out(start(COINS, CHALLENGE), bot, stonewall)) == expected


def test_tit_for_tat_returns_a_concession():
    state = after(start(COINS, CHALLENGE), coins(80), coins(75), coins(76), coins(60))
    assert tit_for_tat(view_to_move(state)).keep == {"coins": 72 - 15}


def test_a_conceding_bot_gives_up_first_what_the_other_keeps_asking_for():
    scenario = scenario_of(figs=(1, 1, 8), dates=(1, 1, 8))
    for favourite, other in (("figs", "dates"), ("dates", "figs")):
        state = after(start(scenario, CHALLENGE), propose(scenario.pool), propose({favourite: 8}))
        assert linear(view_to_move(state)).keep == {favourite: 6, other: 8}


def test_linear_accepts_what_it_would_have_asked_for():
    replies = [after(start(COINS, CHALLENGE), coins(80), coins(kept)) for kept in (10, 11)]
    assert [linear(view_to_move(state)).action for state in replies] == ["accept", "propose"]


@pytest.mark.parametrize("bot", [linear, boulware, conceder, tit_for_tat])
def test_on_the_last_decision_a_conceding_bot_takes_whatever_beats_no_deal(bot):
    opening = start(scenario_of(bed=(5, 5), mug=(1, -1), piano=(-9, -9)), rounds=1)
    offers = [after(opening, propose({"bed": 1, "piano": pianos})) for pianos in (1, 0)]
    assert [bot(view_to_move(state)).action for state in offers] == ["accept", "reject"]


def test_under_a_secret_deadline_linear_is_done_conceding_by_the_first_round_at_risk():
    state = play_out(start(replace(COINS, last_round=6), OVERTIME), linear, stonewall)
    assert claims(state) == [80, 70, 60, 50, 40, 40]


def test_hardliner_takes_everything_or_nothing():
    offers = [after(start(COINS, rounds=1), coins(kept)) for kept in (0, 1)]
    assert [hardliner(view_to_move(state)).action for state in offers] == ["accept", "reject"]


def test_random_opens_with_a_random_claim_worth_over_two_thirds_in_either_seat():
    opening = start(scenario_of(bed=(1, 1, 3), desk=(1, 1, 6), piano=(-3, -3)))
    for view in map(view_to_move, (opening, after(opening, propose({"bed": 1})))):
        keeps = [random(view, turn_with(seed)).keep for seed in range(200)]
        assert {view.worth(keep) for keep in keeps} == {7, 8, 9}
        assert random(view, turn_with(0)).keep == keeps[0]


def test_random_then_accepts_one_time_in_five_or_repeats_its_claim():
    view = view_to_move(after(start(COINS), coins(61), coins(80)))
    moves = [random(view, turn_with(seed)) for seed in range(1_000)]
    assert 160 < sum(move.action == "accept" for move in moves) < 240
    assert {move.keep["coins"] for move in moves if move.action != "accept"} == {61}


def test_random_accepts_anything_on_its_last_turn_in_either_seat():
    as_a = after(start(COINS, rounds=2), coins(61), coins(80))
    for view in map(view_to_move, (as_a, after(as_a, coins(80)))):
        assert {random(view, turn_with(seed)).action for seed in range(30)} == {"accept"}


def test_random_says_so_when_a_game_is_not_installed():
    with pytest.raises(Refusal, match="install the game's plugin"):
        random({}, turn_with(0, game="chess"))
