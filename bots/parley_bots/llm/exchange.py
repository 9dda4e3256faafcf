"""One request to a provider, and what comes back."""

from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Struct

from parley_bots.llm.settings import Price


@dataclass(frozen=True)
class Question:
    system: str
    prompt: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str
    """Asked for as JSON, but it may be empty or anything else."""
    thoughts: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    thought_tokens: int = 0
    is_cut_off: bool = False
    """It reached the limit on tokens."""
    is_filtered: bool = False
    """The provider withheld the text, and may bill for it all the same."""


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

    def add(self, other: "Usage") -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def cost(self, price: Price) -> float | None:
        """None if the provider left some tokens uncounted."""
        if self.unmetered:
            return None
        written = self.output_tokens + self.thought_tokens
        return round((self.input_tokens * price.input + written * price.output) / 1e6, 9)


class Provider(Protocol):
    async def send(self, question: Question) -> Reply:
        """One attempt, with no time limit. Raises one of the errors in `failures`."""

    async def close(self) -> None: ...
