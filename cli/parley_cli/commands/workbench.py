"""`parley test` and `parley compare`."""

import json
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated

import typer

from parley_arena.entrants.loader import Loader, ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.sandbox.program import Limits
from parley_arena.entrants.specs import SPEC_HELP
from parley_arena.results.saved_run import Run
from parley_arena.runs.plan import Trial, set_up
from parley_arena.runs.progress import keep_progress, plan_of
from parley_arena.runs.study import specs_from
from parley_arena.workbench.bench import INTERRUPTED, Bench
from parley_arena.workbench.saved import check_writable, write_run
from parley_cli import models
from parley_cli.options import GAME_HELP, ConfigOption, ResumeOption, ScenarioOption
from parley_cli.run_report import print_comparison, print_game, print_summary
from parley_cli.sandbox_options import Echo, InProcessOption, MemoryOption, PythonOption, StartOption
from parley_cli.terminal import plain, say, show_warnings, warn
from parley_cli.usage_report import describe_usage
from parley_protocol.errors import Refusal


def _games(default: int) -> object:
    return typer.Option(
        "-n", "--games", min=1, max=100_000, help=f"Against each opponent.  [default: {default}]"
    )


_TEST_GAMES, _COMPARE_GAMES = 10, 20

Seed = Annotated[int | None, typer.Option("-s", "--seed", help="The same seed gives the same scenarios.")]
Against = Annotated[
    list[str] | None,
    typer.Option(help="Any SPEC; repeat it for several.  [default: a prompt's baseline, or the house bot]"),
]
MoveSeconds = Annotated[
    float | None,
    typer.Option(min=0.01, max=86_400, help="For each move.  [default: 300 with a model; else 10]"),
]
Harness = Annotated[
    bool, typer.Option("--harness", help="Play under the conditions of the Negotiation Challenge's harness.")
]


@models.with_model_options
def test(
    spec: Annotated[str, typer.Argument(help=SPEC_HELP)],
    games: Annotated[int | None, _games(_TEST_GAMES)] = None,
    seed: Seed = None,
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show every game, turn by turn.")] = False,
    reasoning: Annotated[
        bool, typer.Option("--reasoning", help="Show the thinking too; implies -v.")
    ] = False,
    show_prompt: Annotated[
        bool, typer.Option("--show-prompt", help="Print what the model would first be asked, and stop.")
    ] = False,
    save: Annotated[Path | None, typer.Option(help="Write the whole run to this JSON file.")] = None,
    resume: ResumeOption = None,
    game: Annotated[
        str | None, typer.Option("--game", "--rules", help=f"{GAME_HELP}  [default: challenge]")
    ] = None,
    config: ConfigOption = None,
    scenario: ScenarioOption = None,
    against: Against = None,
    move_seconds: MoveSeconds = None,
    harness: Harness = False,
    in_process: InProcessOption = False,
    python: PythonOption = None,
    memory_mb: MemoryOption = Limits.memory_mb,
    start_seconds: StartOption = None,
    *,
    options: ModelOptions,
) -> None:
    """Play a strategy prompt, or any bot, in each seat in turn, and sum up its scores."""
    options.harness, options.only_shown = harness, show_prompt
    flags = {"scenario": scenario, "matches_per_pair": games, "seed": seed, "move_seconds": move_seconds}
    with Loader(
        options, ProcessOptions(in_process, python, memory_mb, start_seconds), warn, Echo()
    ) as loader:
        trial = set_up([spec], against or (), loader, config, _TEST_GAMES, game=game, **flags)
        if show_prompt:
            system, question, schema = trial.seeded(_any_seed()).opening_prompt(trial.subjects[0])
            parts = {"System instruction": system, "First turn": question, "Schema": json.dumps(schema)}
            print(
                plain("\n\n".join(f"=== {title}\n{text}" for title, text in parts.items()), keep_lines=True)
            )
            return
        ((run,),) = played = _play([trial], loader, [[save]] if save else [], resume, save)
    if verbose or reasoning:
        print()
        for index in range(len(run.games)):
            print_game(run, index, reasoning)
    if run.games:
        print_summary([run])
    _conclude(played, options, save)


