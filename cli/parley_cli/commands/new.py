"""`parley new`, which copies the files that a game offers as a start."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from parley_cli.output.terminal import say
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import DEFAULT_RULE_SET


def new(
    name: Annotated[Path, typer.Argument(help="The folder to write it in.")],
    js: Annotated[bool, typer.Option("--js", help="Write JavaScript instead of Python.")] = False,
    game: Annotated[str, typer.Option(help="The rule set that it plays.")] = DEFAULT_RULE_SET,
) -> None:
    """Write a working bot, with a test, to start from."""
    files = _write_starter(name, game, "javascript" if js else "python")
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


def _write_starter(folder: Path, game: str, language: str) -> list[Path]:
    """Returns the files that it wrote. It overwrites none."""
    templates = _templates(game, language)
    if not templates:
        others = ", ".join(name for name in Plugins().games.working() if _templates(name, language))
        raise Refusal("not_found", f"{game} has no {language} bot to start from; these have: {others}")
    files = {folder / template.stem: template for template in templates}
    if taken := [file.name for file in files if file.exists()]:
        raise Refusal("conflict", f"{folder} already has {' and '.join(taken)}; choose another name")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, template in files.items():
            file.write_text(template.read_text("utf-8").replace("{{game}}", game), "utf-8")
    except OSError as error:
        raise Refusal("bad_file", f"can't write to {folder}: {error.strerror}") from None
    return list(files)


def _templates(game: str, language: str) -> list[Path]:
    starter = Plugins().games.load(game).game.starter
    return sorted((starter / language).glob("*.in")) if starter else []
