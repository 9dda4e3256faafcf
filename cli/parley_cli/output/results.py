"""A run's progress, its results and its matches, printed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from parley_arena.results import tables
from parley_arena.results.caveats import caveats, lost_turns, models_played
from parley_arena.results.match import Match, narrator_of
from parley_arena.results.record import Results
from parley_arena.results.statistics import Comparison
from parley_arena.results.tables import Row
from parley_cli.output.terminal import console, plain, print_figures, print_table, say, standings_table, warn
from parley_protocol.narration import Block, Line
from parley_protocol.records import MatchRecord
from parley_protocol.scenario_sets import even_matches

_STYLES = {"plain": "", "heading": "bold", "speech": "italic", "warning": "yellow", "note": "dim"}
_MOST_PAIRS_LISTED = 28


@contextmanager
def progress_bar(names_the_game: bool) -> Iterator[Callable[[str, int, int], None]]:
    """On standard error, and only if that is a terminal. It appears when it is first given figures."""
    name, stderr = [TextColumn("{task.description}", markup=False)] * names_the_game, Console(stderr=True)
    columns = (*name, BarColumn(), MofNCompleteColumn(), TextColumn("matches"), TimeRemainingColumn())
    progress = Progress(*columns, console=stderr, transient=True, redirect_stdout=False)
    bar = progress.add_task("", total=None)

    def show(game: str, played: int, scheduled: int) -> None:
        if stderr.is_terminal:
            progress.update(bar, description=plain(game), completed=played, total=scheduled)
            progress.start()

    try:
        yield show
    finally:
        progress.live.stop()


def print_results(results: Results, game: str, with_matches: bool, with_notes: bool) -> None:
    has_one_scenario = results.sampling.fixed_scenarios == 1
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
    if results.ranking:
        console.print(standings_table(results.ranking, f"{title} after {played} of {game}"))
    # It takes a replay of every match, which is nothing beside a model's time.
    if results.models:
        print_figures(tables.figures(_entrant_rows(results), tables.CONDUCT))
    print_figures(tables.usage(results.standings))
    _print_differences(results)
    for caveat in caveats(results):
        say(caveat)
    if results.seed is not None:
        say(f"--seed {results.seed} plays it again.")


def warn_about(results: Results) -> None:
    """What the host of a run should look into, on standard error."""
    for pair in results.one_sided:
        warn(
            f"One-sided: {pair.gainer} led {pair.giver} by {pair.lead:.3f} in their {pair.deals:,} deals, "
            f"where their other deals suggest {pair.expected_lead:.3f}. That is no proof; read their matches."
        )
    count, matches = results.sampling.fixed_scenarios, results.info.settings.matches_per_pair
    if count > 1 and matches != (even := even_matches(count, matches)) and len(results.info.seats) == 2:
        warn(f"The {count:,} scenarios came up unevenly in {matches:,} games; {even:,} would be even.")


def print_match(
    record: MatchRecord, title: str | None = None, *, notes: bool = True, setup: bool = True
) -> None:
    """Live or finished. Leave out `setup` if the match before had the same."""
    narrator = narrator_of(record, notes)
    _print_blocks([Line(f"{title or f'Match {record.id}'}: {narrator.lineup()}", "heading")])
    _print_blocks(narrator.setup() if setup else ())
    _print_blocks(narrator.play())
    console.print()
    _print_blocks(narrator.result())
    console.print()


def _print_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Line):
            indent = 0 if block.style == "heading" else 4 if block.is_detail else 2
            for part in Text(plain(block.text)).wrap(console, console.width - indent):
                console.print(" " * indent + part.plain.rstrip(), style=_STYLES[block.style], soft_wrap=True)
        else:
            print_table(block.headings, block.rows, block.text_columns, block.footer)


def print_prompts(match: Match, title: str) -> None:
    for asked in match.line.prompts:
        who = f"{title}, turn {asked.turn}, {match.line.seats[match.line.turns[asked.turn].seat]}"
        for part, text in (("system instruction", asked.system), ("question", asked.question)):
            if text is not None:
                print(plain(f"=== {who}: {part}\n{text}\n", keep_lines=True))


def print_comparison(results: Results) -> None:
    """One or two entrants stand side by side, and more in a leaderboard."""
    rows = _entrant_rows(results)
    if len(results.standings) > 2:
        console.print(standings_table(results.ranking, f"Mean score against {tables.against(results)}"))
        for columns in (tables.CONDUCT, tables.DEALS):
            print_figures(tables.figures(rows, columns))
        print_figures(_by_opponent(results, rows))
        print_figures(tables.usage(results.standings))
    else:
        _print_side_by_side(results, sorted(rows, key=lambda row: results.info.entrants.index(row["name"])))
        print_figures(tables.usage(row for row in results.standings if row.name in results.let_down))
    for line in models_played(results):
        console.print(plain(line))
    for caveat in filter(None, (results.not_a_result, *lost_turns(results), *caveats(results))):
        console.print(plain(caveat), style="yellow")
    _print_differences(results)


def _print_side_by_side(results: Results, rows: Sequence[Row]) -> None:
    names, usages = [row["name"] for row in rows], {row.name: row.usage for row in results.standings}
    columns = {**tables.SCORE, **tables.SPREAD, **tables.CONDUCT, **tables.DEALS}
    _, *figures = zip(*tables.figures(rows, columns), strict=True)
    _, *by_opponent = zip(*_by_opponent(results, rows), strict=True)
    usage = zip(tables.USAGE, *(tables.usage_cells(usages[name]) for name in names), strict=True)
    print_figures(
        [
            (f"Against {tables.against(results)}", *names),
            ("Games", *(f"{len(results.sides[name]):,}" for name in names)),
            *figures,
            *by_opponent,
            *(usage if any(map(usages.get, names)) else ()),
        ]
    )


def _entrant_rows(results: Results) -> list[Row]:
    rows = results.entrant_rows()
    return [row for row in rows if row["mean"] is not None and row["name"] not in results.let_down]


def _by_opponent(results: Results, rows: Sequence[Row]) -> tables.Table:
    """With one opponent each, it has only the names."""
    means = {(row["name"], row["opponent"]): row["mean"] for row in results.entrant_rows("opponent")}
    met = {opponent for _, opponent in means if len(means) > len(results.standings)}
    opponents = [name for name in results.info.entrants if name in met]
    return [
        ["Bot", *(f"v {name}" for name in opponents)],
        *(
            [row["name"], *(tables.number(means.get((row["name"], name))) for name in opponents)]
            for row in rows
        ),
    ]


def _print_differences(results: Results) -> None:
    comparisons = results.comparisons()
    if len(comparisons) == 1:
        _print_verdict(comparisons[0], results.sampling.is_set)
    elif len(comparisons) > _MOST_PAIRS_LISTED:
        found = sum(each["is_significant"] for each in comparisons)
        say(f"{found:,} of the {len(comparisons):,} pairs differ by more than noise; --json lists them.")
    elif comparisons:
        print_figures(tables.differences(comparisons, results.sampling.is_set))


def _print_verdict(gap: Comparison, is_set: bool) -> None:
    first, second = gap["a"], gap["b"]
    if gap["low"] is None:
        console.print(plain(f"Too few scenarios were played by both {first} and {second} to compare."))
        return
    unit = "scenarios" if is_set else "samples"
    spread = f"95% interval {gap['low']:+.3f} to {gap['high']:+.3f}, over {gap['samples']:,} {unit}"
    console.print(plain(f"{first} minus {second}: {gap['difference']:+.3f} ({spread})."))
    better = f"{first if gap['difference'] > 0 else second} is better: the difference is more than noise."
    console.print(plain(better) if gap["is_significant"] else "The difference is within noise.", style="bold")
    if gap["needed"]:
        needed = f"{gap['needed']:,} {'scenarios' if is_set else 'games'}"
        console.print(f"If it is real, an 80% chance of showing that takes roughly {needed}.")
