"""One request to a provider, and what comes back."""

from dataclasses import dataclass
from operator import add
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import astuple

MAX_OUTPUT_TOKENS = 4_096
"""Thinking counts towards this too."""


@dataclass(frozen=True)
class Question:
    system: str
    prompt: str
    schema: dict[str, Any]


class Usage(Struct):
    calls: int = 0
    """What may be billed. Trying again after the provider turned a call away is not another call."""
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    thought_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Reply:
    text: str
    """Asked for as JSON, but it may be empty, cut short or anything else."""
    thoughts: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    thought_tokens: int = 0


class Provider(Protocol):
    async def send(self, question: Question) -> Reply:
        """One attempt, with no time limit. Raises `Rejected`, `Blocked` or `RetryableError`."""

    async def close(self) -> None: ...
