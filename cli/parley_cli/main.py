"""The entry point. A command's module is imported only when it runs, which keeps `--help` quick."""

import io
import os
import sys
from collections import Counter
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import read_env_file

COMMANDS = {
    "demo": ("demo:demo", "Watch the house bots play a tournament"),
    "serve": ("serve:serve", "Run the referee"),
    "tournament": ("tournament:app", "Create, control and export tournaments"),
    "new": ("new:new", "Write a working bot to start from"),
    "bot": ("bot:bot", "Connect a bot to a server"),
    "mcp": ("mcp:mcp", "Seat a tool-using agent, as an MCP server"),
    "watch": ("watch:watch", "Spectate in the terminal"),
    "run": ("run:run", "Play everyone against everyone, on this machine"),
    "test": ("run:test", "Score one bot or prompt against set opponents"),
    "compare": ("run:compare", "Rank bots, prompts or models against the same opponents"),
    "inspect": ("records:inspect", "Read saved results, or one match"),
    "report": ("records:report", "Write results as one HTML file, with figures and replays"),
    "replay": ("records:replay", "Try new code in a seat of a saved match"),
    "rules": ("games:rules", "Print a rule set"),
    "mediate": ("mediate:mediate", "Find a group's best compromise"),
    "verify": ("records:verify", "Check an export, offline"),
    "doctor": ("doctor:doctor", "Find out why a bot can't connect"),
    "submit": ("submit:submit", "Hand in a prompt or a program for the host to play"),
    "worker": ("worker:worker", "Play the prompts and uploads that entrants hand in"),
    "backup": ("databases:backup", "Copy a SQLite database, even while it is in use"),
    "copy-db": ("databases:copy_db", "Copy a SQLite database into PostgreSQL"),
    "plugins": ("games:plugins", "List the installed games, formats and bots"),
    "check-game": ("games:check_game", "Run the conformance suite on a game"),
}
_PLAIN: dict[str, Any] = {
    "rich_markup_mode": None,
    "add_completion": False,
    "pretty_exceptions_enable": False,
}


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module, _, attribute = COMMANDS[cmd_name][0].partition(":")
        target = getattr(import_module(f"parley_cli.commands.{module}"), attribute)
        holder = typer.Typer(**_PLAIN)
        if isinstance(target, typer.Typer):
            holder.add_typer(target, name=cmd_name)
        else:
            holder.command(cmd_name)(target)
        return typer.main.get_group(holder).commands[cmd_name]

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        _refuse_repeated_options(command, ctx, rest)
        return name, command, rest

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


def _refuse_repeated_options(command: Any, ctx: Any, args: list[str]) -> None:
    """Click would keep the last value, and drop the others in silence."""
    if isinstance(command, TyperGroup):
        if args and (inner := command.get_command(ctx, args[0])):
            _refuse_repeated_options(inner, ctx, args[1:])
        return
    # A resilient parse leaves every other mistake to the real one.
    lenient = command.context_class(command, parent=ctx, resilient_parsing=True)
    *_, given = command.make_parser(lenient).parse_args(list(args))
    for option, times in Counter(given).items():
        if times > 1 and not (option.multiple or option.is_flag):
            flag = max(option.opts, key=len)
            advice = "; SPEC@model=NAME gives each prompt its own" if flag == "--model" else ""
            ctx.fail(f"{flag} was given {times} times, but it takes one value{advice}")


app = typer.Typer(
    cls=_LazyGroup, no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}, **_PLAIN
)


@app.callback(invoke_without_command=True)
def _parley(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Host negotiation tournaments, connect bots to them, and watch."""
    if version:
        print("parley", import_module("importlib.metadata").version("parley-arena"))
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a file or a pipe in its code page. What a terminal can't show is escaped.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        _take_settings_from_env_file()
        app()
    except Refusal as refusal:
        text = import_module("parley_cli.output.terminal").plain(refusal.message, keep_lines=True)
        # Indented, so that a name with a line break in it can't forge a line.
        sys.exit("Error: " + text.replace("\n", "\n  "))


def _take_settings_from_env_file() -> None:
    """The real environment wins. Only `PARLEY_` names are taken; a model's key is read where it is used."""
    for name, value in read_env_file().items():
        if name.startswith("PARLEY_") and not os.environ.get(name):
            os.environ[name] = value
