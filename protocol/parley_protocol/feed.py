"""The messages on `/watch`. Each event holds a whole state, so the latest is all a reader needs."""

from parley_protocol.messages import Error, Identifier, Message
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import TournamentInfo


class Snapshot(Message):
    tournaments: list[TournamentInfo]
    matches: list[MatchRecord]


class TournamentEvent(Message, tag="tournament"):
    tournament: TournamentInfo


class MatchEvent(Message, tag="match"):
    match: MatchRecord


class Follow(Message):
    match: Identifier


class Unfollow(Message):
    match: Identifier


FeedEvent = Snapshot | TournamentEvent | MatchEvent | Error
SpectatorMessage = Follow | Unfollow
