"""The messages on `/watch`. Each event holds a whole state, unless the spectator asked for changes."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from parley_protocol.messages import Error, Identifier, Message
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import TournamentInfo


class Snapshot(Message):
    tournaments: list[TournamentInfo]
    matches: list[MatchRecord]


class TournamentEvent(Message, tag="tournament"):
    tournament: TournamentInfo


class Kept(Struct):
    """How many entries of each list stay as they were last sent."""

    history: int
    turns: int


class MatchEvent(Message, tag="match"):
    match: MatchRecord
    since: Kept | None = None
    """If set, the record's `history` and `turns` have only the entries that follow those."""

    @classmethod
    def changes(cls, record: MatchRecord, earlier: MatchRecord) -> Self:
        """Muting and the end of a match can change what was sent before, and then all of it goes again."""
        history, turns = len(earlier.history), len(earlier.turns)
        kept = Kept(
            history if record.history[:history] == earlier.history else 0,
            turns if record.turns[:turns] == earlier.turns else 0,
        )
        news = replace(record, history=record.history[kept.history :], turns=record.turns[kept.turns :])
        return cls(news, kept)

    def added_to(self, earlier: MatchRecord | None) -> MatchRecord:
        if not (earlier and self.since):
            return self.match
        return replace(
            self.match,
            history=[*earlier.history[: self.since.history], *self.match.history],
            turns=earlier.turns[: self.since.turns] + self.match.turns,
        )


class Follow(Message):
    match: Identifier


class Unfollow(Message):
    match: Identifier


FeedEvent = Snapshot | TournamentEvent | MatchEvent | Error
SpectatorMessage = Follow | Unfollow
