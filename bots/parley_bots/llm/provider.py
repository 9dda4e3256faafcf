"""One request to a provider, and what comes back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct

from parley_bots.llm.failures import Rejected
from parley_bots.llm.settings import ModelSettings
from parley_protocol.records import TurnRecord

COUNTS = ("calls", "input_tokens", "output_tokens", "thought_tokens", "ms", "cached_tokens")
"""The figures that `Usage` shares with a move's record."""


class Question(NamedTuple):
    system: str
    """Empty for a model that takes no system instruction."""
    prompt: str
    schema: dict[str, Any]

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.system, self.prompt)))


class Usage(Struct):
    """What some calls used. A stored format."""

    calls: int = 0
    """What may be billed. Trying again after the provider turned a call away is not another call."""
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    thought_tokens: int = 0
    ms: int = 0
    """How long the replies took."""
    unmetered: int = 0
    """Replies that came with no count of tokens."""
    cached_tokens: int = 0
    """Among the input tokens."""
    amount: float = 0
    """Of the replies whose cost is known."""
    unpriced: int = 0
    """The other replies."""

    @classmethod
    def of(cls, turns: Iterable[TurnRecord], retries: int) -> "Usage":
        """What recorded turns used."""
        moves = [turn.usage for turn in turns if turn.usage]
        return cls(
            **{name: sum(getattr(move, name) for move in moves) for name in COUNTS},
            retries=retries,
            amount=sum(move.cost or 0 for move in moves),
            unpriced=sum(move.cost is None for move in moves),
        )

    def add(self, other: "Usage") -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def cost_at(self, price: tuple[float, ...] | None) -> float | None:
        """What its tokens come to, if they were counted. Thinking is charged as output."""
        if not (price and self.input_tokens):
            return None
        cached = min(self.cached_tokens, self.input_tokens)
        read = (self.input_tokens - cached) * price[0] + cached * price[2 if len(price) > 2 else 0]
        return (read + (self.output_tokens + self.thought_tokens) * price[1]) / 1e6

    @property
    def total_cost(self) -> float | None:
        """None with no replies, and unless every reply has one, since a part would pass for the whole."""
        return None if self.unpriced or not (self.input_tokens or self.unmetered) else round(self.amount, 9)


class Reply(NamedTuple):
    text: str
    """Asked for as JSON, but it may be empty or anything else."""
    thoughts: str
    tokens: Usage
    model_version: str
    is_cut_off: bool
    """It reached the limit on tokens."""
    is_filtered: bool = False
    """The provider withheld the text, and may bill for it all the same."""
    billed: float | None = None
    """The cost, if the provider reported it."""


class Provider(ABC):
    """Servers differ in the requests that they take, and say so only by turning one down."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._takes_system = True

    async def send(self, question: Question) -> Reply:
        """One attempt, in a form that the server takes, with no time limit. Raises one of `failures`."""
        request = self._request_as_taken(question)
        try:
            return await self._call(request)
        except Rejected as rejection:
            self._adapt_to(rejection)
            if self._request_as_taken(question) == request:
                raise
        return await self.send(question)

    def _request_as_taken(self, question: Question) -> dict[str, Any]:
        return self._request(question if self._takes_system else Question("", question.text, question.schema))

    def _adapt_to(self, rejection: Rejected) -> None:
        self._takes_system &= not rejection.refuses_system_role

    @abstractmethod
    def _request(self, question: Question) -> dict[str, Any]: ...

    @abstractmethod
    async def _call(self, request: dict[str, Any]) -> Reply: ...

    @abstractmethod
    async def close(self) -> None: ...
