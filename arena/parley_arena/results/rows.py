"""Results as rows of figures. Every table, file and picture takes its figures from here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, median, stdev
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec.structs import asdict

from parley_arena.results.behaviours import averaged, offers_by_round
from parley_arena.results.statistics import stage_of
from parley_protocol.errors import Refusal
from parley_protocol.helpers.stats import interval
from parley_protocol.tournaments import Standing
from parley_protocol.usage import UsageTally

if TYPE_CHECKING:
    from parley_arena.results.record import Match, Results

Row = dict[str, Any]
Breakdown = Literal["seat", "opponent", "scenario"]
Seated = tuple["Match", str]
"""A match, with an entrant's seat in it."""

_GROUP_OF: dict[str, Callable[["Match", str], str]] = {
    "seat": lambda match, seat: seat,
    "opponent": lambda match, seat: match.opponent_of(seat),
    "scenario": lambda match, seat: match.scenario_name or "",
}


def with_same_columns(rows: list[Row]) -> list[Row]:
    blank: Row = {column: None for row in rows for column in row}
    return [blank | row for row in rows]


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, msgspec.json.encode(value).decode() if isinstance(value, list) else value


def match_row(match: "Match") -> Row:
    record, behaviour = match.line, match.behaviour
    row: Row = {"match": record.id, "stage": record.stage, "repeat": record.repeat}
    row |= {"ending": record.ending, "turns": len(record.turns)}
    for seat, name in record.seats.items():
        row[f"bot_{seat}"] = name
        row[f"score_{seat}"] = match.scores.get(seat)
        row[f"faults_{seat}"] = sum(turn.fault is not None for turn in match.turns_of(seat))
    row |= {"scenario": match.scenario_name} | behaviour.joint._asdict()
    for seat, own in behaviour.seats.items():
        row |= {f"{name}_{seat}": value for name, value in own._asdict().items()}
    for seat in record.seats:
        if usage := UsageTally.of(match.turns_of(seat)).total:
            row |= _flattened(asdict(usage), f"usage_{seat}.")
    # As 0 and 1, a column's mean is its rate, in a spreadsheet too.
    return {name: int(value) if isinstance(value, bool) else value for name, value in row.items()}


def move_rows(match: "Match") -> Iterator[Row]:
    record, moves = match.line, match.moves
    for at, (turn, move) in enumerate(zip(record.turns, moves, strict=True)):
        row: Row = {"match": record.id, "turn": at, "seat": turn.seat, "bot": record.seats[turn.seat]}
        row |= {"ms": turn.ms, "fault": turn.fault, "note": turn.note}
        if turn.usage:
            row |= _flattened(asdict(turn.usage), "usage.")
        fields = _flattened(move if isinstance(move, dict) else {"move": move})
        yield row | {f"move.{name}" if name in row else name: value for name, value in fields}


def chat_rows(match: "Match") -> Iterator[Row]:
    """A turn that was lost, or on which the default move replaced an unusable answer, has no row."""
    record = match.line
    systems: dict[str, str] = {}
    for asked in record.prompts:
        turn = record.turns[asked.turn]
        systems[turn.seat] = system = asked.system or systems.get(turn.seat, "")
        was_replaced = turn.fault or (turn.usage and turn.usage.unusable > turn.usage.repairs)
        if turn.completion is not None and not was_replaced:
            yield {
                "match": record.id,
                "turn": asked.turn,
                "seat": turn.seat,
                "bot": record.seats[turn.seat],
                "messages": [
                    {"role": "system", "content": system},
                    {"role": "user", "content": asked.question},
                ],
                "completion": turn.completion,
                "score": match.scores.get(turn.seat),
            }


def counted_games(results: "Results", name: str, stage: int) -> list[Seated]:
    """Its scored matches in one stage."""
    if results.header.entrant not in (None, name):
        return []
    return [
        (match, seat)
        for match, seat in results.games_of(name)
        if match.line.stage == stage and results.counts(match.scored, seat)
    ]


def entrant_rows(results: "Results", standing: Standing, by: Breakdown | None) -> list[Row]:
    games = counted_games(results, standing.name, stage_of(standing))
    if by is None:
        stated = {name: getattr(standing, name) for name in ("mean", "low", "high", "matches", "deal_rate")}
        return [{"name": standing.name} | _summary(results, games) | stated]
    return [
        {"name": standing.name, by: group} | _summary(results, seated)
        for group, seated in sorted(grouped(games, by).items())
    ]


def grouped(games: Sequence[Seated], by: Breakdown) -> dict[str, list[Seated]]:
    if by not in _GROUP_OF:
        raise Refusal("bad_setting", f"rows can be by {', '.join(_GROUP_OF)}, and not by {by!r}")
    groups = defaultdict(list)
    for match, seat in games:
        groups[_GROUP_OF[by](match, seat)].append((match, seat))
    return groups


def mean_score(games: Sequence[Seated]) -> float | None:
    return fmean(match.scores[seat] or 0 for match, seat in games) if games else None


def concession_rows(results: "Results", standing: Standing) -> list[Row]:
    games = counted_games(results, standing.name, stage_of(standing))
    offers = offers_by_round(match.behaviour.offers[seat] for match, seat in games)
    return [{"name": standing.name, "round": round, "offer": offer} for round, offer in enumerate(offers, 1)]


def _summary(results: "Results", games: Sequence[Seated]) -> Row:
    scores, mean = [match.scores[seat] or 0 for match, seat in games], mean_score(games)
    spread = results.sampling.spread(zip((match.scored for match, _ in games), scores, strict=True))
    low, high = interval(mean, spread.margin if spread else None)
    return {
        "mean": mean,
        "low": low,
        "high": high,
        "matches": len(games),
        "deal_rate": fmean(match.ending == "deal" for match, _ in games) if games else None,
        "median": median(scores) if scores else None,
        "min": min(scores, default=None),
        "max": max(scores, default=None),
        "std": stdev(scores) if len(scores) > 1 else 0.0 if scores else None,
    } | averaged([(match.behaviour, seat) for match, seat in games])