@models.with_model_options
def compare(
    specs: Annotated[list[str] | None, typer.Argument(metavar="SPEC SPEC...", help=SPEC_HELP)] = None,
    games: Annotated[int | None, _games(_COMPARE_GAMES)] = None,
    seed: Seed = None,
    save: Annotated[
        Path | None, typer.Option(help="A folder for the runs: a.json, b.json and so on.")
    ] = None,
    resume: ResumeOption = None,
    game: Annotated[
        list[str] | None,
        typer.Option("--game", "--rules", help=f"{GAME_HELP} Repeat it for several.  [default: challenge]"),
    ] = None,
    config: ConfigOption = None,
    scenario: ScenarioOption = None,
    against: Against = None,
    move_seconds: MoveSeconds = None,
    harness: Harness = False,
    in_process: InProcessOption = False,
    python: PythonOption = None,
    memory_mb: MemoryOption = Limits.memory_mb,
    start_seconds: StartOption = None,
    *,
    options: ModelOptions,
) -> None:
    """Play strategies or models on the same scenarios, and say which differences are more than noise."""
    if len(specs := specs_from(config, specs)) < 2:
        raise typer.BadParameter("it takes two SPECs or more; `parley test` tries one")
    options.harness = harness
    flags = {"scenario": scenario, "matches_per_pair": games, "seed": seed, "move_seconds": move_seconds}
    with Loader(
        options, ProcessOptions(in_process, python, memory_mb, start_seconds), warn, Echo()
    ) as loader:
        trials = [
            set_up(specs, against or (), loader, config, _COMPARE_GAMES, game=each, **flags)
            for each in list[str | None](dict.fromkeys(game or ())) or [None]
        ]
        played = _play(trials, loader, _files_in(save, trials) if save else [], resume, save and save / "run")
    for runs in played:
        if runs[0].games:
            print_comparison(runs)
    _conclude(played, options, save)


def _any_seed() -> int:
    return secrets.randbelow(1_000_000)


def _files_in(folder: Path, trials: Sequence[Trial]) -> list[list[Path]]:
    """With several games, each has a folder of its own."""
    places = range(len(trials[0].subjects))
    names = [f"{ascii_lowercase[at] if at < len(ascii_lowercase) else at + 1}.json" for at in places]
    folders = [folder / trial.settings.game.replace(":", "-") for trial in trials]
    return [[each / name for name in names] for each in (folders if len(trials) > 1 else [folder])]


def _play(
    trials: Sequence[Trial],
    loader: Loader,
    files: Sequence[Sequence[Path]],
    resume: Path | None,
    saved_as: Path | None,
) -> list[list[Run]]:
    """A run that is to be saved and calls a model keeps its progress unasked, until it is whole."""
    show_warnings()
    for path in (path for paths in files for path in paths):
        check_writable(path)
    entrants = (
        pair for each in trials for pair in zip(each.specs, each.subjects + each.opponents, strict=True)
    )
    plan, progress = plan_of((trial.settings for trial in trials), entrants), resume
    plan.drawn_seed = seed = _any_seed()
    if saved_as and loader.models.usage and not resume:
        progress = saved_as.with_name(f"{saved_as.name}.{plan.digest}.progress")
    if progress and (kept := keep_progress(progress, plan)):
        say(f"Carrying on from {progress}.")
        seed = kept.drawn_seed or 0
    bench = Bench(loader.models, say, progress)
    played = loader.run(bench.play([trial.seeded(seed) for trial in trials]))
    for runs, paths in zip(played, files, strict=False):
        for run, path in zip(runs, paths, strict=False):
            # A run that never got going must not replace one that did.
            if run.games:
                write_run(run, path)
    if progress and played[-1][-1].stopped and played[0][0].games:
        say(f"The same command carries on from {progress}.")
    elif progress and not resume:
        shutil.rmtree(progress)
    return played


def _conclude(played: Sequence[Sequence[Run]], options: ModelOptions, saved_to: Path | None) -> None:
    runs = [run for each in played for run in each]
    if options.usage and (runs[0].games or options.usage.input_tokens):
        print(describe_usage(options.usage, options.cost))
    if saved_to and runs[0].games:
        say(f"Saved to {saved_to}")
    if runs[-1].stopped == INTERRUPTED:
        raise typer.Exit(130)
    if failure := runs[-1].stopped or next(filter(None, (run.stats.not_a_result for run in runs)), None):
        raise Refusal("unavailable", failure)
