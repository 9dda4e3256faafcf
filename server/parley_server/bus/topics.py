"""The subjects on the bus, and what travels under each."""

from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct

from parley_protocol.messages import Answer, Error, Finished, RefereeMessage, Turn

_encode = msgspec.json.Encoder().encode

HEARTBEATS = "heartbeats"


def to_bot(name: str) -> str:
    return f"bot.{name}"


def answers(tournament: str) -> str:
    return f"answers.{tournament}"


def requests(tournament: str) -> str:
    return f"requests.{tournament}"


def adoptions(node: str) -> str:
    return f"adoptions.{node}"


def pack_delivery(messages: Sequence[RefereeMessage]) -> bytes:
    """Mail for one bot: a JSON array, after all that its gateway needs to know without parsing it."""
    others = [message for message in messages if type(message) is not Turn]
    stale = sum([type(message) is Error and message.code == "stale_turn" for message in others])
    finished = b",".join([message.tournament.encode() for message in others if type(message) is Finished])
    return b"%d %b %b" % (len(messages) - len(others) - stale, finished, _encode(messages))


def unpack_delivery(payload: bytes) -> tuple[int, bytes, bytes]:
    """The number of turns less that of stale answers, the tournaments that have finished, and the array."""
    credit, finished, array = payload.split(b" ", 2)
    return int(credit), finished, array


class _Addressed(Struct):
    match: str | None = None
    tournament: str | None = None
    since: int | None = None


def sender_of(array: bytes) -> str:
    """The tournament that a delivery comes from. It takes parsing, so few connections should ask."""
    first = msgspec.json.decode(array, type=list[_Addressed])[0]
    return first.tournament or (first.match or "").rpartition(".")[0]


def without_changes(array: bytes) -> bytes:
    """The delivery less its turns of changes, for a connection that has just replaced one that took them."""
    if b'"since":' not in array:
        return array
    messages = msgspec.json.decode(array, type=list[Raw])
    return _encode([each for each in messages if msgspec.json.decode(each, type=_Addressed).since is None])


class Answers(Struct, array_like=True, gc=False):
    name: str
    answers: list[Answer]
