"""The one exception for input that Parley turns down, on any channel."""

from typing import Literal

ErrorCode = Literal[
    "bad_message",
    "unsupported_protocol",
    "unauthorized",
    "replaced",
    "not_found",
    "closed",
    "illegal_move",
    "stale_turn",
    "rate_limited",
    "conflict",
    "forbidden",
    "too_large",
    "unavailable",
]


class Refusal(Exception):
    """A request was turned down. The message is for the person who made it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
