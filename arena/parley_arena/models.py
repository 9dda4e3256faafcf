"""The model that a command's prompts share."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import TypeVar

from parley_bots.llm import Model, ModelSettings, Usage

T = TypeVar("T")

# Long enough to sit out a free key's rate limit, with every game queueing.
MODEL_MOVE_SECONDS = 300


@dataclass
class ModelOptions:
    """Makes its one model on first use, so that a command that meets no prompt needs no key."""

    provider: str | None = None
    name: str | None = None
    thinking: str | None = None
    base_url: str | None = None
    max_calls: int | None = None
    concurrency: int | None = None
    _model: Model | None = field(default=None, init=False)

    @property
    def model(self) -> Model:
        if self._model is None:
            settings = ModelSettings.load(self.provider, self.name, self.thinking, self.base_url)
            self._model = Model(settings, concurrency=self.concurrency, max_calls=self.max_calls)
        return self._model

    @property
    def usage(self) -> Usage | None:
        """None if no model was needed."""
        return self._model.usage if self._model else None

    async def closing_after(self, work: Awaitable[T]) -> T:
        try:
            return await work
        finally:
            if self._model:
                await self._model.close()
