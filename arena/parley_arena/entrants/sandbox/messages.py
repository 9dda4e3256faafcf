"""What a runner and its program say to each other: one JSON object a line, as on `/play` where possible."""

from typing import Annotated

from msgspec import Meta, Raw, Struct

from parley_protocol import messages
from parley_protocol.bots import BotTraits
from parley_protocol.messages import Message


class Setup(Struct):
    """The one argument of Parley's own Python and JavaScript hosts."""

    source: str
    arguments: dict[str, str]
    name: str
    handed_in: bool


class Turn(messages.Turn, tag="turn"):
    view: Raw
    refused_because: str | None = None
    seed: int | None = None


class Ready(Message):
    """The bot has loaded."""

    max_matches: Annotated[int, Meta(ge=1)] = 1
    traits: BotTraits = BotTraits()
    changes: bool = False
    """A turn may hold only what has changed in its view."""


class Failed(Message):
    """The process can't go on."""

    cause: str


class Stop(Message):
    """The bot raised `StopPlaying`."""

    reason: str
