"""What can be asked of a tournament's owner. Requests and replies are plain data, to cross a bus."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from msgspec import Struct

from parley_server.referee.tournament import Tournament

Reply = TypeVar("Reply")
T = TypeVar("T")


class InThread(Protocol):
    async def __call__(self, work: Callable[[], T]) -> T:
        """Play goes on meanwhile, so the work must change nothing, and the tournament may change."""


class Request(Struct, Generic[Reply]):
    kinds: ClassVar[dict[str, type["Request[Any]"]]] = {}

    def __init_subclass__(cls) -> None:
        Request.kinds[cls.__name__] = cls

    def apply(self, tournament: Tournament) -> Reply:
        """Raise `Refusal` before changing anything. The annotation says how to decode the reply."""
        raise NotImplementedError

    async def answer(self, tournament: Tournament, in_thread: InThread) -> Reply:
        """As `apply`, for a server. Override it to keep slow work from holding up other tournaments."""
        return self.apply(tournament)
