"""`parley test` and `parley compare`."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from parley_arena.entries.specs import (
    SPEC_HELP,
    Entrant,
    is_prompt,
    load_entrant,
    with_distinct_names,
)
from parley_arena.loop import run_async
from parley_arena.models import BASELINE, ModelOptions
from parley_arena.settings import rulebook_of
from parley_arena.workbench.bench import INTERRUPTED, Bench, split_rules
from parley_arena.workbench.saved import Run, check_writable, write_run
from parley_cli import models
from parley_cli.run_report import print_game, print_summary, print_verdict
from parley_cli.terminal import say, show_warnings
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings

Spec = Annotated[str, typer.Argument(help=SPEC_HELP)]
Games = Annotated[int, typer.Option("-n", "--games", min=1, max=100_000, help="How many games to play.")]
Seed = Annotated[int | None, typer.Option("-s", "--seed", help="The same seed gives the same scenarios.")]
Rules = Annotated[str, typer.Option("--rules", "--game", help="A rule set.")]
Against = Annotated[
    str | None,
    typer.Option(help="Any SPEC.  [default: for a prompt baseline, the model with no strategy; else thirds]"),
]
MoveSeconds = Annotated[
    float | None,
    typer.Option(min=0.01, max=86_400, help="For each move.  [default: 300 with a model; else 10]"),
]


def test(
    spec: Spec,
    games: Games = 10,
    seed: Seed = None,
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show every game, turn by turn.")] = False,
    reasoning: Annotated[
        bool, typer.Option("--reasoning", help="Show the thinking too; implies -v.")
    ] = False,
    save: Annotated[Path | None, typer.Option(help="Write the whole run to this JSON file.")] = None,
    concurrency: models.Concurrency = None,
    rules: Rules = "challenge",
    against: Against = None,
    move_seconds: MoveSeconds = None,
    provider: models.Provider = None,
    model: models.Name = None,
    thinking: models.Thinking = None,
    base_url: models.BaseUrl = None,
    max_calls: models.MaxCalls = None,
) -> None:
    """Play a strategy prompt, or any bot, in alternating seats, and sum up its scores."""
    options = ModelOptions(provider, model, thinking, base_url, max_calls, concurrency)
    subjects, opponent = _load([spec], against, rules, options)
    bench = Bench(opponent, rules, games, _or_random(seed), move_seconds, options, say)
    (run,) = _play(bench, subjects, [save] if save else [])
    if verbose or reasoning:
        print()
        for index in range(len(run.games)):
            print_game(run, index, reasoning)
    if run.games:
        print_summary([run])
    _conclude(run, options, save if run.games else None)


def compare(
    first: Spec,
    second: Spec,
    games: Games = 20,
    seed: Seed = None,
    save: Annotated[Path | None, typer.Option(help="A folder for the runs, a.json and b.json.")] = None,
    concurrency: models.Concurrency = None,
    rules: Rules = "challenge",
    against: Against = None,
    move_seconds: MoveSeconds = None,
    provider: models.Provider = None,
    model: models.Name = None,
    thinking: models.Thinking = None,
    base_url: models.BaseUrl = None,
    max_calls: models.MaxCalls = None,
) -> None:
    """Play two strategies on the same scenarios, and say whether the difference is more than noise."""
    options = ModelOptions(provider, model, thinking, base_url, max_calls, concurrency)
    subjects, opponent = _load([first, second], against, rules, options)
    bench = Bench(opponent, rules, games, _or_random(seed), move_seconds, options, say)
    runs = _play(bench, subjects, [save / "a.json", save / "b.json"] if save else [])
    if runs[0].games:
        print_summary(runs)
    if len(runs) == 2:
        print_verdict(*runs)
    _conclude(runs[-1], options, save if runs[0].games else None)


def _or_random(seed: int | None) -> int:
    return secrets.randbelow(1_000_000) if seed is None else seed


def _load(
    specs: Sequence[str], against: str | None, rules: str, options: ModelOptions
) -> tuple[list[Entrant], Entrant]:
    split_rules(rules)
    rulebook = rulebook_of(Settings(id="workbench", game=rules))
    against = against or (BASELINE if any(map(is_prompt, specs)) else "thirds")
    *subjects, opponent = with_distinct_names(
        load_entrant(spec, options, rulebook) for spec in (*specs, against)
    )
    return subjects, opponent


def _play(bench: Bench, subjects: Sequence[Entrant], paths: Sequence[Path]) -> list[Run]:
    show_warnings()
    for path in paths:
        check_writable(path)
    runs = run_async(bench.models.closing_after(bench.play_each(subjects)))
    for run, path in zip(runs, paths, strict=False):
        # A run that never got going must not replace one that did.
        if run.games:
            write_run(run, path)
    return runs


def _conclude(last: Run, options: ModelOptions, saved_to: Path | None) -> None:
    if options.usage and (last.games or options.usage.input_tokens):
        print(models.describe_usage(options.usage))
    if saved_to:
        print(f"Saved to {saved_to}")
    if last.stopped == INTERRUPTED:
        raise typer.Exit(130)
    if last.stopped:
        raise Refusal("unavailable", last.stopped)
