from random import Random

import pytest
from msgspec.structs import replace

import parley_arena as arena
from parley_bots.classic import boulware, conceder, hardliner, linear, thirds, tit_for_tat
from parley_bots.deals import best_first, mildest_deal
from parley_bots.micro import Micro
from parley_bots.opponent import FrequencyModel
from parley_games.bargain import BARGAIN, GAME
from parley_protocol.bargain import propose, reject, worth
from parley_protocol.match import MatchState
from parley_sdk import BargainView, SplitView, Turn
from tests.bargain.support import after, every_deal, flat, scenario_of, start, view_to_move

BOTS = [thirds, linear, hardliner, boulware, conceder, tit_for_tat]
PRICES = {str(price): (price, 100 - price) for price in range(101)}


def played(scenario, first, second, **rules):
    match = MatchState(GAME, BARGAIN.configure(rules), scenario)
    return match.play_out(lambda view, seat: (first if seat == "A" else second)(view))


def model_of(view):
    model = FrequencyModel(view.issues)
    model.update(view)
    return model


def asking(price):
    return lambda view: propose({"price": str(price)})


@pytest.mark.parametrize("bot", BOTS)
def test_no_house_bot_offers_or_takes_less_than_its_reserve(bot):
    rules = BARGAIN.configure({"max_reserve": 1, "min_discount": 0.3})
    scenarios = [GAME.deal(rules, Random(seed)) for seed in range(6)]
    scenarios.append(
        scenario_of(reserve=(-1, 9), discount=(0.5, 0.5), fee={"paid": (-4, 2), "waived": (-2, 1)})
    )
    for scenario in scenarios:
        for other in BOTS:
            for seat, lineup in (("A", (bot, other)), ("B", (other, bot))):
                state = played(scenario, *lineup, rounds=5).state
                view = GAME.view(state, seat)
                assert all(view.worth(deal) >= view.reserve for deal in [*view.my_offers, state.deal])


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        (linear, [100, 90, 80, 70, 60]),
        (boulware, [100, 100, 98, 88, 60]),
        (conceder, [100, 72, 67, 63, 60]),
        (hardliner, [100] * 5),
        (thirds, [74] * 5),
        (tit_for_tat, [100, 96, 92, 88, 84]),
    ],
)
def test_how_each_bot_concedes_towards_its_reserve(bot, expected):
    match = played(scenario_of(reserve=(20, 0), price=PRICES), bot, asking(0), rounds=5)
    assert [int(deal["price"]) for deal in GAME.view(match.state, "A").my_offers] == expected


def test_a_conceding_bot_gives_what_the_other_keeps_asking_for():
    scenario = scenario_of(x={"mine": (5, 0), "yours": (0, 5)}, y={"mine": (5, 0), "yours": (0, 5)})
    for theirs in ({"x": "yours", "y": "mine"}, {"x": "mine", "y": "yours"}):
        state = after(start(scenario, rounds=2), reject(), propose(theirs))
        assert mildest_deal(view_to_move(state), 5, model_of(view_to_move(state)).points) == theirs


def test_on_the_last_decision_a_conceding_bot_takes_whatever_reaches_its_reserve():
    opening = start(scenario_of(reserve=(0, 20), price=PRICES), rounds=1)
    replies = [linear(view_to_move(after(opening, propose({"price": price})))) for price in ("80", "81")]
    assert [reply.action for reply in replies] == ["accept", "walk_away"]


@pytest.mark.parametrize("game", ["bargain", "job-offer"])
def test_the_house_bots_play_it_by_name_without_a_fault(game):
    names = ["linear", "thirds", "tit-for-tat", "random"]
    results = arena.tournament(names, game=game, rules={"rounds": 4}, matches_per_pair=2, seed=1)
    assert [row["faults"] for row in results.to_dict()["standings"]] == [0] * 4


def test_a_bot_of_two_games_gets_the_typed_view_of_each():
    seen = set()

    def both(view: SplitView | BargainView):
        seen.add(type(view))
        return linear(view)

    for game in ("haggle", "bargain"):
        arena.play(both, "linear", game=game)
    assert seen == {SplitView, BargainView}


def test_a_bot_with_a_plain_view_can_hand_its_turn_to_a_house_bot():
    matches = [
        arena.tournament({"mine": bot, "theirs": "boulware"}, game="job-offer", seed=1).matches[0]
        for bot in ("linear", lambda view: linear(view))
    ]
    assert matches[0].to_dict()["history"] == matches[1].to_dict()["history"]


def test_best_first_gives_every_deal_once_in_falling_order():
    scenario = GAME.deal(BARGAIN.configure({"max_issues": 4}), Random(3))
    deals = list(best_first(scenario.points["A"]))
    worths = [worth(scenario.points["A"], deal) for deal in deals]
    assert worths == sorted(worths, reverse=True)
    assert sorted(map(str, deals)) == sorted(map(str, every_deal(scenario.issues)))


def test_the_frequency_model_weighs_most_the_issue_that_never_changes():
    state, model = start(flat()), FrequencyModel(flat().issues)
    for rent in ("high", "high", "mid", "low"):
        state = after(state, propose({"rent": "low", "pets": "yes"}), propose({"rent": rent, "pets": "no"}))
        model.update(view_to_move(state))
    assert model.points == {
        "rent": {"low": 2 / 8, "mid": 2 / 8, "high": 3 / 8},
        "pets": {"yes": 1 / 8, "no": 5 / 8},
    }
    assert model.worth({"rent": "high", "pets": "no"}) == 1


def test_micro_makes_a_new_offer_only_for_a_new_one_and_accepts_what_it_would_offer():
    prices = iter([0, 0, 0, 1, 2, 96])
    bot, turn = Micro(), Turn("t.0", 0, "bargain", "A", 0, seed=b"1")
    match = played(
        scenario_of(price=PRICES), lambda view: bot.move(view, turn), lambda view: asking(next(prices))(view)
    )
    offers = [int(deal["price"]) for deal in GAME.view(match.state, "A").my_offers]
    assert (offers[:2], offers[4:]) == ([100, 99], [98, 97])
    assert set(offers[2:4]) <= {100, 99}
    assert match.scores == {"A": 96, "B": 4}


def test_micro_stops_at_its_reserve():
    bot, turn = Micro(), Turn("t.0", 0, "bargain", "A", 0, seed=b"1")
    scenario = scenario_of(reserve=(98, 0), price=PRICES)
    match = played(scenario, lambda view: bot.move(view, turn), lambda view: asking(view.round)(view))
    assert {deal["price"] for deal in GAME.view(match.state, "A").my_offers} == {"100", "99", "98"}
    assert match.ending == "no_deal"


class Unread:
    """A move that fails the test if anything looks at it."""


@pytest.mark.parametrize("reader", [*BOTS, GAME.encoding(BARGAIN.config, flat()).observe])
def test_a_turn_reads_nothing_from_the_middle_of_a_long_match(reader):
    view = view_to_move(
        after(start(flat(), rounds=100), *[reject()] * 98, propose({"rent": "low", "pets": "yes"}), reject())
    )
    ends = replace(view, history=(*view.history[:40], *[Unread()] * 20, *view.history[60:]))
    assert reader(ends) == reader(view)
