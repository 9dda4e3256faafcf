"""One match, printed for reading: what was at stake, each move, and how it ended."""

from typing import Any

import msgspec

from parley_cli.terminal import console
from parley_cli.transcript.council import CouncilTranscript
from parley_cli.transcript.lines import by_name, ending, inline, lineup, print_circumstances, say
from parley_cli.transcript.split import SplitTranscript
from parley_protocol.records import MatchRecord


def print_match(
    record: MatchRecord, title: str | None = None, *, notes: bool = True, setup: bool = True
) -> None:
    """Works for any game, live or finished. Leave out `setup` if the match before had the same."""
    say(f"{title or f'Match {record.id}'}: {lineup(record)}", indent=0, style="bold")
    if record.game == "split":
        SplitTranscript(record, notes).print(setup)
    elif record.game == "council":
        CouncilTranscript(record, notes).print(setup)
    else:
        _print_any_game(record, notes, setup)
    console.print()


def _print_any_game(record: MatchRecord, notes: bool, setup: bool) -> None:
    if setup:
        fields = _fields(record.setup, "setup") | _fields(record.scenario, "scenario")
        for line in filter(None, (inline({name: value}) for name, value in fields.items())):
            say(line)
    for number, entry in enumerate(msgspec.to_builtins(record.history), 1):
        say(f"{number}. {inline(entry)}")
    # A game's history need not have an entry for each turn, so the two can't be interleaved.
    for number, turn in enumerate(record.turns, 1):
        if turn.fault or (notes and turn.note):
            say(f"Turn {number}, {record.seats[turn.seat]}:")
            print_circumstances(record, turn, notes)
    say(ending(record, f"turn {len(record.turns)}"), indent=0, style="bold")
    if record.scores:
        say(f"Scores: {by_name(record, record.scores)}")


def _fields(value: Any, name: str) -> dict[str, Any]:
    value = msgspec.to_builtins(value)
    return value if isinstance(value, dict) else {name: value}
