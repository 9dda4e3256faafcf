"""What the models of a run used, printed."""

from collections.abc import Mapping

from parley_arena.results import tables
from parley_bots.llm import Usage
from parley_cli.output.terminal import print_figures
from parley_protocol.usage import UsageTotal


def print_usage(usages: Mapping[str, UsageTotal | None]) -> None:
    """A row for each entrant that reported any."""
    print_figures(tables.usage(usages))


def describe_usage(usage: Usage) -> str:
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    tokens = (
        f"{usage.input_tokens:,} in{cached}, {usage.output_tokens:,} out, {usage.thought_tokens:,} thinking"
    )
    if usage.unmetered:
        tokens += f", besides those of {usage.unmetered:,} of the replies, which came with no count"
    cost = usage.total_cost
    calls = f"Model calls: {usage.calls:,}, with {usage.retries:,} retries."
    return f"{calls} Tokens: {tokens}." + ("" if cost is None else f" Cost: {tables.amount(cost)}.")
