"""What all environments share: one match after another, with or without an opponent."""

from collections.abc import Mapping
from functools import cached_property, reduce
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any, TypedDict

import msgspec

from parley_arena.entrants.loader import Given
from parley_arena.learning.generic import GenericEncoding
from parley_arena.learning.opponent import Opponent
from parley_arena.runs.settings import load_settings, rulebook_of
from parley_protocol import Encoding, RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.messages import Result
from parley_protocol.narration import inline
from parley_protocol.plugins import rule_set_name

LEARNER = "learner"
"""The one agent, when there is an opponent."""

_MOST_DEALS = 1_000
_MADE_AGAIN_IN_A_COPY = ("_rulebook", "encoding", "_opponent", "_latest")


class EnvOptions(TypedDict, total=False):
    """The keyword arguments that all environments take."""

    seat: str | None
    rules: Mapping[str, Any] | None
    scenario: str | PathLike[str] | None
    seed: int | None


class Environment:
    """An episode is a match, and the only reward is its score.

    A copy or a pickle holds only the settings, the luck and the moves so far, and plays those again.
    """

    def __init__(
        self,
        game: str | RuleSet | None,
        opponent: Given | None,
        seat: str | None = None,
        rules: Mapping[str, Any] | None = None,
        scenario: str | PathLike[str] | None = None,
        seed: int | None = None,
    ) -> None:
        path = Path(scenario) if scenario else None
        self._settings = load_settings(None, {"id": "env"}, game=game, rules=rules, scenario=path)
        self._game, self._given, self._seat = game, opponent, seat
        self._rng = Random(None if seed is None else int(seed))
        self._luck = 0
        self._moves: list[bytes] = []
        self._latest: MatchState | None = None
        self._seats: dict[str, str] = {}
        """Of each agent, in this episode. Empty before the first."""
        self._load()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _MADE_AGAIN_IN_A_COPY}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _latest=None)
        if self._game:
            # A game that is not installed may be new to this process.
            rule_set_name(self._game)
        self._load()
        if self._seats:
            moves, match = self._moves, self._start()
            for move, (seat, view) in zip(moves, match.turns(), strict=False):
                if self._opponent and self._opponent.remembers and seat != self._seats[LEARNER]:
                    self._ask_opponent(seat, view)
                self._apply(seat, self._rulebook.move_decoder.decode(move))

    @cached_property
    def encoding(self) -> Encoding:
        rulebook, scenarios = self._rulebook, self._rulebook.fixed_scenarios or [None]
        try:
            own = [found for each in scenarios if (found := rulebook.game.encoding(rulebook.config, each))]
            return reduce(lambda a, b: a.covering(b), own) if own else GenericEncoding(rulebook)
        except ValueError as error:
            raise Refusal("bad_setting", f"{self._settings.game} can't be an environment: {error}") from None

    def view(self, agent: str = LEARNER) -> Any:
        """What a bot would be given in the agent's place."""
        return self._match.game.view(self._match.state, self._seats[agent])

    def render(self) -> Any:
        history = self._match.game.public(self._match.state).history
        return "\n".join(map(inline, msgspec.to_builtins(history)))

    def close(self) -> None:
        if self._opponent:
            self._opponent.close()

    @property
    def _match(self) -> MatchState:
        if not self._latest:
            raise RuntimeError("call reset() before step()")
        return self._latest

    def _view_to_move(self, agent: str) -> Any:
        if self._match.mover != self._seats[agent]:
            raise RuntimeError("this episode is over; call reset()")
        return self.view(agent)

    def _score(self, agent: str) -> float:
        """It is 0 until the end."""
        return (self._match.scores or {}).get(self._seats[agent]) or 0.0

    def _begin_episode(self, seed: int | None) -> None:
        """Passes over any match that the opponent ends before the learner has a turn."""
        if seed is not None:
            self._rng = Random(int(seed))
        if self._latest and not self._latest.ending:
            self._tell_opponent()
        seats = self._rulebook.seats
        for _ in range(_MOST_DEALS):
            self._luck = self._rng.getrandbits(48)
            if self._opponent:
                self._seats = {LEARNER: self._rng.choice([self._seat] if self._seat else seats)}
            else:
                self._seats = {seat: seat for seat in seats}
            self._start()
            self._let_opponent_move()
            if not self._match.ending:
                return
        raise RuntimeError(f"{_MOST_DEALS:,} matches in a row ended before the learner's first turn")

    def _play(self, agent: str, move: Any) -> None:
        """Play a legal move, and the opponent's answer."""
        self._apply(self._seats[agent], move)
        self._let_opponent_move()

    def _load(self) -> None:
        self._rulebook = rulebook_of(self._settings)
        seats, game = self._rulebook.seats, self._settings.game
        if len(seats) != 2:
            raise Refusal("bad_setting", f"an environment has two seats, and {game} has {len(seats)}")
        if self._seat is not None and (self._given is None or self._seat not in seats):
            raise Refusal("bad_setting", f"seat goes with an opponent, and is {' or '.join(seats)}")
        self._opponent = (
            None if self._given is None else Opponent(self._given, self._settings, self._rulebook)
        )

    def _start(self) -> MatchState:
        rulebook, self._moves = self._rulebook, []
        self._latest = MatchState(rulebook.game, rulebook.config, rulebook.scenario(0, (), self._luck))
        return self._latest

    def _apply(self, seat: str, move: Any) -> None:
        self._match.apply(seat, move)
        self._moves.append(msgspec.json.encode(move))

    def _let_opponent_move(self) -> None:
        if self._opponent:
            for seat, view in self._match.turns():
                if seat == self._seats[LEARNER]:
                    return
                self._apply(seat, self._ask_opponent(seat, view))
            self._tell_opponent()

    def _ask_opponent(self, seat: str, view: Any) -> Any:
        assert self._opponent
        names = {each: "opponent" if each == seat else LEARNER for each in self._rulebook.seats}
        return self._opponent.move(view, f"episode.{self._luck}", len(self._moves), seat, names, self._luck)

    def _tell_opponent(self) -> None:
        """An episode that is given up is void, so that the opponent forgets it too."""
        if self._opponent:
            seats, match = self._rulebook.seats, self._match
            ending, scores = match.ending or "void", match.scores or dict.fromkeys(seats)
            (seat,) = set(seats) - {self._seats[LEARNER]}
            self._opponent.end(Result(f"episode.{self._luck}", seat, ending, scores))
