"""One match, as a fold over its log. Live play, recovery and verification all go through here."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from parley_protocol import Seat, limits
from parley_protocol.names import match_id
from parley_protocol.records import Ending, Scores
from parley_server.referee.charter import Rulebook
from parley_server.referee.log import Deal, MatchLog, Play, Stop


class Match:
    def __init__(self, rulebook: Rulebook, number: int, deal: Deal, scenario: Any = None) -> None:
        self.number = number
        self.id = match_id(rulebook.tournament, number)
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
        moves = {play.seat: self._game.mute(move) if play.muted else move}
        forfeit = (
            self._forfeit_scores((play.seat,)) if play.fault and self._is_one_fault_short(play.seat) else None
        )
        if len(self.phase) == 1:
            self._enter(self._game.step(self.state, moves))
        else:
            self._seal(self.sealed | moves)
        self.plays.append(play)
        if forfeit:
            self._cut_short("forfeit", forfeit)

    def stop(self, stop: Stop) -> None:
        self._cut_short(stop.ending, self._forfeit_scores(stop.seats))
        self.stopped = stop

    def _enter(self, state: Any) -> None:
        outcome = self._game.outcome(state)
        if outcome is None:
            phase = self._game.to_move(state)
            if not phase:
                raise ValueError("the match has no outcome, so to_move must name a seat")
            self.phase = phase
        else:
            scores: Scores = {seat: _finite(outcome.scores[seat]) for seat in self.seats}
            self.ending, self.scores, self.phase = outcome.ending, scores, ()
        self.state = state

    def _seal(self, moves: dict[Seat, Any]) -> None:
        if len(moves) == len(self.phase):
            # In seat order, so that the game can't tell who answered first.
            self._enter(self._game.step(self.state, {seat: moves[seat] for seat in self.phase}))
            moves = {}
        self.sealed = moves

    def _is_one_fault_short(self, seat: Seat) -> bool:
        latest = (play.fault for play in reversed(self.plays) if play.seat == seat)
        return len(list(takewhile(bool, latest))) == limits.LOST_TURNS_TO_FORFEIT - 1

    def _forfeit_scores(self, seats: tuple[Seat, ...]) -> dict[Seat, float]:
        return {seat: _finite(self._game.forfeit_score(self.state, seat)) for seat in seats}

    def _cut_short(self, ending: Ending, forfeit_scores: dict[Seat, float]) -> None:
        self.ending, self.forfeited, self.phase = ending, tuple(forfeit_scores), ()
        self.scores = {seat: forfeit_scores.get(seat) for seat in self.seats}


def _finite(score: float) -> float:
    if not abs(score) < 1e18:
        raise ValueError(f"a score must be a finite number, not {score}")
    return float(score)
