"""A match, as a fold over its moves. Everything that plays or replays one goes through here."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import islice
from typing import Any, Self

from parley_protocol.game import AnyGame, Seat
from parley_protocol.records import Ending, Scores

_MOST_DEFAULT_MOVES = 100_000


class MatchState:
    def __init__(self, game: AnyGame, config: Any, scenario: Any) -> None:
        self.game = game
        self.scenario = scenario
        self.ending: Ending | None = None
        self.scores: Scores | None = None
        self.phase: tuple[Seat, ...] = ()
        """The seats that move in this phase."""
        self.sealed: dict[Seat, Any] = {}
        """Moves of this phase, kept from everyone until the last one is in."""
        self._config = config
        self._enter(game.start(config, scenario))

    @property
    def mover(self) -> Seat | None:
        """The first seat that owes a move, or None once the match is over."""
        return next((seat for seat in self.phase if seat not in self.sealed), None)

    def turns(self) -> Iterator[tuple[Seat, Any]]:
        """Each seat that must move, with its view. Apply its move before asking for the next."""
        while (seat := self.mover) is not None:
            yield seat, self.game.view(self.state, seat)

    def play_out(self, choose: Callable[[Any, Seat], Any]) -> Self:
        """Play to the end with the moves that `choose` makes from a view. An illegal one raises."""
        for seat, view in self.turns():
            move = choose(view, seat)
            self.game.check(view, move)
            self.apply(seat, move)
        return self

    def scores_at_deadline(self) -> Scores:
        """If every seat made only its default move from now on. This match stays as it is."""
        rest = copy(self)
        for seat, view in islice(rest.turns(), _MOST_DEFAULT_MOVES):
            rest.apply(seat, self.game.default(view))
        if rest.ending != "no_deal" or rest.scores is None:
            raise ValueError("default moves must end a match with no deal")
        return rest.scores

    def apply(self, seat: Seat, move: Any) -> None:
        """Play a legal move. If the game raises, nothing has changed."""
        if len(self.phase) == 1:
            self._enter(self.game.step(self.state, {seat: move}))
            return
        moves = self.sealed | {seat: move}
        if len(moves) == len(self.phase):
            # In seat order, so that the game can't tell who answered first.
            self._enter(self.game.step(self.state, {seat: moves[seat] for seat in self.phase}))
            moves = {}
        self.sealed = moves

    def _enter(self, state: Any) -> None:
        outcome = self.game.outcome(state)
        if outcome is None:
            phase = self.game.to_move(state)
            if not phase:
                raise ValueError("the match has no outcome, so to_move must name a seat")
            self.phase = phase
        else:
            scores: Scores = {seat: finite(outcome.scores[seat]) for seat in self.game.seats(self._config)}
            self.ending, self.scores, self.phase = outcome.ending, scores, ()
        self.state = state


def finite(score: float) -> float:
    if not abs(score) < 1e18:
        raise ValueError(f"a score must be a finite number, not {score}")
    return float(score)
