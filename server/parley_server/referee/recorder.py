"""Turning matches into records. Every rule on what an outsider may see of a match is here."""

from collections.abc import Container
from functools import cached_property

from parley_protocol.records import MatchRecord, TurnRecord
from parley_server.referee.log import VOIDED_BY_HOST, MatchLog
from parley_server.referee.match import Match
from parley_server.referee.state import Rulebook, TournamentState


class Recorder:
    def __init__(self, state: TournamentState, rulebook: Rulebook, with_reasons: bool = False) -> None:
        """The reasons that the host gave for voiding matches are for the host alone."""
        self.with_reasons = with_reasons
        self.state = state
        self.rulebook = rulebook

    @property
    def reveals_scenarios(self) -> bool:
        """A fixed scenario is still in play after one match of it ends."""
        return self.state.settings.scenario is None or self.state.status == "finished"

    def replay(self, log: MatchLog) -> Match:
        """Muting reaches back: it also hides what was said before."""
        return Match.replay(self.rulebook, log, self.state.is_muted if self.state.muted else None)

    def of_log(self, log: MatchLog, notes_of: Container[str] = ()) -> MatchRecord:
        return self._record(self.replay(log), notes_of)

    def of_match(self, match: Match) -> MatchRecord:
        return self.of_log(match.log) if self.state.muted else self._record(match, ())

    def _record(self, match: Match, notes_of: Container[str]) -> MatchRecord:
        public = self.rulebook.game.public(match.state)
        record = MatchRecord(
            id=match.id,
            tournament=self.rulebook.tournament,
            game=self.rulebook.game.name,
            seats=match.seats,
            setup=public.setup,
            history=public.history,
            turns=[
                TurnRecord(play.seat, play.ms, play.fault, play.note, play.detail)
                if match.seats[play.seat] in notes_of
                else TurnRecord(play.seat, play.ms, play.fault)
                for play in match.plays
            ],
            ending=match.ending,
            scores=match.scores,
            scenario=match.scenario if match.ending and self.reveals_scenarios else None,
            stage=match.deal.stage,
            repeat=match.deal.repeat,
            dealt_at=match.deal.at,
            forfeited=list(match.forfeited),
            reason=match.stopped.reason if match.stopped else "",
        )
        if match.number in self.state.voided:
            record.ending, record.scores = "void", dict.fromkeys(match.seats)
        if record.ending == "void" and match.id in self._host_reasons:
            record.reason = (self.with_reasons and self._host_reasons[match.id]) or VOIDED_BY_HOST
        return record

    @cached_property
    def _host_reasons(self) -> dict[str, str]:
        return {entry.subject: entry.reason for entry in self.state.audit if entry.action == "void"}
