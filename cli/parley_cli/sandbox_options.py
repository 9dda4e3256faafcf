"""The options that say where a command's bots run."""

from collections import defaultdict
from typing import Annotated

import typer

from parley_cli.output.terminal import warn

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


class Echo:
    """Prints what entries print on standard error, each line under its entry's name."""

    def __init__(self) -> None:
        self._unfinished: defaultdict[str, str] = defaultdict(str)

    def __call__(self, name: str, text: str) -> None:
        *lines, self._unfinished[name] = (self._unfinished[name] + text).split("\n")
        for line in lines:
            warn(f"{name} | {line.expandtabs().rstrip()}")
