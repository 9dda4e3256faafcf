"""The one exception for input that Parley turns down, on any channel."""

from importlib.util import find_spec
from typing import Literal, cast

from msgspec import Struct

ErrorCode = Literal[
    "bad_message",
    "unsupported_protocol",
    "unauthorized",
    "replaced",
    "not_found",
    "closed",
    "illegal_move",
    "stale_turn",
    "timed_out",
    "rate_limited",
    "conflict",
    "forbidden",
    "too_large",
    "unavailable",
    "wrong_game",
    "bad_file",
    "bad_setting",
    "not_admitted",
    "set_aside",
    "unpublished",
]


class Refusal(Exception):
    """A request was turned down. The message is for the person who made it."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Problem(Struct):
    """The body of every HTTP error."""

    code: str
    message: str


def relayed(code: str, message: str) -> Refusal:
    """A refusal that came over the network, where a newer server may use a code that this one lacks."""
    return Refusal(cast(ErrorCode, code), message)


def require_extra(extra: str, *packages: str) -> None:
    """Refuse unless these packages, which the extra brings, are installed."""
    if not all(map(find_spec, packages)):
        raise Refusal("unavailable", f"this needs the extra `{extra}`: pip install 'parley-arena[{extra}]'")
