"""The options that choose a language model, for every command that may call one."""

from typing import Annotated

import typer

from parley_bots.llm import Usage
from parley_bots.llm.settings import DEFAULT_GEMINI_MODEL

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


def describe_usage(usage: Usage) -> str:
    return (
        f"Model calls: {usage.calls:,}, with {usage.retries:,} retries. Tokens: {usage.input_tokens:,} in, "
        f"{usage.output_tokens:,} out, {usage.thought_tokens:,} thinking."
    )
