"""Runs, printed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from rich import box
from rich.table import Table

from parley_arena.results.saved_run import Run, Stats
from parley_arena.results.statistics import difference, summarise, unspoiled_scores
from parley_cli.terminal import console, number, plain, print_figures
from parley_cli.transcript import print_match
from parley_cli.usage_report import print_usage, usage_figures
from parley_protocol.scenario_sets import even_matches


def print_game(run: Run, index: int, reasoning: bool) -> None:
    print_match(run.games[index].match, f"Game {index}", notes=reasoning)


def print_prompts(run: Run, index: int) -> None:
    game = run.games[index]
    for asked in game.prompts:
        who = f"Game {index}, turn {asked.turn}, {game.match.seats[game.match.turns[asked.turn].seat]}"
        for title, text in (("system instruction", asked.system), ("question", asked.question)):
            if text is not None:
                print(plain(f"=== {who}: {title}\n{text}\n", keep_lines=True))


def print_summary(runs: Sequence[Run]) -> None:
    """Side by side, a column for each."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(plain(f"Against {runs[0].against}"))
    for run in runs:
        table.add_column(plain(run.name), justify="right", overflow="fold")
    has_usage = any(run.stats.usage for run in runs)
    columns = [
        _figures(run.stats) | _by_opponent(run) | (usage_figures(run.stats.usage) if has_usage else {})
        for run in runs
    ]
    for label in columns[0]:
        table.add_row(label, *(column.get(label, "–") for column in columns))
    console.print(table)
    _print_models(runs)
    _print_caveats(runs)


def print_comparison(runs: Sequence[Run]) -> None:
    """Two runs stand side by side, and more in a leaderboard."""
    console.print("\n" + plain(f"{runs[0].rule_set}, seed {runs[0].seed}"), style="bold")
    ranked = sorted(filter(_has_rank, runs), key=lambda run: -(run.stats.mean or 0))
    if len(runs) > 2:
        _print_leaderboard(ranked, [run for run in runs if not _has_rank(run)])
    else:
        print_summary(runs)
        ranked = [run for run in runs if not run.stats.not_a_result]
    for first, second in pairwise(ranked):
        _print_verdict(first, second)
    if len(ranked) > 2:
        console.print("Each verdict is at 95% by itself. Among many, expect a false one now and then.")


def _has_rank(run: Run) -> bool:
    """One that was stopped played fewer scenarios than the others."""
    return run.stats.mean is not None and not run.stopped


def _print_leaderboard(ranked: Sequence[Run], unranked: Sequence[Run]) -> None:
    runs, means = [*ranked, *unranked], [run.stats.mean for run in ranked]
    ranks = [str(means.index(mean) + 1) for mean in means] + ["–"] * len(unranked)
    columns = [_figures(run.stats) | _by_opponent(run) for run in runs]
    labels = ["Mean score", "95% interval", "Games", "Deal rate", *_by_opponent(runs[0])]
    print_figures(
        ["Rank", f"Against {runs[0].against}", *labels],
        [
            [rank, run.name, *(figures.get(label, "–") for label in labels)]
            for rank, run, figures in zip(ranks, runs, columns, strict=True)
        ],
        names=1,
    )
    print_usage({run.name: run.stats.usage for run in runs})
    _print_models(runs)
    _print_caveats(runs)


def _print_verdict(first: Run, second: Run) -> None:
    gap = difference(first, second)
    if gap is None:
        console.print(
            plain(f"Too few scenarios were played by both {first.name} and {second.name} to compare.")
        )
        return
    unit = "games" if first.fixed_scenarios else "scenarios"
    spread = f"95% interval {gap.low:+.3f} to {gap.high:+.3f}, over {gap.pairs:,} {unit}"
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
        "Mean score": number(stats.mean),
        "95% interval": "–" if stats.low is None else f"{number(stats.low)} to {number(stats.high)}",
        "Median": number(stats.median),
        "Min": number(stats.min),
        "Max": number(stats.max),
        "Standard deviation": number(stats.std),
        "Deal rate": _percent(stats.deal_rate),
        "Pareto-efficient deals": _percent(stats.pareto_efficiency),
        "Joint welfare of deals": _percent(stats.welfare),
    }


def _by_opponent(run: Run) -> dict[str, str]:
    opponents = dict.fromkeys(game.against for game in run.games)
    if len(opponents) < 2 or run.stats.not_a_result:
        return {}
    return {
        plain(f"v {name}"): number(summarise([game for game in run.games if game.against == name]).mean)
        for name in opponents
    }


def _print_models(runs: Sequence[Run]) -> None:
    names = defaultdict(list)
    for name, player in {name: player for run in runs for name, player in run.players.items()}.items():
        names[f"{player.model} ({player.provider})"].append(name)
    for model, played in names.items():
        console.print(plain(f"Played by {model}: {', '.join(played)}."))


def _print_caveats(runs: Sequence[Run]) -> None:
    for caveat in (*(each for run in runs for each in _caveats(run)), *_scenario_caveats(runs[0])):
        console.print(plain(caveat), style="yellow")


def _caveats(run: Run) -> Iterator[str]:
    yield from [run.stats.not_a_result] if run.stats.not_a_result else _lost_turns(run)
    if unscored := sum(game.user_score is None for game in run.games):
        yield f"Games left out of the mean of {run.name}, as forfeited by another or void: {unscored:,}."
    if run.stopped:
        yield f"{run.name} was stopped before its last game."


def _lost_turns(run: Run) -> Iterator[str]:
    turns = [(game.match.seats[turn.seat], turn) for game in run.games for turn in game.match.turns]
    for (name, fault), lost in Counter((name, turn.fault) for name, turn in turns if turn.fault).items():
        yield f"Turns that {name} lost ({fault}): {lost:,}."
    if any(player.as_harness for player in run.players.values()):
        unusable = (name for name, turn in turns if turn.usage and turn.usage.unusable and not turn.fault)
        for name, answers in Counter(unusable).items():
            yield f"Answers of {name} that were unusable, and were played as a reject: {answers:,}."
    if spoiled := sum(game.is_spoiled for game in run.games):
        rest = unspoiled_scores(run).values()
        mean = f"; without those, its mean is {fmean(rest):.3f}" if rest else ""
        yield f"The provider spoiled {spoiled:,} of the games of {run.name}{mean}."


def _scenario_caveats(run: Run) -> Iterator[str]:
    if (count := run.fixed_scenarios) == 1:
        yield "Every game had the same scenario, so the intervals say nothing of other scenarios."
    elif count:
        yield f"The games were dealt from {count:,} fixed scenarios, so the intervals say nothing of others."
        games = len({game.number for game in run.games})
        if games != (even := even_matches(count, games)) and len(run.games[0].match.seats) == 2:
            yield f"They came up unevenly in {games:,} games; {even:,} would have each in both seats alike."


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
