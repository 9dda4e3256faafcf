from random import Random

import msgspec
import numpy as np
import pytest

import parley_arena as arena
from parley_bots import classic
from parley_bots.strategist import strategist
from parley_bots.strategist.bargain.opponents import Settings, guess_points, imagine
from parley_bots.strategist.bargain.record import Record
from parley_games.bargain import BARGAIN, GAME, PRICE
from parley_protocol.bargain import accept, propose, reject
from parley_protocol.match import MatchState
from tests.bargain.support import after, flat, scenario_of, start, view_to_move
from tests.support.split import turn_with
from tuning.ring import play_out

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PRICES = {str(price): (price, 100 - price) for price in range(0, 101, 5)}
SCENARIOS = {
    "drawn": GAME.deal(BARGAIN.configure({"min_discount": 0.3}), Random(0)),
    "a point sheet": flat(reserve=(20, 10)),
    "one deal": scenario_of(term={"only": (1, 1)}),
    "indifference": scenario_of(term={"this": (0, 0), "that": (0, 0)}),
    "losses": scenario_of((-3, -3), (0.5, 0.5), fee={"paid": (-4, -1), "waived": (-2, -5)}),
    "nothing beats the reserve": flat(reserve=(99, 99), discount=(0.5, 1.0)),
    "huge points": scenario_of(fee={"paid": (1e12, 0), "part": (1e12 - 1, 1e-9), "waived": (-1e12, 2e-9)}),
    "a hundred issues": scenario_of(**{f"i{n}": {"a": (n, 0), "b": (0, 100 - n)} for n in range(100)}),
    "a thousand options": scenario_of(price={str(n): (n, 1000 - n) for n in range(1000)}),
}


def played(scenario, first, second, **rules):
    return play_out(MatchState(GAME, BARGAIN.configure(rules), scenario), {"A": first, "B": second}, "test")


def silent(view, turn):
    return reject()


def wild(view, turn):
    return propose({issue: turn.rng.choice(options) for issue, options in view.issues.items()})


def linear(view, turn):
    return classic.linear(view)


def price(amount):
    return propose({"price": str(amount)})


def guesses(state):
    return guess_points(Record(view_to_move(state)), Settings(), np.random.default_rng(0))


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
@pytest.mark.parametrize("rounds", [1, 3, 8])
def test_it_plays_legally_and_never_offers_or_takes_less_than_its_reserve(scenario, rounds):
    for other in silent, wild:
        for seat, bots in ("A", (strategist, other)), ("B", (other, strategist)):
            state = played(scenario, *bots, rounds=rounds).state
            view = GAME.view(state, seat)
            assert all(view.worth(deal) >= view.reserve for deal in [*view.my_offers, state.deal])


def test_an_issue_on_which_they_never_move_is_believed_to_matter():
    options = {"a": (2, 0), "b": (1, 0), "c": (0, 0)}
    state = start(scenario_of(firm=options, loose=options, spare=options))
    for loose, spare in "cc", "bc", "cb", "ac", "bb", "ab":
        state = after(state, reject(), propose({"firm": "c", "loose": loose, "spare": spare}))
    firm, loose, _ = (points.mean(axis=0) for points in guesses(state))
    assert firm[2] > 3 * loose.max()
    assert firm.argmax() == 2


def test_every_guess_runs_from_nothing_to_one():
    points = guesses(after(start(flat()), reject(), propose({"rent": "high", "pets": "no"})))
    assert sum(options.max(axis=1) for options in points) == pytest.approx(1)
    assert sum(options.min(axis=1) for options in points) == pytest.approx(0)


def test_it_fills_in_prices_that_they_never_named():
    (points,) = guesses(after(start(scenario_of(price=PRICES)), reject(), price(0), reject(), price(5)))
    assert np.corrcoef(points.mean(axis=0), range(len(PRICES)))[0, 1] < -0.95


def test_an_opponent_that_concedes_is_expected_to_go_lower_than_one_that_does_not():
    def final_threshold(step):
        state = start(scenario_of(price=PRICES), rounds=10)
        for number in range(8):
            state = after(state, price(100), price(step * number))
        opponents = imagine(Record(view_to_move(state)), np.array([19]), Settings(), np.random.default_rng(0))
        return opponents.thresholds.mean()

    assert final_threshold(5) < final_threshold(0) - 0.1


