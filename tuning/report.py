"""What the tuning commands read and print."""

from collections.abc import Callable, Iterable, Sequence
from operator import sub
from statistics import fmean, variance
from typing import Any

import msgspec

from parley_protocol.helpers.stats import margin


def interval(samples: Sequence[float]) -> str:
    return f"{fmean(samples):.3f} ± {margin(variance(samples), len(samples)):.3f}"


def print_gains(current: Any, others: Iterable[Any], scores: Callable[[Any], list[float]]) -> None:
    """`scores` must play the same matches for any settings, so that they pair up."""
    before = scores(current)
    print(f"{current} scores {interval(before)}", flush=True)
    for settings in others:
        print(f"{settings} gains {interval(list(map(sub, scores(settings), before)))}", flush=True)


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def changed(current: Any) -> Callable[[str], Any]:
    """Reads an argument such as `a=1,b=2` as those changes to a named tuple of settings."""

    def settings(text: str) -> Any:
        changes = (change.partition("=") for change in text.split(","))
        return current._replace(**{name: msgspec.json.decode(value) for name, _, value in changes})

    return settings
