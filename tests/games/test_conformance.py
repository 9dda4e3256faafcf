import random
from itertools import count

import pytest
from msgspec import Struct
from msgspec.structs import replace

from parley_games.conformance import check_game
from parley_games.split import CHALLENGE, OVERTIME
from parley_games.split.game import Split
from parley_protocol import PARTY, Game, IllegalMove, Outcome, Proposal, Public, Stakes
from parley_protocol.plugins import Plugins

BIDDERS = ("north", "south")


class Sight(Struct):
    budgets: dict[str, int]
    bids: list[dict[str, int]]


class Auction(Game):
    """Two rounds of sealed bids, before a clerk who may see every budget."""

    name = "auction"
    config_type, scenario_type, view_type, move_type = dict, dict[str, int], Sight, int

    def seats(self, config):
        return {**dict.fromkeys(BIDDERS, PARTY), "clerk": "clerk"}

    def entitled(self, config, viewer, owner):
        return viewer in (owner, "clerk")

    def deal(self, config, rng):
        return {seat: rng.randint(1, 99) for seat in BIDDERS}

    def redraw(self, config, scenario, seat, rng):
        return {**scenario, seat: rng.randint(1, 99)} if seat in scenario else scenario

    def start(self, config, scenario):
        return Sight(scenario, [])

    def to_move(self, state):
        return BIDDERS

    def view(self, state, seat):
        return replace(state, budgets=state.budgets if seat == "clerk" else {seat: state.budgets[seat]})

    def public(self, state):
        return Public(None, state.bids)

    def check(self, view, move):
        if move > max(view.budgets.values()):
            raise IllegalMove("over budget")

    def step(self, state, moves):
        return Sight(state.budgets, [*state.bids, dict(moves)])

    def outcome(self, state):
        return Outcome("deal", {**state.bids[-1], "clerk": 0}) if len(state.bids) == 2 else None

    def forfeit_score(self, state, seat):
        return 0

    def default(self, view):
        return 0

    def sample(self, view, rng):
        return rng.randint(0, max(view.budgets.values()))


def problems(base, config, **overrides):
    game = type("Variant", (base,), overrides)()
    return [problem for problem in check_game(game, config, matches=20).values() if problem]


@pytest.mark.parametrize("name", ["challenge", "overtime", "haggle", "items", "council"])
def test_every_built_in_game_passes(name):
    rule_set = Plugins().games.load(name)
    assert list(check_game(rule_set.game, rule_set.config, matches=20).values()) == [None] * 7


def test_sealed_phases_and_an_entitled_seat_pass():
    assert problems(Auction, {}) == []


def test_the_same_view_is_a_leak_if_the_seat_is_not_entitled():
    (problem,) = problems(Auction, {}, entitled=Game.entitled)
    assert "redrawing the secrets of north changes the view of clerk at $.budgets.north" in problem


def test_a_leak_of_one_bit_late_in_the_match_is_found():
    def view(self, state, seat):
        honest = Split.view(self, state, seat)
        hint = honest.round == 5 and seat == "A" and state.scenario.values["B"]["hats"] % 2
        return replace(honest, no_deal=-1.0) if hint else honest

    (problem,) = problems(Split, CHALLENGE.config, view=view)
    assert problem.startswith("in phase 9, redrawing the secrets of B changes the view of A at $.no_deal")


def test_a_leak_through_the_order_of_keys_is_found():
    def view(self, state, seat):
        order = sorted(state.scenario.pool, key=state.scenario.values["A"].get)
        return replace(
            Split.view(self, state, seat), pool={item: state.scenario.pool[item] for item in order}
        )

    assert "the view of B at the order of keys" in problems(Split, CHALLENGE.config, view=view)[0]


def test_a_leak_to_spectators_is_found():
    (problem,) = problems(Auction, {}, public=lambda self, state: Public(sum(state.budgets.values()), []))
    assert "changes the public view at $.setup" in problem


def test_a_leak_of_the_secret_deadline_is_found():
    def view(self, state, seat):
        return replace(Split.view(self, state, seat), rounds=state.scenario.last_round)

    assert "at $.rounds" in problems(Split, OVERTIME.config, view=view)[0]


def test_a_redraw_that_changes_nothing_cant_hide_a_leak():
    lazy = {"redraw": lambda self, config, scenario, seat, rng: scenario}
    assert "redraw never changed the scenario" in problems(Auction, {}, **lazy)[0]
    assert problems(Auction, {}, **lazy, entitled=lambda *_: True) == []


def append_in_place(self, state, moves):
    state.bids.append(dict(moves))
    return state


CALLS = count()


@pytest.mark.parametrize(
    ("overrides", "problem"),
    [
        ({"outcome": lambda *_: None, "step": lambda self, state, moves: state}, "still going after 2,000"),
        ({"public": lambda *_: {"bids": []}}, "public gave a dict; return Public(setup, history)"),
        ({"outcome": lambda *_: {"north": 1}}, "return Outcome(ending, scores), or None"),
        ({"public": lambda *_: Public(object(), [])}, "the public view can't be sent as JSON"),
        ({"to_move": lambda *_: ()}, "to_move gave ()"),
        ({"outcome": lambda *_: Outcome("deal", {"north": 1})}, "the score of south is None"),
        ({"forfeit_score": lambda *_: float("nan")}, "the forfeit score of north is nan"),
        ({"sample": lambda self, view, rng: rng.choice([])}, f"empty sequence (in <lambda>, {__file__}:"),
        ({"default": lambda *_: 100}, "default gave north the move 100, which check refuses: over budget"),
        ({"sample": lambda *_: 100}, "sample gave north the move 100"),
        ({"move_type": str}, "can't be read back as move_type"),
        ({"deal": lambda *_: {seat: next(CALLS) for seat in BIDDERS}}, "dealing again with the same rng"),
        ({"step": append_in_place}, "was later changed in place"),
        ({"public": lambda *_: Public(random.random(), [])}, "the public view of phase 1"),
        ({"debrief_stakes": lambda *_: Stakes(frontier=[], best_joint=-1e9)}, "a match's scores add up to"),
        (
            {
                "debrief_stakes": lambda *_: Stakes(frontier=[], best_joint=1e9),
                "debrief_proposals": lambda *_: [Proposal("north", {}, {"price": "9"})],
            },
            "'9' for 'price', which debrief_stakes does not list",
        ),
    ],
)
def test_each_broken_promise_is_named(overrides, problem):
    assert problem in problems(Auction, {}, **overrides)[0]


def test_a_result_that_replay_does_not_repeat_is_found():
    def outcome(self, state):
        honest = Auction.outcome(self, state)
        return honest and Outcome("deal", dict.fromkeys(honest.scores, next(CALLS)))

    assert problems(Auction, {}, outcome=outcome)[0].startswith(
        "replay changes the outcome at $.scores.north"
    )


def test_seats_without_roles_are_reported():
    (problem,) = problems(Auction, {}, seats=lambda self, config: [*BIDDERS, "clerk"])
    assert "return a dict of each seat's role" in problem


@pytest.mark.parametrize("returned", [False, "too low", IllegalMove("too low")])
def test_a_check_that_returns_its_objection_is_reported(returned):
    found = problems(Auction, {}, check=lambda self, view, move: returned if move == 0 else None)
    assert "which refuses nothing; raise IllegalMove" in found[0]
