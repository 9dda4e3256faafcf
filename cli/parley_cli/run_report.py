"""Runs, printed."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from rich import box
from rich.table import Table

from parley_arena.workbench.figures import difference, unspoiled_scores
from parley_arena.workbench.records import to_record
from parley_arena.workbench.saved import Run, Stats
from parley_cli.terminal import console, number, plain
from parley_cli.transcript import print_match


def print_game(run: Run, index: int, reasoning: bool) -> None:
    print_match(to_record(run.games[index], run), f"Game {index}", notes=reasoning)


def print_summary(runs: Sequence[Run]) -> None:
    """Side by side, a column for each."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(plain(f"Against {runs[0].against}"))
    for run in runs:
        table.add_column(plain(run.name), justify="right")
    columns = [_figures(run.stats) for run in runs]
    for label in columns[0]:
        table.add_row(label, *(column[label] for column in columns))
    console.print(table)
    for run in runs:
        _print_caveats(run)


def print_verdict(first: Run, second: Run) -> None:
    gap = difference(first, second)
    if gap is None:
        console.print("Too few scenarios were played by both to compare them.")
        return
    spread = f"95% interval {gap.low:+.3f} to {gap.high:+.3f}, over {gap.pairs:,} scenarios"
    console.print(plain(f"{first.name} minus {second.name}: {gap.mean:+.3f} ({spread})."))
    if not gap.is_noise:
        better = first if gap.mean > 0 else second
        console.print(plain(f"{better.name} is better: the difference is more than noise."), style="bold")
        return
    console.print("The difference is within noise.", style="bold")
    if gap.games_to_tell:
        console.print(f"If it is real, showing that takes roughly {gap.games_to_tell:,} games.")


def _figures(stats: Stats) -> dict[str, str]:
    return {
        "Games": f"{stats.games_played:,}",
        "Mean": number(stats.mean),
        "95% interval": "–" if stats.low is None else f"{number(stats.low)} to {number(stats.high)}",
        "Median": number(stats.median),
        "Min": number(stats.min),
        "Max": number(stats.max),
        "Standard deviation": number(stats.std),
        "Deal rate": _percent(stats.deal_rate),
        "Pareto-efficient deals": _percent(stats.pareto_efficiency),
        "Joint welfare of deals": _percent(stats.welfare),
    }


def _print_caveats(run: Run) -> None:
    lost = Counter(
        (run.name if turn.player == game.user_role else run.against, turn.fault)
        for game in run.games
        for turn in game.turns
        if turn.fault
    )
    caveats = [f"Turns that {name} lost ({fault}): {turns:,}." for (name, fault), turns in lost.items()]
    if spoiled := sum(game.is_spoiled for game in run.games):
        rest = unspoiled_scores(run).values()
        mean = f"; without those, its mean is {fmean(rest):.3f}" if rest else ""
        caveats.append(f"The provider spoiled {spoiled:,} of the games of {run.name}{mean}.")
    if unscored := sum(game.user_score is None for game in run.games):
        caveats.append(f"Games left out of the mean, since {run.against} forfeited them: {unscored:,}.")
    for caveat in caveats:
        console.print(plain(caveat), style="yellow")


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
