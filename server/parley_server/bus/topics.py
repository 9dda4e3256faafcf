"""The subjects on the bus, and what travels under each."""

from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct

from parley_protocol.messages import Answer, Error, RefereeMessage, Turn

_encode = msgspec.json.Encoder().encode

PRESENCE = "presence"


def to_bot(name: str) -> str:
    return f"bot.{name}"


def answers(tournament: str) -> str:
    return f"answers.{tournament}"


def requests(tournament: str) -> str:
    return f"requests.{tournament}"


class Presence(Struct):
    """A bot connected, or with no `max_matches`, that connection ended."""

    name: str
    session: str
    max_matches: int = 0


def pack_delivery(messages: Sequence[RefereeMessage]) -> bytes:
    """Mail for one bot: a JSON array, after a count that lets its gateway ration it without parsing."""
    others = [message for message in messages if type(message) is not Turn]
    stale = sum([type(message) is Error and message.code == "stale_turn" for message in others])
    return b"%d %b" % (len(messages) - len(others) - stale, _encode(messages))


def unpack_delivery(payload: bytes) -> tuple[int, bytes]:
    """The number of turns less the number of stale answers, and the array."""
    credit, _, array = payload.partition(b" ")
    return int(credit), array


class Answers(Struct, array_like=True, gc=False):
    name: str
    answers: list[Answer]
    run_by_host: bool


class Question(Struct, array_like=True):
    kind: str
    request: Raw


class Verdict(Struct, array_like=True):
    reply: Raw
    refusal: tuple[str, str] | None = None
