"""The options that choose a language model, for every command that may call one."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

import typer

from parley_bots.llm import Model, ModelSettings, Usage
from parley_bots.llm.settings import DEFAULT_GEMINI_MODEL

T = TypeVar("T")

Provider = Annotated[
    str | None,
    typer.Option("--provider", help="gemini, or openai for any compatible server.  [default: gemini]"),
]
Name = Annotated[
    str | None, typer.Option("--model", help=f"For a prompt.  [default: {DEFAULT_GEMINI_MODEL}]")
]
Thinking = Annotated[
    str | None, typer.Option("--thinking", help="minimal, low, medium or high.  [default: low]")
]
BaseUrl = Annotated[str | None, typer.Option("--base-url", help="The address of the model's server.")]
MaxCalls = Annotated[int | None, typer.Option("--max-calls", min=0, help="Stop after this many model calls.")]
Concurrency = Annotated[
    int | None,
    typer.Option("--concurrency", min=1, help="The most model calls at once.  [default: 20; 2 if local]"),
]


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


def describe_usage(usage: Usage) -> str:
    return (
        f"Model calls: {usage.calls:,}, with {usage.retries:,} retries. Tokens: {usage.input_tokens:,} in, "
        f"{usage.output_tokens:,} out, {usage.thought_tokens:,} thinking."
    )
