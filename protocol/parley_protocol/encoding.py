"""How a game is put to a learning agent: views as numbers, and moves as numbered actions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self


class Encoding(ABC):
    features: int
    """The length of every observation."""
    actions: int

    @abstractmethod
    def observe(self, view: Any) -> Sequence[float]: ...

    @abstractmethod
    def mask(self, view: Any) -> Sequence[bool]:
        """Whether each action is legal. On a seat's turn, at least one is."""

    @abstractmethod
    def move(self, view: Any, action: int) -> Any: ...

    def covering(self, other: Self) -> Self:
        """One that also serves the scenario of `other`, for a set of scenarios."""
        raise ValueError("its encoding has no `covering`, so it takes one scenario and no set")
