"""One match of random moves, recorded so that the checks can go over it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import isfinite
from random import Random
from typing import Any

import msgspec

from parley_protocol import IllegalMove, Outcome, Public, Seat
from parley_protocol.game import AnyGame
from parley_protocol.match import MatchState

MOST_PHASES = 2_000
_PUBLIC = "the public view"
_DEFAULT_CHANCES = (0, 0, 0.3, 0.8, 1)

encode = msgspec.json.encode


class BrokenPromise(Exception):
    """The message is for the game's author."""


@dataclass(frozen=True)
class Phase:
    state: Any
    shown: dict[str, bytes]
    """All that anyone could see of the state, encoded before any later step could change it."""
    moves: dict[Seat, Any]


class Playthrough:
    def __init__(self, game: AnyGame, config: Any, seed: str) -> None:
        self.game, self.config, self.seed = game, config, seed
        if not isinstance(roles := game.seats(config), Mapping):
            raise BrokenPromise(f"seats gave {roles!r}; return a dict of each seat's role, such as PARTY")
        self.seats = tuple(roles)
        self.scenario = game.deal(config, self.rng("deal"))
        self.stored_scenario = _sendable(self.scenario, "the scenario")
        self.phases: list[Phase] = []
        self.outcome = self._play()

    def rng(self, purpose: str) -> Random:
        return Random(f"{self.seed} {purpose}")

    def show(self, state: Any) -> dict[str, bytes]:
        views = {view_of(seat): self.game.view(state, seat) for seat in self.seats}
        public = self.game.public(state)
        if not isinstance(public, Public):
            raise BrokenPromise(f"public gave a {type(public).__name__}; return Public(setup, history)")
        return {what: _sendable(value, what) for what, value in {**views, _PUBLIC: public}.items()}

    def turns(self) -> Iterator[tuple[int, Seat, Any, Any]]:
        """The phase's number, the seat, its view and its move."""
        for number, phase in enumerate(self.phases, 1):
            for seat, move in phase.moves.items():
                yield number, seat, self.game.view(phase.state, seat), move

    def objection(self, view: Any, move: Any) -> str | None:
        check: Callable[[Any, Any], object] = self.game.check
        try:
            returned = check(view, move)
        except IllegalMove as error:
            return str(error) or "no reason given"
        if returned is False or isinstance(returned, str | IllegalMove):
            raise BrokenPromise(f"check returned {returned!r}, which refuses nothing; raise IllegalMove")
        return None

    def _play(self) -> Outcome:
        game, rng = self.game, self.rng("moves")
        # Random moves tend to agree early, so some matches lean on the default to reach the later rounds.
        default_chance = rng.choice(_DEFAULT_CHANCES)
        most_phases = max(MOST_PHASES, len(self.seats) * (game.most_turns(self.config) or 0))
        match = _CheckedMatch(game, self.config, self.scenario)
        for seat, view in match.turns():
            if not match.sealed:
                if len(self.phases) == most_phases:
                    raise BrokenPromise(f"a match was still going after {most_phases:,} phases")
                self.phases.append(Phase(match.state, self.show(match.state), {}))
            move = game.default(view) if rng.random() < default_chance else game.sample(view, rng)
            _require_score(game.forfeit_score(match.state, seat), f"the forfeit score of {seat}")
            self.phases[-1].moves[seat] = move
            match.apply(seat, move)
        self.final_state = match.state
        outcome = game.outcome(match.state)
        assert outcome
        return outcome


class _CheckedMatch(MatchState):
    """Says what is wrong with an outcome or a phase before the fold trips over it."""

    def _enter(self, state: Any) -> None:
        outcome, seats = self.game.outcome(state), tuple(self.game.seats(self._config))
        if outcome is None:
            movers = self.game.to_move(state)
            if not movers or len(set(movers)) < len(movers) or not set(movers) <= set(seats):
                raise BrokenPromise(
                    f"to_move gave {movers!r}; it must name one or more of {seats}, once each"
                )
        elif not isinstance(outcome, Outcome):
            raise BrokenPromise(f"outcome gave {outcome!r}; return Outcome(ending, scores), or None")
        else:
            for seat in seats:
                _require_score(outcome.scores.get(seat), f"the score of {seat}")
            if outcome.ending not in ("deal", "no_deal"):
                raise BrokenPromise(f"a match ends in 'deal' or 'no_deal', not {outcome.ending!r}")
        super()._enter(state)


def _require_score(score: object, what: str) -> None:
    if not (isinstance(score, int | float) and isfinite(score)):
        raise BrokenPromise(f"{what} is {score!r}, not a finite number")


def _sendable(value: Any, what: str) -> bytes:
    try:
        return encode(value)
    except TypeError as error:
        raise BrokenPromise(f"{what} can't be sent as JSON: {error}") from None


def view_of(seat: Seat | None) -> str:
    """The key in `Phase.shown` for a seat, or for spectators."""
    return _PUBLIC if seat is None else f"the view of {seat}"


def first_difference(one: bytes, other: bytes) -> str:
    """Where two JSON documents part, such as `$.history[2].price (3, then 5)`."""
    differences = _differences(msgspec.json.decode(one), msgspec.json.decode(other), "$")
    return next(differences, "the order of keys, or the form of a number")


def _differences(one: Any, other: Any, path: str) -> Iterator[str]:
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        for key in one:
            yield from _differences(one[key], other[key], f"{path}.{key}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _differences(pair[0], pair[1], f"{path}[{index}]")
    elif one != other:
        yield f"{path} ({encode(one).decode()[:60]}, then {encode(other).decode()[:60]})"
