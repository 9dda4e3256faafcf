"""What can be asked of a tournament's owner. Requests and replies are plain data, to cross a bus."""

from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from parley_server.referee.tournament import Tournament

Reply = TypeVar("Reply")


class Request(Struct, Generic[Reply]):
    kinds: ClassVar[dict[str, type["Request[Any]"]]] = {}

    def __init_subclass__(cls) -> None:
        Request.kinds[cls.__name__] = cls

    def apply(self, tournament: Tournament) -> Reply:
        """Raise `Refusal` before changing anything. The annotation says how to decode the reply."""
        raise NotImplementedError
