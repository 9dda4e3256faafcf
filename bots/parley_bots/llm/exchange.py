"""One request to a provider, and what comes back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from msgspec import Meta, Struct

from parley_bots.llm.settings import Price
from parley_protocol.records import TurnRecord

TokenCount = Annotated[int, Meta(ge=0, le=10**8)] | None


@dataclass(frozen=True)
class Question:
    system: str
    """Empty for a model that takes no system instruction."""
    prompt: str
    schema: dict[str, Any]

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.system, self.prompt)))

    @property
    def messages(self) -> list[dict[str, str]]:
        user = {"role": "user", "content": self.prompt}
        return [{"role": "system", "content": self.system}, user] if self.system else [user]


@dataclass(frozen=True)
class Reply:
    text: str
    """Asked for as JSON, but it may be empty or anything else."""
    thoughts: str = ""
    input_tokens: int = 0
    cached_tokens: int = 0
    """Among the input tokens."""
    output_tokens: int = 0
    thought_tokens: int = 0
    billed: float | None = None
    """The cost, if the provider reported it."""
    model_version: str = ""
    is_cut_off: bool = False
    """It reached the limit on tokens."""
    is_filtered: bool = False
    """The provider withheld the text, and may bill for it all the same."""

    def cost(self, price: Price | None) -> float | None:
        """The provider's own figure, or else what its count of tokens comes to."""
        if self.billed is not None or not (price and self.input_tokens):
            return self.billed
        cached = min(self.cached_tokens, self.input_tokens)
        read = (self.input_tokens - cached) * price.input + cached * price.cached_input
        return (read + (self.output_tokens + self.thought_tokens) * price.output) / 1e6


class Usage(Struct):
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
    amount: float = 0
    """Of the replies whose cost is known."""
    unpriced: int = 0
    """The other replies."""

    @classmethod
    def of(cls, turns: Iterable[TurnRecord], retries: int) -> "Usage":
        """What recorded turns used."""
        moves = [turn.usage for turn in turns if turn.usage]
        counts = ("calls", "input_tokens", "output_tokens", "thought_tokens", "ms", "cached_tokens")
        return cls(
            **{name: sum(getattr(move, name) for move in moves) for name in counts},
            retries=retries,
            amount=sum(move.cost or 0 for move in moves),
            unpriced=sum(move.cost is None for move in moves),
        )

    def add(self, other: "Usage") -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    @property
    def total_cost(self) -> float | None:
        """None with no replies, and unless every reply has one, since a part would pass for the whole."""
        return None if self.unpriced or not (self.input_tokens or self.unmetered) else round(self.amount, 9)


class Provider(Protocol):
    async def send(self, question: Question) -> Reply:
        """One attempt, with no time limit. Raises one of the errors in `failures`."""

    async def close(self) -> None: ...
