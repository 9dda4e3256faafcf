"""The options that choose a language model, for every command that may call one."""

from collections.abc import Callable, Container
from typing import Annotated, Any

import typer

from parley_arena.entrants.models import ModelOptions
from parley_bots.llm.settings import DEFAULT_GEMINI_MODEL, DEFAULT_MAX_TOKENS
from parley_cli.options import with_options
from parley_protocol.tournaments import DEFAULT_PROMPT_LENGTH


def _option(kind: type, help: str, default: object = None, **more: Any) -> Any:
    """`default` is only shown. An option that is not given is None, so that the environment can decide."""
    shown = f"  [default: {default}]" if default else ""
    return Annotated[kind | None, typer.Option(help=help + shown, **more)]


_OPTIONS = {
    "provider": _option(str, "gemini, openrouter, ollama, or openai for any such server.", "gemini"),
    "model": _option(str, "For prompts with no @model= of their own.", DEFAULT_GEMINI_MODEL),
    "thinking": _option(str, "none, minimal, low, medium, high or xhigh.", "low for Gemini"),
    "base_url": _option(str, "The address of the model's server."),
    "temperature": _option(float, "From 0 to 2.", "the model's own"),
    "top_p": _option(float, "Above 0, and at most 1.", "the model's own"),
    "max_tokens": _option(int, "For one answer, with its thinking.", DEFAULT_MAX_TOKENS),
    "price": _option(str, "Of a million tokens, such as 0.10/0.40.", metavar="IN/OUT[/CACHED]"),
    "prompt_length": _option(int, "The most characters in a prompt.", DEFAULT_PROMPT_LENGTH, min=1),
    "max_calls": _option(int, "Stop after this many model calls.", min=0),
    "concurrency": _option(int, "The most calls at once to a provider.", "20; 2 if local", min=1),
}


def with_model_options(command: Callable[..., None], but: Container[str] = ()) -> Callable[..., None]:
    """Gives a command these options, and hands them to it together, as its keyword argument `options`."""
    taken = {name: (kind, None) for name, kind in _OPTIONS.items() if name not in but}
    return with_options(command, "options", ModelOptions, taken)
