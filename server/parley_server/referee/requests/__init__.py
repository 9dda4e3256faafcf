"""Asking something of a tournament's owner, wherever that is.

A request is a method of `Tournament` or of one of its `_PARTS`, or a function of the referee that takes the
tournament. It crosses the bus by name, and its annotations say how to decode its arguments and its reply.
It must raise any `Refusal` before it changes anything. Those in the module `queries` change nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from inspect import signature
from pkgutil import resolve_name
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Raw, Struct, json

from parley_protocol.errors import ErrorCode, Refusal
from parley_server.referee.tournament import Tournament

Arguments = ParamSpec("Arguments")
Reply = TypeVar("Reply")

_PACKAGE = "parley_server.referee."
_PARTS = {
    "Availability": "availability",
    "Entrants": "entrants",
    "HostedEntries": "hosted",
    "Rounds": "rounds",
    "Stages": "stages",
}

Request = Callable[Concatenate[Any, Arguments], Reply]
Slow = Callable[[], Reply]
"""In place of a reply, work for a thread that gives it. The tournament may change meanwhile."""


class Question(Struct, array_like=True):
    request: str
    """Its module within the referee and its own name, as in `controls:pause`."""
    arguments: dict[str, Raw]

    @classmethod
    def of(
        cls, request: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
    ) -> "Question":
        name = f"{request.__module__.removeprefix(_PACKAGE)}:{request.__qualname__}"
        arguments = {**dict(zip(_resolved(name).parameters, args, strict=False)), **kwargs}
        return cls(name, {key: Raw(json.encode(value)) for key, value in arguments.items()})

    @property
    def is_query(self) -> bool:
        return self.request.startswith("requests.queries:")

    def put_to(self, tournament: Tournament) -> Any:
        """The reply, which may be `Slow`."""
        request = _resolved(self.request)
        # So that nothing slips in between a ladder's closing time and the next tick.
        tournament.close_if_due()
        arguments = {key: request.parameters[key].decode(value) for key, value in self.arguments.items()}
        receiver = getattr(tournament, request.part) if request.part else tournament
        return request.function(receiver, **arguments)

    def reply_in(self, outcome: bytes) -> Any:
        """Raises the `Refusal` that an encoded `Outcome` holds."""
        decoded = json.decode(outcome, type=Outcome)
        if decoded.refusal:
            raise Refusal(*decoded.refusal)
        return _resolved(self.request).reply.decode(decoded.reply)


class Outcome(Struct, array_like=True):
    reply: Raw = Raw(b"null")
    refusal: tuple[ErrorCode, str] | None = None


class _Resolved(Struct):
    function: Callable[..., object]
    part: str | None
    parameters: dict[str, json.Decoder[Any]]
    reply: json.Decoder[Any]


@cache
def _resolved(name: str) -> _Resolved:
    function = resolve_name(_PACKAGE + name)
    types, (_, *parameters) = get_type_hints(function), signature(function).parameters
    reply = get_args(types["return"])[-1] if get_origin(types["return"]) is Callable else types["return"]
    part = _PARTS.get(function.__qualname__.partition(".")[0])
    decoders = {each: json.Decoder(types[each]) for each in parameters}
    return _Resolved(function, part, decoders, json.Decoder(reply))
