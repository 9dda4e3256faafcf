"""`parley new`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from parley_arena.entrants.starters import write_starter
from parley_cli.output.terminal import say
from parley_protocol.tournaments import DEFAULT_RULE_SET


def new(
    name: Annotated[Path, typer.Argument(help="The folder to write it in.")],
    js: Annotated[bool, typer.Option("--js", help="Write JavaScript instead of Python.")] = False,
    game: Annotated[str, typer.Option(help="The rule set that it plays.")] = DEFAULT_RULE_SET,
) -> None:
    """Write a working bot, with a test, to start from."""
    files = write_starter(name, game, "javascript" if js else "python")
    bot, tests = ("bot.js", "node --test") if js else ("bot.py", "python -m unittest")
    option = "" if game == DEFAULT_RULE_SET else f" --game {shlex.quote(game)}"
    steps = {
        tests: "run its tests",
        f"parley test {bot}{option} -v": "watch it play",
        "parley submit . --tournament ID --token TOKEN": "hand it in, where uploads are taken",
    }
    say(f"Wrote {', '.join(map(str, files))}. Next:")
    say(f"  cd {shlex.quote(str(name))}")
    for command, purpose in steps.items():
        say(f"  {command:<{max(map(len, steps))}}  # {purpose}")
