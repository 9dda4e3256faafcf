"""`parley mediate`."""

import sys
from collections.abc import Iterable
from contextlib import aclosing
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from rich import box
from rich.table import Table

from parley_arena.hosting.process import run_async
from parley_arena.hosting.server import throwaway_server
from parley_arena.mediation.demos import TITLES, demo_file
from parley_arena.mediation.preparation import Notices, unknown_field_notices
from parley_arena.mediation.retention import Retention
from parley_arena.mediation.service import Mediations
from parley_bots.advisor import make_advisor
from parley_cli.output.terminal import console, plain, show_warnings, write_bytes
from parley_games.wording import listed, shown
from parley_protocol import frames
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text
from parley_protocol.mediation import (
    MediationReply,
    MediationRequest,
    SimulationReply,
    SimulationRequest,
    TraceMessage,
)


def mediate(
    file: Annotated[
        str,
        typer.Argument(help=f"A request as for POST /api/negotiate; - for stdin; or {', '.join(TITLES)}."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole reply.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print the debate too.")] = False,
) -> None:
    """Find a group's best compromise. A request with `changes` is simulated. Nothing is kept."""
    show_warnings()
    reply = run_async(_mediate(*_read_request(file)))
    if as_json:
        write_bytes(msgspec.json.format(msgspec.json.encode(reply)) + b"\n")
        return
    if verbose:
        _print_debate(reply)
    _print_reply(reply)


def _read_request(file: str) -> tuple[MediationRequest, Notices]:
    try:
        if file == "-":
            data = sys.stdin.buffer.read()
        else:
            data = demo_file(file) if file in TITLES and not Path(file).is_file() else Path(file).read_bytes()
        data = decode_text(data, file).encode()
    except OSError as error:
        raise Refusal("not_found", f"can't read {file}: {error.strerror}") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None
    try:
        is_simulation = "changes" in frames.decode(data, dict[str, Any])
        request = frames.decode(data, SimulationRequest if is_simulation else MediationRequest)
        return request, unknown_field_notices(data, request)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{file}: {refusal.message}") from None


async def _mediate(request: MediationRequest, notices: Notices) -> MediationReply:
    async with aclosing(make_advisor()) as advisor, throwaway_server() as server:
        mediations = Mediations(advisor, Retention(days=0))
        if isinstance(request, SimulationRequest):
            return await mediations.simulate(server.services, request, notices)
        return await mediations.negotiate(server.services, request, notices)


def _print_debate(reply: MediationReply) -> None:
    for stage, messages in groupby(reply.messages, _stage):
        said = (f"{each.sender}: {each.content['message'] or each.reasoning_trace}" for each in messages)
        _print_section(stage, said)
    console.print()


def _stage(message: TraceMessage) -> str:
    if message.type in ("synthesis", "ratification"):
        return message.type.capitalize()
    return f"Round {message.headers.round_number}: {message.type}"


def _print_reply(reply: MediationReply) -> None:
    summary = reply.final_plan.summary
    console.print(plain(summary), style="bold")
    console.print(f"Harmony {reply.harmony_score:.3f}. {plain(reply.final_plan.explanation)}")
    console.print(_people_table(reply))
    if reply.is_valid:
        _print_section("Also to check", [each for each in reply.to_check if each not in summary])
    else:
        for title, checks in (("Not met", reply.violations), ("To check", reply.unknowns)):
            _print_section(title, (f"{each.stakeholder}: {each.reason}" for each in checks))
    _print_section("Conflict", [reply.conflict.summary] if reply.conflict else [])
    _print_section("Any one of these fixes it", [fix.summary for fix in reply.fixes])
    if isinstance(reply, SimulationReply):
        changed = [
            f"{each.what}{f' of {each.of}' if each.of else ''}: {_json(each.before)} → {_json(each.after)}"
            for each in reply.differences
        ]
        _print_section("What the changes do", changed or ["Nothing."])
    _print_section("Notes", [each for each in reply.warnings if each.removesuffix(".") not in reply.to_check])


def _people_table(reply: MediationReply) -> Table:
    table = Table("Who", "Vote", "Utility", "Best", "Gets", "Gave up", box=box.SIMPLE_HEAD, pad_edge=False)
    is_brief = reply.options_source == "brief"
    for agent in reply.agents:
        concession = reply.concessions[agent.name]
        table.add_row(
            plain(agent.name),
            "yes" if agent.accepted else "no",
            f"{agent.utility:.2f}",
            f"{concession.best_utility:.2f}",
            plain(listed(map(shown, agent.preferences_met))),
            plain(listed(swap.issue if is_brief else swap.wanted for swap in concession.gave_up)),
        )
    return table


def _print_section(title: str, lines: Iterable[str]) -> None:
    if distinct := dict.fromkeys(lines):
        console.print(title, style="bold")
        for line in distinct:
            console.print(f"  {plain(line)}")


def _json(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else msgspec.json.encode(value).decode()
