"""A match with its log, its faults and its forfeits. Live play, recovery and verification all use it."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from msgspec import Raw, json

from parley_protocol import Seat, limits
from parley_protocol.match import MatchState, finite
from parley_protocol.names import match_id
from parley_protocol.records import Ending
from parley_server.referee.matches.log import Deal, MatchLog, Play, Stop, Ticket
from parley_server.referee.rulebook import Rulebook


class Match(MatchState):
    def __init__(self, rulebook: Rulebook, number: int, deal: Deal, scenario: Any = None) -> None:
        self.number = number
        self.id = match_id(rulebook.tournament, number)
        self.deal = deal
        self.seats = dict(zip(rulebook.seats, deal.lineup, strict=True))
        self.plays: list[Play] = []
        self.stopped: Stop | None = None
        self.forfeited: tuple[Seat, ...] = ()
        self.was_scored_otherwise = False
        """Its stored result, which stands, is not what the game now makes of its moves."""
        self._rulebook = rulebook
        if scenario is None:
            scenario = rulebook.scenario_decoder.decode(deal.scenario)
        super().__init__(rulebook.game, rulebook.config_at(number), scenario)

    @classmethod
    def dealt(cls, rulebook: Rulebook, ticket: Ticket, wall: float) -> "Match":
        scenario = rulebook.scenario(*ticket.key, ticket.number)
        deal = Deal(*ticket.key, Raw(json.encode(scenario)), round(wall, 3))
        return cls(rulebook, ticket.number, deal, scenario)

    @classmethod
    def replay(cls, rulebook: Rulebook, log: MatchLog, mute: Callable[[str], bool] | None = None) -> "Match":
        match = cls(rulebook, log.number, log.deal)
        for play in log.plays:
            match.replay_move(play, mute is not None and mute(match.seats[play.seat]))
        if log.stop:
            match.stop(log.stop)
        if log.ending:
            match.keep_result(log)
        return match

    def keep_result(self, stored: MatchLog) -> None:
        """What was announced stands, even if the game's plugin has changed since."""
        self.was_scored_otherwise = (self.ending, self.scores) != (stored.ending, stored.scores)
        self.ending, self.scores, self.phase = stored.ending, stored.scores, ()

    @property
    def log(self) -> MatchLog:
        return MatchLog(self.number, self.deal, self.plays, self.stopped, self.ending, self.scores)

    def owed(self) -> list[tuple[Seat, int]]:
        """Each seat that owes a move, with the number of its turn."""
        first = len(self.plays) - len(self.sealed)
        return [(seat, turn) for turn, seat in enumerate(self.phase, first) if seat not in self.sealed]

    def replay_move(self, play: Play, mute: bool = False) -> None:
        move = self._rulebook.move_decoder.decode(play.move)
        self.play(play, self.game.mute(move) if mute else move)

    def play(self, play: Play, move: Any) -> None:
        """Apply a legal move. If the game raises, nothing has changed."""
        forfeit = (
            self._forfeit_scores((play.seat,)) if play.fault and self._is_one_fault_short(play.seat) else None
        )
        self.apply(play.seat, self.game.mute(move) if play.muted else move)
        self.plays.append(play)
        if forfeit:
            self._cut_short("forfeit", forfeit)

    def stop(self, stop: Stop) -> None:
        """If the game raises, nothing has changed."""
        if stop.ending == "no_deal":
            self.scores, self.ending, self.phase = self.scores_at_deadline(), "no_deal", ()
        else:
            self._cut_short(stop.ending, self._forfeit_scores(stop.seats))
        self.stopped = stop

    def _is_one_fault_short(self, seat: Seat) -> bool:
        latest = (play.fault for play in reversed(self.plays) if play.seat == seat)
        return len(list(takewhile(bool, latest))) == limits.LOST_TURNS_TO_FORFEIT - 1

    def _forfeit_scores(self, seats: tuple[Seat, ...]) -> dict[Seat, float]:
        return {seat: finite(self.game.forfeit_score(self.state, seat)) for seat in seats}

    def _cut_short(self, ending: Ending, forfeit_scores: dict[Seat, float]) -> None:
        self.ending, self.forfeited, self.phase = ending, tuple(forfeit_scores), ()
        self.scores = {seat: forfeit_scores.get(seat) for seat in self.seats}
