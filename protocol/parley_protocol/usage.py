"""What a move took of a language model. The figures are the bot's own claim: no referee can check them."""

from collections.abc import Iterable
from typing import Annotated, Protocol

from msgspec import Meta, Struct
from msgspec.structs import astuple

MODEL_NAME_LENGTH = 128
MOST = 10**9
"""Of any figure, for one move."""

_Count = Annotated[int, Meta(ge=0, le=MOST)]
_COST_UNITS = 10**9


class MoveUsage(Struct, frozen=True, omit_defaults=True, gc=False):
    """A stored format."""

    model: Annotated[str, Meta(max_length=MODEL_NAME_LENGTH)] = ""
    calls: _Count = 0
    input_tokens: _Count = 0
    output_tokens: _Count = 0
    thought_tokens: _Count = 0
    """Not counted among the output tokens."""
    ms: _Count = 0
    """How long the model took to answer, without the wait for a free slot or a rate limit."""
    repairs: _Count = 0
    """How often the model was asked again."""
    unusable: _Count = 0
    """How many of its answers were no legal move."""
    cost: Annotated[float, Meta(ge=0, le=MOST)] | None = None
    """As the provider reported it, or else from the prices that the bot was given. Null with neither."""
    cached_tokens: _Count = 0
    """Those of the input tokens that the provider read from its cache."""
    model_version: Annotated[str, Meta(max_length=MODEL_NAME_LENGTH)] = ""
    """What the provider called the model that answered."""


class UsageTotal(Struct, kw_only=True):
    """The sum over the moves that reported a usage."""

    moves: int
    legal_at_once: int
    """Moves for which the model's first answer was legal."""
    calls: int
    input_tokens: int
    output_tokens: int
    thought_tokens: int
    ms: int
    repairs: int
    cost: float | None
    """Null unless every move had one, since a part would pass for the whole."""


class _Turn(Protocol):
    @property
    def usage(self) -> MoveUsage | None: ...

    @property
    def fault(self) -> str | None: ...


class UsageTally(Struct, array_like=True, frozen=True, gc=False):
    """Running sums, in integers so that their order can't change a digit. A stored format."""

    moves: int = 0
    legal_at_once: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    thought_tokens: int = 0
    ms: int = 0
    repairs: int = 0
    priced_moves: int = 0
    cost_units: int = 0

    @classmethod
    def of(cls, turns: Iterable[_Turn]) -> "UsageTally":
        rows = [
            (
                1,
                not (turn.fault or each.unusable),
                each.calls,
                each.input_tokens,
                each.output_tokens,
                each.thought_tokens,
                each.ms,
                each.repairs,
                each.cost is not None,
                round((each.cost or 0) * _COST_UNITS),
            )
            for turn in turns
            if (each := turn.usage)
        ]
        return cls(*map(sum, zip(*rows, strict=True)))

    def plus(self, other: "UsageTally", sign: int = 1) -> "UsageTally":
        return UsageTally(*(a + sign * b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def total(self) -> UsageTotal | None:
        if not self.moves:
            return None
        sums = {name: getattr(self, name) for name in UsageTotal.__struct_fields__ if name != "cost"}
        cost = self.cost_units / _COST_UNITS if self.priced_moves == self.moves else None
        return UsageTotal(**sums, cost=cost)