def test_it_finds_the_trade_that_both_gain_by():
    def hard(view, turn):
        return classic.thirds(view) if view.can_be_answered or view.offer_worth > 60 else reject()

    scenario = scenario_of(rent={"low": (80, 0), "high": (0, 20)}, term={"long": (20, 0), "short": (0, 80)})
    assert played(scenario, strategist, hard, rounds=6).scores == {"A": 80, "B": 80}


def test_it_waits_out_a_conceder():
    match = played(scenario_of(price=PRICES), strategist, linear, rounds=12)
    assert len(match.state.history) > 18
    assert match.scores["A"] >= 40


def test_a_discount_makes_it_take_what_it_would_otherwise_refuse():
    def answer(discount):
        state = start(scenario_of(discount=(discount, 1.0), price=PRICES), rounds=4)
        return strategist(view_to_move(after(state, price(100), price(45))), turn_with(0)).action

    assert (answer(1.0), answer(0.01)) == ("propose", "accept")


def test_a_discount_makes_it_leave_while_a_high_reserve_is_whole():
    def ending(discount):
        scenario = scenario_of((90, 0), (discount, 1.0), price=PRICES)
        history = played(scenario, strategist, lambda view, turn: price(0), rounds=10).state.history
        return len(history)

    assert ending(0.1) <= 3
    assert ending(1.0) == 20


@pytest.mark.parametrize(("offered", "action"), [(35, "accept"), (25, "walk_away")])
def test_its_last_decision_takes_whatever_beats_its_reserve(offered, action):
    state = after(start(scenario_of((0, 30), price=PRICES), rounds=1), price(100 - offered))
    assert strategist(view_to_move(state), turn_with(0)).action == action


def test_it_opens_with_its_best_deals_in_turn_whatever_they_ask_for():
    for other in silent, wild:
        view = GAME.view(played(scenario_of(price=PRICES), strategist, other, rounds=12).state, "A")
        assert [int(deal["price"]) for deal in view.my_offers[:5]] == [100, 95, 90, 100, 95]


@pytest.mark.parametrize("rounds", [3, 40])
def test_it_takes_its_best_deal_at_once_and_says_why(rounds):
    view = view_to_move(after(start(scenario_of(price=PRICES), rounds=rounds), price(0)))
    assert strategist(view, turn := turn_with(0)) == accept()
    assert turn.note.startswith("I accept 100, since")


def test_it_reads_a_bounded_part_of_a_long_match_with_its_opening_and_its_end():
    state = after(start(scenario_of(price=PRICES), rounds=10_000), *[price(100), price(0)] * 5_000)
    turns = Record(view_to_move(state)).received.turns
    assert len(turns) <= 48
    assert (turns[0], turns[-1]) == (1, 9_999)


def test_a_move_depends_on_the_view_and_the_seed_alone_and_a_plain_dict_will_do():
    view = view_to_move(after(start(flat(), rounds=3), propose({"rent": "low", "pets": "yes"})))
    first, second = turn_with(0), turn_with(0)
    assert strategist(view, first) == strategist(msgspec.to_builtins(view), second)
    assert first.note == second.note


def test_it_gets_more_from_the_house_bots_than_boulware_does():
    def total(bot):
        scenarios = [GAME.deal(BARGAIN.config, Random(seed)) for seed in range(6)]
        return sum(played(scenario, bot, linear, rounds=6).scores["A"] for scenario in scenarios)

    assert total(strategist) > total(lambda view, turn: classic.boulware(view))


def test_it_plays_the_job_offer_through_the_referee():
    match = arena.play("strategist", "linear", game="job-offer", seed=1, raise_errors=True)
    assert match.ending == "deal"
    assert match.scores["A"] > match.to_dict()["scenario"]["reserve"]["A"]


@pytest.mark.slow
def test_in_price_it_never_takes_a_loss_and_gets_more_than_boulware_from_a_patient_opponent():
    scenarios = [GAME.deal(PRICE.config, Random(seed)) for seed in range(12)]

    def boulware(view, turn):
        return classic.boulware(view)

    own, usual = (
        [played(each, bot, boulware, rounds=10).scores["A"] for each in scenarios]
        for bot in (strategist, boulware)
    )
    assert min(own) >= 0 and sum(own) > 1.5 * sum(usual) > 0
