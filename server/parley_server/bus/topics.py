"""The subjects on the bus, and what travels under each."""

from msgspec import Raw, Struct

from parley_protocol.messages import Answer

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


class Delivery(Struct, array_like=True, gc=False):
    """Messages for one bot. The counts let its gateway tell answers from noise without parsing."""

    messages: list[Raw]
    turns: int
    stale_answers: int


class Answers(Struct, array_like=True, gc=False):
    name: str
    answers: list[Answer]


class Question(Struct, array_like=True):
    kind: str
    request: Raw


class Verdict(Struct, array_like=True):
    reply: Raw
    refusal: tuple[str, str] | None = None
