"""What the models of a run used, printed."""

from collections.abc import Mapping

from parley_bots.llm import Usage
from parley_cli.output.terminal import print_figures
from parley_protocol.usage import UsageTotal

_HEADINGS = ("Legal at once", "Repairs", "Seconds a move", "Tokens in", "Tokens out", "Thinking", "Cost")


def usage_figures(usage: UsageTotal | None) -> dict[str, str]:
    if usage is None:
        return dict.fromkeys(_HEADINGS, "–")
    tokens = (usage.input_tokens, usage.output_tokens, usage.thought_tokens)
    figures = (
        f"{usage.legal_at_once / usage.moves:.0%}",
        f"{usage.repairs:,}",
        f"{usage.ms / usage.moves / 1000:.2f}",
        *(f"{count:,}" if any(tokens) else "–" for count in tokens),
        "–" if usage.cost is None else _amount(usage.cost),
    )
    return dict(zip(_HEADINGS, figures, strict=True))


def print_usage(usages: Mapping[str, UsageTotal | None]) -> None:
    """A row for each entrant that reported any."""
    if rows := [(name, *usage_figures(usage).values()) for name, usage in usages.items() if usage]:
        print_figures(("Bot", *_HEADINGS), rows)


def describe_usage(usage: Usage, cost: float | None = None) -> str:
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    tokens = (
        f"{usage.input_tokens:,} in{cached}, {usage.output_tokens:,} out, {usage.thought_tokens:,} thinking"
    )
    if usage.unmetered:
        tokens += f", besides those of {usage.unmetered:,} of the replies, which came with no count"
    calls = f"Model calls: {usage.calls:,}, with {usage.retries:,} retries."
    return f"{calls} Tokens: {tokens}." + ("" if cost is None else f" Cost: {_amount(cost)}.")


def _amount(cost: float) -> str:
    return f"{cost:,.{4 if cost >= 0.001 else 6}f}"
