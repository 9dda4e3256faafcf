"""What a bot is, and how the SDK calls one."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, Protocol, get_type_hints

import msgspec

from parley_protocol.bots import view_type_for
from parley_protocol.messages import Result
from parley_protocol.usage import MoveUsage
from parley_sdk.views import Decode, SeatView


class _Mover(Protocol):
    @property
    def move(self) -> Callable[..., Any]: ...


Bot = Callable[..., Any] | _Mover
"""A function `(view)` or `(view, turn)`, sync or async; or a class or object with such a `move` method.

A class gets a new instance for each match.
"""


class LostTurn(Exception):
    """Raise when a model provider let the bot down. The record then blames the provider, not the strategy."""


class StopPlaying(Exception):
    """Raise to stop the whole client. Any other exception costs only one turn."""


@dataclass
class Turn:
    """The circumstances of one move, for a bot that takes a second argument."""

    match: str
    number: int
    game: str
    seat: str
    deadline: float
    """When the move's time runs out, by `time.monotonic()`."""
    seats: dict[str, str] | None = None
    """Who sits where. None in a blind tournament."""
    refused_because: str | None = None
    """Set on another try after an illegal move."""
    note: str | None = None
    """Set this to store private reasoning with the move."""
    seed: bytes | Callable[[], bytes | None] | None = field(default=None, repr=False)
    usage: MoveUsage | None = None
    """Set this to record what the move took of a language model."""
    completion: str | None = None
    """Set this to store the model's raw answer with the move, as privately as the note."""

    @property
    def seconds_left(self) -> float:
        return max(0, self.deadline - time.monotonic())

    @cached_property
    def rng(self) -> Random:
        """In a seeded run, the same view always gets the same stream."""
        return Random(self.seed() if callable(self.seed) else self.seed)


class Player:
    """Gives every kind of bot the same shape."""

    def __init__(self, bot: Bot) -> None:
        self._class: type | None = bot if inspect.isclass(bot) else None
        self._instances: dict[tuple[str, str], Any] = {}
        self._decoders: dict[str, Decode] = {}
        self._method = "move" if hasattr(bot, "move") else "__call__"
        self._function = bot if inspect.isroutine(bot) else getattr(bot, self._method, None)
        label = getattr(bot, "__name__", repr(bot))
        if not callable(self._function) or (self._class and not inspect.isfunction(self._function)):
            raise TypeError(
                f"{label} is not a bot: write a function of the view, or a class with `move(view)`"
            )
        parameters = list(inspect.signature(self._function).parameters.values())[bool(self._class) :]
        if not parameters:
            signature = "def move(self, view)" if self._class else "def bot(view)"
            raise TypeError(f"{label} is not a bot: it must take the view, as in `{signature}`")
        self.is_async = inspect.iscoroutinefunction(self._function)
        self._takes_turn = len(parameters) > 1 and (
            parameters[1].name == "turn" or parameters[1].default is inspect.Parameter.empty
        )
        self.view_type = _annotation(self._function, parameters[0].name)

    def move(self, sent: SeatView, turn: Turn) -> Any:
        """The move, or for an async bot its coroutine."""
        view = sent.decoded(self._decoders.get(turn.game) or self._add_decoder(turn.game))
        function = self._function
        if self._class:
            key = turn.match, turn.seat
            if key not in self._instances:
                self._instances[key] = self._class()
            function = getattr(self._instances[key], self._method)
        assert function is not None
        return function(view, turn) if self._takes_turn else function(view)

    def forget(self, match: str, seat: str, result: Result | None = None) -> None:
        instance = self._instances.pop((match, seat), None)
        # For the adapters of other frameworks, whose agents expect to hear of the end.
        if result and hasattr(instance, "_parley_result"):
            instance._parley_result(result)

    def _add_decoder(self, game: str) -> Decode:
        self._decoders[game] = msgspec.json.Decoder(view_type_for(game, self.view_type)).decode
        return self._decoders[game]


def _annotation(function: Callable[..., Any], parameter: str) -> Any:
    try:
        annotation = get_type_hints(function).get(parameter)
    except (NameError, TypeError):
        return None
    return None if annotation is Any else annotation
