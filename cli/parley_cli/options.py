"""Options that several commands take."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

GAME_HELP = "A rule set's name, or file.py:NAME."

ServerOption = Annotated[str, typer.Option("--server", envvar="PARLEY_SERVER", help="The server's address.")]
ConfigOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A TOML file of settings, with overrides of the rules under [rules]."),
]
ScenarioOption = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Play this scenario in every match, or go through a folder of them."),
]
SkipOption = Annotated[
    bool | None, typer.Option("--skip-unreadable", help="Leave out the scenarios that can't be read.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace files that are there.")]
UnsandboxedOption = Annotated[
    bool, typer.Option("--allow-unsandboxed", help="Run handed-in code even where there is no sandbox.")
]
PythonOption = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="The Python, or virtual environment, that entries run on."),
]
MemoryOption = Annotated[
    int, typer.Option("--memory-mb", min=128, max=1 << 20, help="The memory of each handed-in entry.")
]
StartOption = Annotated[
    float | None,
    typer.Option("--start-seconds", min=0.1, help="For a bot to load.  [default: 30 if handed in; else 120]"),
]


def with_options(
    command: Callable[..., None],
    argument: str,
    make: Callable[..., object],
    options: Mapping[str, tuple[Any, Any]],
) -> Callable[..., None]:
    """Adds options, each a type and a default. The command gets what `make` makes of them, as `argument`."""
    own = [each for each in inspect.signature(command).parameters.values() if each.name != argument]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in options.items()
    ]

    @wraps(command)
    def call(**given: Any) -> None:
        together = make(**{name: given.pop(name) for name in options})
        command(**given, **{argument: together})

    # Typer reads both.
    setattr(call, "__signature__", inspect.Signature(own + added))  # noqa: B010
    call.__annotations__ = {each.name: each.annotation for each in own + added}
    return call
