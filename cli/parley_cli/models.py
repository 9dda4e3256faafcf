"""The options that choose a language model, for every command that may call one."""

from collections.abc import Callable
from typing import Annotated

import typer

from parley_arena.entrants.models import ModelOptions
from parley_bots.llm.settings import DEFAULT_GEMINI_MODEL, DEFAULT_MAX_TOKENS
from parley_cli.options import with_options
from parley_protocol.tournaments import DEFAULT_PROMPT_LENGTH

Provider = Annotated[
    str | None,
    typer.Option(
        "--provider", help="gemini, openrouter, ollama, or openai for any such server.  [default: gemini]"
    ),
]
Name = Annotated[
    str | None,
    typer.Option(
        "--model", help=f"For prompts with no @model= of their own.  [default: {DEFAULT_GEMINI_MODEL}]"
    ),
]
Thinking = Annotated[
    str | None,
    typer.Option("--thinking", help="none, minimal, low, medium, high or xhigh.  [default: low for Gemini]"),
]
BaseUrl = Annotated[str | None, typer.Option("--base-url", help="The address of the model's server.")]
Temperature = Annotated[float | None, typer.Option("--temperature", help="[default: the model's own]")]
TopP = Annotated[float | None, typer.Option("--top-p", help="[default: the model's own]")]
MaxTokens = Annotated[
    int | None,
    typer.Option("--max-tokens", help=f"For one answer, with its thinking.  [default: {DEFAULT_MAX_TOKENS}]"),
]
Price = Annotated[
    str | None,
    typer.Option("--price", metavar="IN/OUT[/CACHED]", help="Of a million tokens, such as 0.10/0.40."),
]
PromptLength = Annotated[
    int | None,
    typer.Option(
        "--prompt-length", min=1, help=f"The most characters in a prompt.  [default: {DEFAULT_PROMPT_LENGTH}]"
    ),
]
MaxCalls = Annotated[int | None, typer.Option("--max-calls", min=0, help="Stop after this many model calls.")]
Concurrency = Annotated[
    int | None,
    typer.Option(
        "--concurrency", min=1, help="The most calls at once to a provider.  [default: 20; 2 if local]"
    ),
]

_FLAGS = {
    "provider": Provider,
    "name": Name,
    "thinking": Thinking,
    "base_url": BaseUrl,
    "temperature": Temperature,
    "top_p": TopP,
    "max_tokens": MaxTokens,
    "price": Price,
    "prompt_length": PromptLength,
    "max_calls": MaxCalls,
    "concurrency": Concurrency,
}
"""By the field of `ModelOptions` that each sets."""


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options, and hands them to it together, as its keyword argument `options`."""
    return with_options(
        command, "options", ModelOptions, {name: (flag, None) for name, flag in _FLAGS.items()}
    )
