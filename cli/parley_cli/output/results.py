"""Results, printed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from rich import box
from rich.table import Table

from parley_arena.results.record import Match, Results
from parley_arena.results.saved_run import Run, Stats, saved_run
from parley_arena.results.statistics import difference, is_spoiled, unspoiled_scores
from parley_arena.results.tables import interval, number, percent
from parley_cli.output.terminal import console, plain, print_figures, say, standings_table, warn
from parley_cli.output.transcript import print_match
from parley_cli.output.usage import print_usage, usage_figures
from parley_protocol.scenario_sets import even_matches, scenarios_in


def print_results(results: Results, game: str, with_matches: bool, with_notes: bool) -> None:
    has_one_scenario = len(scenarios_in(results.header.scenario)) == 1
    for at, match in enumerate(results.matches if with_matches else ()):
        title = f"Game {at}" if results.is_comparison else f"Match {at + 1} of {results.info.played}"
        print_match(match.record, title, notes=with_notes, setup=at == 0 or not has_one_scenario)
    if results.is_comparison:
        console.print("\n" + plain(f"{game}, seed {results.seed}"), style="bold")
        print_comparison(results)
    else:
        print_standings(results, game)


def print_standings(results: Results, game: str) -> None:
    info = results.info
    played = f"{info.played:,} match{'es' * (info.played != 1)}"
    title = "The other entrants" if results.let_down else "Standings"
    if results.not_a_result:
        title = f"Not a result. {title}"
    if info.status != "finished":
        title, played = f"{title} so far,", f"{info.played:,} of {info.scheduled:,} matches"
    if standings := [row for row in results.standings if row.name not in results.let_down]:
        console.print(standings_table(standings, f"{title} after {played} of {game}"))
    for note in info.ranking_notes:
        say(note)
    print_usage({row.name: row.usage for row in results.standings})
    if results.seed is not None:
        say(f"--seed {results.seed} plays it again.")


def warn_about(results: Results) -> None:
    """What the host of a run should look into, on standard error."""
    for pair in results.one_sided:
        warn(
            f"One-sided: {pair.gainer} led {pair.giver} by {pair.lead:.3f} in their {pair.deals:,} deals, "
            f"where their other deals suggest {pair.expected_lead:.3f}. That is no proof; read their matches."
        )
    count, matches = len(scenarios_in(results.header.scenario)), results.info.settings.matches_per_pair
    if count > 1 and matches != (even := even_matches(count, matches)) and len(results.info.seats) == 2:
        warn(f"The {count:,} scenarios came up unevenly in {matches:,} games; {even:,} would be even.")


def print_prompts(match: Match, title: str) -> None:
    for asked in match.line.prompts:
        who = f"{title}, turn {asked.turn}, {match.line.seats[match.line.turns[asked.turn].seat]}"
        for part, text in (("system instruction", asked.system), ("question", asked.question)):
            if text is not None:
                print(plain(f"=== {who}: {part}\n{text}\n", keep_lines=True))


def print_comparison(results: Results) -> None:
    """One or two entrants stand side by side, and more in a leaderboard."""
    runs = {
        name: saved_run(results, name)
        for name in results.info.entrants
        if name in results.info.settings.challengers
    }
    ranked = [row for row in results.standings if runs[row.name].stats.mean is not None]
    if len(runs) > 2:
        console.print(standings_table(ranked, f"Mean score against {_against(runs.values())}"))
        if any(by_opponent := [_by_opponent(runs[row.name]) for row in ranked]):
            labels = list(dict.fromkeys(label for each in by_opponent for label in each))
            rows = [
                [row.name, *(each.get(label, "–") for label in labels)]
                for row, each in zip(ranked, by_opponent, strict=True)
            ]
            print_figures(["Bot", *labels], rows)
        print_usage({run.name: run.stats.usage for run in runs.values()})
        order = [row.name for row in ranked]
    else:
        _print_side_by_side(list(runs.values()))
        order = [name for name, run in runs.items() if not run.stats.not_a_result]
    _print_models(results)
    for caveat in _caveats(results, runs.values()):
        console.print(plain(caveat), style="yellow")
    for first, second in pairwise(order):
        _print_verdict(results, first, second)
    if len(order) > 2:
        console.print("Each verdict is at 95% by itself. Among many, expect a false one now and then.")


def _print_side_by_side(runs: Sequence[Run]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(plain(f"Against {_against(runs)}"))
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


def _against(runs: Iterable[Run]) -> str:
    return ", ".join(dict.fromkeys(game.against for run in runs for game in run.games))


def _print_verdict(results: Results, first: str, second: str) -> None:
    gap = difference(results.games_of(first), results.games_of(second))
    if gap is None:
        console.print(plain(f"Too few scenarios were played by both {first} and {second} to compare."))
        return
    unit = "games" if results.header.fixed_scenario else "scenarios"
    spread = f"95% interval {gap.low:+.3f} to {gap.high:+.3f}, over {gap.pairs:,} {unit}"
    console.print(plain(f"{first} minus {second}: {gap.mean:+.3f} ({spread})."))
    if not gap.is_noise:
        console.print(
            plain(f"{first if gap.mean > 0 else second} is better: the difference is more than noise."),
            style="bold",
        )
        return
    console.print("The difference is within noise.", style="bold")
    if gap.games_to_tell:
        console.print(f"If it is real, showing that takes roughly {gap.games_to_tell:,} games.")


def _figures(stats: Stats) -> dict[str, str]:
    return {
        "Games": f"{stats.games_played:,}",
        "Mean score": number(stats.mean),
        "95% interval": interval(stats.low, stats.high),
        "Median": number(stats.median),
        "Min": number(stats.min),
        "Max": number(stats.max),
        "Standard deviation": number(stats.std),
        "Deal rate": percent(stats.deal_rate),
        "Pareto-efficient deals": percent(stats.pareto_efficiency),
        "Joint welfare of deals": percent(stats.welfare),
    }


def _by_opponent(run: Run) -> dict[str, str]:
    scores: dict[str, list[float]] = {game.against: [] for game in run.games}
    if len(scores) < 2 or run.stats.not_a_result:
        return {}
    for game in run.games:
        scores[game.against] += [] if game.user_score is None else [game.user_score]
    return {plain(f"v {name}"): number(fmean(each) if each else None) for name, each in scores.items()}


def _print_models(results: Results) -> None:
    names = defaultdict(list)
    for name, origin in results.origins.items():
        if origin.model and origin.model.model:
            names[f"{origin.model.model} ({origin.model.provider})"].append(name)
    for model, played in names.items():
        console.print(plain(f"Played by {model}: {', '.join(played)}."))


def _caveats(results: Results, runs: Iterable[Run]) -> Iterator[str]:
    for run in runs:
        yield from [run.stats.not_a_result] if run.stats.not_a_result else _lost_turns(results, run)
        if unscored := sum(game.user_score is None for game in run.games):
            yield f"Games of {run.name} that another forfeited, or that were void: {unscored:,}."
    if any(row.correction for row in results.standings):
        yield "Each mean is corrected for the opponents met."
    if results.stopped:
        yield "The run was stopped before its last game."
    if (count := len(scenarios_in(results.header.scenario))) == 1:
        yield "Every game had the same scenario, so the intervals say nothing of other scenarios."
    elif count:
        yield f"The games were dealt from {count:,} fixed scenarios, so the intervals say nothing of others."


def _lost_turns(results: Results, run: Run) -> Iterator[str]:
    turns = [(game.match.seats[turn.seat], turn) for game in run.games for turn in game.match.turns]
    for (name, fault), lost in Counter((name, turn.fault) for name, turn in turns if turn.fault).items():
        yield f"Turns that {name} lost ({fault}): {lost:,}."
    if any(player.as_harness for player in run.players.values()):
        unusable = (name for name, turn in turns if turn.usage and turn.usage.unusable and not turn.fault)
        for name, answers in Counter(unusable).items():
            yield f"Answers of {name} that were unusable, and were played as a reject: {answers:,}."
    if spoiled := sum(is_spoiled(game.match) for game in run.games):
        rest = unspoiled_scores(results.games_of(run.name)).values()
        mean = f"; without those, its mean is {fmean(rest):.3f}" if rest else ""
        yield f"The provider spoiled {spoiled:,} of the games of {run.name}{mean}."
