"""Results in words and rounded figures, for the terminal, the notebook and the report alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

from parley_arena.results.rows import Row
from parley_arena.results.statistics import Comparison
from parley_protocol.tournaments import Standing
from parley_protocol.usage import UsageTotal

if TYPE_CHECKING:
    from parley_arena.results.record import Results

Table = Sequence[Sequence[str]]
"""The headings, and then each row's cells."""

_OPPONENTS_NAMED = 6
USAGE = ("Legal at once", "Repairs", "Seconds a move", "Tokens in", "Tokens out", "Thinking", "Cost")


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def interval(low: float | None, high: float | None) -> str:
    return "–" if low is None else f"{number(low)} to {number(high)}"


def amount(cost: float) -> str:
    return f"{cost:,.{4 if cost >= 0.001 else 6}f}"


Columns = Mapping[str, tuple[str, Callable[[Row], str]]]
"""By the name of a figure in a row, its heading and how it is written."""


def _column(name: str, heading: str, write: Callable[[float | None], str] = number) -> Columns:
    return {name: (heading, lambda row: write(row[name]))}


SCORE: Columns = {
    **_column("mean", "Mean score"),
    "low": ("95% interval", lambda row: interval(row["low"], row["high"])),
    **_column("deal_rate", "Deal rate", percent),
}
SPREAD: Columns = {
    **_column("median", "Median"),
    **_column("min", "Min"),
    **_column("max", "Max"),
    **_column("std", "Standard deviation"),
}
CONDUCT: Columns = {
    **_column("advantage", "Advantage"),
    **_column("surplus_share", "Share of surplus", percent),
    **_column("below_reserve", "Below reserve", percent),
    **_column("first_offer", "First offer"),
    **_column("concession", "Concession"),
}
DEALS: Columns = {
    **_column("welfare", "Joint score"),
    **_column("pareto_optimal", "Pareto-efficient deals", percent),
    **_column("efficiency", "Joint welfare of deals", percent),
    **_column("pareto_distance", "Distance to frontier"),
    **_column("nash_distance", "Distance to Nash"),
}


def figures(rows: Sequence[Row], columns: Columns, by: str | None = None) -> Table:
    """Of `entrant_rows`, without the columns that are empty."""
    shown = [each for name, each in columns.items() if any(row[name] is not None for row in rows)]
    names = {"name": "Bot"} | ({by: by.capitalize()} if by else {})
    return [
        [*names.values(), *(heading for heading, _ in shown)],
        *([*(row[name] for name in names), *(write(row) for _, write in shown)] for row in rows),
    ]


def standings(rows: Sequence[Standing]) -> Table:
    columns: dict[str, Callable[[Standing], str]] = {
        "Rank": lambda row: f"{'–' if row.provisional else row.rank}{'≈' if row.tied_with_next else ' '}",
        "Bot": lambda row: row.name + "".join(f" ({label})" for label in _labels(row, rows[0].role)),
        "Mean": lambda row: number(row.mean),
        "Plain mean": lambda row: number(row.plain_mean),
        "95% interval": lambda row: interval(row.low, row.high),
        "Matches": lambda row: f"{row.matches:,}",
        "Deals": lambda row: percent(row.deal_rate),
        "Faults": lambda row: f"{row.faults:,}",
        "Forfeits": lambda row: f"{row.forfeits:,}",
    }
    if not any(row.correction for row in rows):
        del columns["Plain mean"]
    return [list(columns), *([cell(row) for cell in columns.values()] for row in rows)]


def differences(comparisons: Iterable[Comparison], is_set: bool) -> Table:
    needed = "Scenarios needed" if is_set else "Games needed per opponent"
    return [
        ["Pair", "Difference", "95% interval", "p (Holm)", "Verdict", needed],
        *(
            [
                f"{each['a']} minus {each['b']}",
                f"{each['difference']:+.3f}",
                interval(each["low"], each["high"]),
                "<0.001"
                if each["is_significant"] and (each["p_value"] or 0) < 0.001
                else number(each["p_value"]),
                "more than noise"
                if each["is_significant"]
                else "unknown"
                if each["low"] is None
                else "within noise",
                f"{each['needed']:,}" if each["needed"] else "–",
            ]
            for each in comparisons
        ),
    ]


def usage(usages: Mapping[str, UsageTotal | None]) -> Table:
    """A row for each entrant that reported any."""
    return [["Bot", *USAGE], *([name, *usage_cells(total)] for name, total in usages.items() if total)]


def usage_cells(total: UsageTotal | None) -> list[str]:
    if total is None:
        return ["–"] * len(USAGE)
    tokens = (total.input_tokens, total.output_tokens, total.thought_tokens)
    return [
        percent(total.legal_at_once / total.moves),
        f"{total.repairs:,}",
        f"{total.ms / total.moves / 1000:.2f}",
        *(f"{count:,}" if any(tokens) else "–" for count in tokens),
        "–" if total.cost is None else amount(total.cost),
    ]


def against(results: "Results") -> str:
    """Whom the means were earned against."""
    ranked = {row.name for row in results.standings}
    others = [name for name in results.info.entrants if name not in ranked and results.is_comparison]
    if len(others) > _OPPONENTS_NAMED:
        return f"{len(others):,} opponents"
    return ", ".join(others) or ("the other side" if results.info.format == "gauntlet" else "each other")


def html_table(caption: str, table: Table) -> str:
    headings, *rows = table
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><caption>{escape(caption)}</caption><thead><tr>{head}</tr></thead>{body}</table>"


def _labels(row: Standing, usual_role: str) -> list[str]:
    return (
        [row.role] * (row.role != usual_role) + ["final"] * row.finalist + ["provisional"] * row.provisional
    )
