"""One match, as a fold over its log. Live play, recovery and verification all go through here."""

from collections.abc import Callable
from typing import Any

from parley_protocol import Seat, limits
from parley_protocol.records import Ending, Scores
from parley_server.referee.charter import Rulebook
from parley_server.referee.log import Deal, MatchLog, Play, Stop


class Match:
    def __init__(self, rulebook: Rulebook, number: int, deal: Deal, scenario: Any = None) -> None:
        self.number = number
        self.deal = deal
        self.scenario = rulebook.scenario_decoder.decode(deal.scenario) if scenario is None else scenario
        self.seats = dict(zip(rulebook.seats, deal.lineup, strict=True))
        self.plays: list[Play] = []
        self.stopped: Stop | None = None
        self.ending: Ending | None = None
        self.scores: Scores | None = None
        self.forfeited: tuple[Seat, ...] = ()
        self.phase: tuple[Seat, ...] = ()
        """The seats that move in this phase."""
        self.sealed: dict[Seat, Any] = {}
        """Moves of this phase, kept from everyone until the last one is in."""
        self._rulebook = rulebook
        self._game = rulebook.game
        self._lost_in_a_row: dict[Seat, int] = {}
        self._enter(self._game.start(rulebook.config, self.scenario))

    @classmethod
    def replay(cls, rulebook: Rulebook, log: MatchLog, mute: Callable[[str], bool] | None = None) -> "Match":
        match = cls(rulebook, log.number, log.deal)
        for play in log.plays:
            match.replay_move(play, mute is not None and mute(match.seats[play.seat]))
        if log.stop:
            match.stop(log.stop)
        return match

    @property
    def log(self) -> MatchLog:
        return MatchLog(self.number, self.deal, self.plays, self.stopped, self.ending, self.scores)

    def owed(self) -> list[tuple[Seat, int]]:
        """Each seat that owes a move, with the number of its turn."""
        first = len(self.plays) - len(self.sealed)
        return [(seat, turn) for turn, seat in enumerate(self.phase, first) if seat not in self.sealed]

    def replay_move(self, play: Play, mute: bool = False) -> None:
        move = self._rulebook.move_decoder.decode(play.move)
        self.play(play, self._game.mute(move) if mute else move)

    def play(self, play: Play, move: Any) -> None:
        """Apply a legal move. If the game raises, nothing has changed."""
        seat = play.seat
        lost = self._lost_in_a_row.get(seat, 0) + 1 if play.fault else 0
        moves = {**self.sealed, seat: self._game.mute(move) if play.muted else move}
        if len(moves) < len(self.phase):
            self.sealed = moves
        else:
            # Seat order, so that the game can't tell who answered first.
            ordered = moves if len(moves) == 1 else {mover: moves[mover] for mover in self.phase}
            self._enter(self._game.step(self.state, ordered))
        self.plays.append(play)
        self._lost_in_a_row[seat] = lost
        if lost == limits.LOST_TURNS_TO_FORFEIT:
            self._forfeit((seat,))

    def stop(self, stop: Stop) -> None:
        self.stopped = stop
        if stop.ending == "forfeit":
            self._forfeit(stop.seats)
        else:
            self.ending, self.scores, self.phase = "void", dict.fromkeys(self.seats), ()

    def _enter(self, state: Any) -> None:
        outcome = self._game.outcome(state)
        if outcome is None:
            self.phase = self._game.to_move(state)
        else:
            scores: Scores = {seat: _finite(outcome.scores[seat]) for seat in self.seats}
            self.ending, self.scores, self.phase = outcome.ending, scores, ()
        self.state = state
        self.sealed = {}

    def _forfeit(self, seats: tuple[Seat, ...]) -> None:
        self.ending, self.forfeited, self.phase = "forfeit", seats, ()
        self.scores = {
            seat: self._game.forfeit_score(self.state, seat) if seat in seats else None for seat in self.seats
        }


def _finite(score: float) -> float:
    if not abs(score) < 1e18:
        raise ValueError(f"a score must be a finite number, not {score}")
    return float(score)
