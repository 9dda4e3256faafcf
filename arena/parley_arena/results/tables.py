"""Results in words and rounded figures, for the terminal, the notebook and the report alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from parley_protocol.tournaments import Standing
from parley_protocol.usage import UsageTotal

if TYPE_CHECKING:
    from parley_arena.results.record import Results
    from parley_arena.results.statistics import Comparison
    from parley_bots.llm import Usage

Row = dict[str, Any]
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


Columns = Mapping[str, tuple[str, Callable[[float | None], str]]]
"""By the name of a figure in a row, its heading and how it is written."""

SCORE: Columns = {
    "mean": ("Mean score", number),
    "low": ("95% interval", number),
    "deal_rate": ("Deal rate", percent),
}
SPREAD: Columns = {
    "median": ("Median", number),
    "min": ("Min", number),
    "max": ("Max", number),
    "std": ("Standard deviation", number),
}
CONDUCT: Columns = {
    "advantage": ("Advantage", number),
    "surplus_share": ("Share of surplus", percent),
    "below_reserve": ("Below reserve", percent),
    "first_offer": ("First offer", number),
    "concession": ("Concession", number),
}
DEALS: Columns = {
    "welfare": ("Joint score", number),
    "pareto_optimal": ("Pareto-efficient deals", percent),
    "efficiency": ("Joint welfare of deals", percent),
    "pareto_distance": ("Distance to frontier", number),
    "nash_distance": ("Distance to Nash", number),
}


def with_same_columns(rows: list[Row]) -> list[Row]:
    blank: Row = {column: None for row in rows for column in row}
    return [blank | row for row in rows]


def figures(rows: Sequence[Row], columns: Columns, by: str | None = None) -> Table:
    """Of `entrant_rows`, without the columns that are empty."""
    shown = [["Bot", *(row["name"] for row in rows)]]
    if by:
        shown.append([by.capitalize(), *(row[by] for row in rows)])
    for name, (heading, write) in columns.items():
        if any(row[name] is not None for row in rows):
            cells = (interval(row["low"], row["high"]) if name == "low" else write(row[name]) for row in rows)
            shown.append([heading, *cells])
    return list(zip(*shown, strict=True))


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


def differences(comparisons: Iterable["Comparison"], is_set: bool) -> Table:
    needed = "Scenarios needed" if is_set else "Games needed per opponent"
    table = [["Pair", "Difference", "95% interval", "p (Holm)", "Verdict", needed]]
    for each in comparisons:
        p, spread = each["p_value"], interval(each["low"], each["high"])
        verdict = "unknown" if p is None else "more than noise" if each["is_significant"] else "within noise"
        gap = [f"{each['a']} minus {each['b']}", f"{each['difference']:+.3f}", spread]
        chance = "<0.001" if p is not None and p < 0.001 else number(p)
        table.append([*gap, chance, verdict, f"{each['needed']:,}" if each["needed"] else "–"])
    return table


def usage(rows: Iterable[Standing]) -> Table:
    """A row for each entrant that reported any."""
    return [["Bot", *USAGE], *([row.name, *usage_cells(row.usage)] for row in rows if row.usage)]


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


def describe_usage(usage: "Usage") -> str:
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    tokens = (
        f"{usage.input_tokens:,} in{cached}, {usage.output_tokens:,} out, {usage.thought_tokens:,} thinking"
    )
    if usage.unmetered:
        tokens += f", besides those of {usage.unmetered:,} of the replies, which came with no count"
    cost = usage.total_cost
    calls = f"Model calls: {usage.calls:,}, with {usage.retries:,} retries."
    return f"{calls} Tokens: {tokens}." + ("" if cost is None else f" Cost: {amount(cost)}.")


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
