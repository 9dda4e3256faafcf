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


def pack_delivery(tournament: str, messages: Sequence[RefereeMessage]) -> bytes:
    """Mail for one bot: a JSON array, after all that its gateway needs to know without parsing it."""
    others = [message for message in messages if type(message) is not Turn]
    stale = sum([type(message) is Error and message.code == "stale_turn" for message in others])
    credit, is_finished = len(messages) - len(others) - stale, Finished in map(type, others)
    return b"%b %d %d %b" % (tournament.encode(), is_finished, credit, _encode(messages))


def unpack_delivery(payload: bytes) -> tuple[str, bool, int, bytes]:
    """The tournament, whether it has finished, the turns less the stale answers, and the array."""
    tournament, is_finished, credit, array = payload.split(b" ", 3)
    return tournament.decode(), is_finished == b"1", int(credit), array


class _Change(Struct):
    since: int | None = None


def without_changes(array: bytes) -> bytes:
    """The delivery less its turns of changes, for a connection that has just replaced one that took them."""
    if b'"since":' not in array:
        return array
    messages = msgspec.json.decode(array, type=list[Raw])
    return _encode([each for each in messages if msgspec.json.decode(each, type=_Change).since is None])


class Answers(Struct, array_like=True, gc=False):
    name: str
    answers: list[Answer]
