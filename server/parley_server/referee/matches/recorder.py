"""Turning matches into records. Every rule on what an outsider may see of a match is here."""

from collections.abc import Container
from functools import cached_property

from msgspec.structs import replace

from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.usage import MoveUsage
from parley_server.referee.audit import voided_after
from parley_server.referee.matches.log import VOIDED_BY_HOST, MatchLog, Play
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.state import TournamentState


class Recorder:
    def __init__(
        self, state: TournamentState, rulebook: Rulebook, with_reasons: bool = False, is_local: bool = False
    ) -> None:
        """The reasons that the host gave for voiding matches are for the host alone."""
        self.with_reasons = with_reasons
        self._is_local = is_local
        self.state = state
        self.rulebook = rulebook

    @property
    def reveals_scenarios(self) -> bool:
        """Whoever started a local run has its scenarios anyway."""
        return self._is_local or not self.state.repeats_scenarios or self.state.status == "finished"

    def replay(self, log: MatchLog) -> Match:
        """Muting reaches back: it also hides what was said before."""
        return Match.replay(self.rulebook, log, self.state.is_muted if self.state.muted else None)

    def of_log(self, log: MatchLog, notes_of: Container[str] = ()) -> MatchRecord:
        return self._record(self.replay(log), notes_of)

    def of_match(self, match: Match) -> MatchRecord:
        return self.of_log(match.log) if self.state.muted else self._record(match, ())

    def _record(self, match: Match, notes_of: Container[str]) -> MatchRecord:
        public = self.rulebook.game.public(match.state)
        is_revealed = match.ending is not None and self.reveals_scenarios
        record = MatchRecord(
            id=match.id,
            tournament=self.rulebook.tournament,
            game=self.rulebook.game.name,
            seats=match.seats,
            setup=public.setup,
            history=public.history,
            turns=[
                TurnRecord(
                    play.seat, play.ms, play.fault, play.note, play.detail, play.usage, play.completion
                )
                if match.seats[play.seat] in notes_of
                else TurnRecord(
                    play.seat, play.ms, play.fault, usage=play.usage and self._usage(match, play, is_revealed)
                )
                for play in match.plays
            ],
            ending=match.ending,
            scores=match.scores,
            scenario=match.scenario if is_revealed else None,
            stage=match.deal.stage,
            repeat=match.deal.repeat,
            dealt_at=match.deal.at,
            forfeited=list(match.forfeited),
            reason=match.stopped.reason if match.stopped else "",
        )
        for seat, name in match.seats.items() if self.state.played_versions else ():
            if played := self.state.version_in(name, match.number):
                record.versions[seat] = played.version
        if match.scores and match.ending != "void" and self.state.hides_scores:
            own = {seat: score for seat, score in match.scores.items() if match.seats[seat] in notes_of}
            record.scores = own or None
        if match.number in self.state.voided:
            record.ending, record.scores = "void", dict.fromkeys(match.seats)
        if record.ending == "void" and match.id in self._host_reasons:
            record.reason = (self.with_reasons and self._host_reasons[match.id]) or VOIDED_BY_HOST
        return record

    def _usage(self, match: Match, play: Play, is_revealed: bool) -> MoveUsage | None:
        """A count of tokens hints at the private view, and a model's name is the bot's own words."""
        if not (play.usage and is_revealed):
            return None
        is_muted = play.muted or self.state.is_muted(match.seats[play.seat])
        return replace(play.usage, model="", model_version="") if is_muted else play.usage

    @cached_property
    def _host_reasons(self) -> dict[str, str]:
        return voided_after(self.state.audit)
