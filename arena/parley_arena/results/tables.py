"""Results as rows. The terminal, the notebook and the CSV files all take theirs from here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import Any

import msgspec
from msgspec.structs import asdict

from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Standing
from parley_protocol.usage import UsageTally

Row = dict[str, str | int | float | None]


def html_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><caption>{escape(caption)}</caption><thead><tr>{head}</tr></thead>{body}</table>"


def with_same_columns(rows: list[Row]) -> list[Row]:
    blank: Row = {column: None for row in rows for column in row}
    return [blank | row for row in rows]


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, msgspec.json.encode(value).decode() if isinstance(value, list) else value


def match_row(record: MatchRecord) -> Row:
    row: Row = {"match": record.id, "stage": record.stage, "repeat": record.repeat}
    row |= {"ending": record.ending, "turns": len(record.turns)}
    for seat, name in record.seats.items():
        row[f"bot_{seat}"] = name
        row[f"score_{seat}"] = (record.scores or {}).get(seat)
        row[f"faults_{seat}"] = sum(turn.seat == seat and turn.fault is not None for turn in record.turns)
        if usage := UsageTally.of(turn for turn in record.turns if turn.seat == seat).total:
            row |= {f"usage_{seat}.{figure}": value for figure, value in asdict(usage).items()}
    return row


def move_rows(record: MatchRecord, moves: Sequence[Any]) -> Iterator[Row]:
    for at, (turn, move) in enumerate(zip(record.turns, moves, strict=True)):
        row: Row = {"match": record.id, "turn": at, "seat": turn.seat, "bot": record.seats[turn.seat]}
        row |= {"ms": turn.ms, "fault": turn.fault, "note": turn.note}
        if turn.usage:
            row |= _flattened(asdict(turn.usage), "usage.")
        fields = _flattened(move if isinstance(move, dict) else {"move": move})
        yield row | {f"move.{name}" if name in row else name: value for name, value in fields}


def standing_rows(standings: Sequence[Standing]) -> list[list[str]]:
    """The headings, and then each row's cells, as people read them."""
    columns: dict[str, Callable[[Standing], str]] = {
        "Rank": lambda row: f"{'–' if row.provisional else row.rank}{'≈' if row.tied_with_next else ' '}",
        "Bot": lambda row: row.name + "".join(f" ({label})" for label in _labels(row, standings[0].role)),
        "Mean": lambda row: number(row.mean),
        "Plain mean": lambda row: number(row.plain_mean),
        "95% interval": lambda row: interval(row.low, row.high),
        "Matches": lambda row: f"{row.matches:,}",
        "Deals": lambda row: percent(row.deal_rate),
        "Faults": lambda row: f"{row.faults:,}",
        "Forfeits": lambda row: f"{row.forfeits:,}",
    }
    if not any(row.correction for row in standings):
        del columns["Plain mean"]
    return [list(columns), *([cell(row) for cell in columns.values()] for row in standings)]


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def interval(low: float | None, high: float | None) -> str:
    return "–" if low is None else f"{number(low)} to {number(high)}"


def _labels(row: Standing, usual_role: str) -> list[str]:
    return (
        [row.role] * (row.role != usual_role) + ["final"] * row.finalist + ["provisional"] * row.provisional
    )
