"""Carrying a plan out. Every command and the library play through `carry_out`."""

import asyncio
import dataclasses
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from parley_arena.entrants.entrant import Entrant, running
from parley_arena.entrants.loader import Loader
from parley_arena.entrants.luck import derived_seed, globals_restored
from parley_arena.hosting.process import allow_many_open_files, run_async
from parley_arena.results.record import Results
from parley_arena.runs.batches.dispatch import Dispatcher, can_be_batched
from parley_arena.runs.field import Field, load_field, with_roles
from parley_arena.runs.local_referee import LocalReferee
from parley_arena.runs.outputs import Outputs
from parley_arena.runs.plan import Plan, PlannedGame
from parley_arena.runs.progress import Progress
from parley_arena.runs.record import results_of
from parley_arena.runs.settings import rulebook_of
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.names import clean_name
from parley_protocol.plugins import Plugins
from parley_sdk import StopPlaying
from parley_sdk.coroutines import run_blocking, run_without_loop
from parley_server.export.lines import LocalRun
from parley_server.referee.creation import new_state
from parley_server.referee.scheduling.local_formats import COMPARISON, ONE_MATCH
from parley_server.referee.state import hash_secret
from parley_server.referee.tournament import Effects, Tournament

if TYPE_CHECKING:
    from parley_arena.runs.pages import Pages

logger = logging.getLogger("parley_arena")

INTERRUPTED = "The run was interrupted."


@dataclass(frozen=True)
class Command:
    """What a command adds to a run. It also gets timed moves, and the results so far when play is stopped."""

    outputs: Outputs
    warn: Callable[[str], None]
    echo: Callable[[str, str], None] | None
    """Gets a handed-in entry's name and what it prints."""
    show_progress: Callable[[str, int, int], None]
    """Gets a game's name, and how many of its matches have been played and are scheduled."""
    is_watched: bool = False


def carry_out(plan: Plan, command: Command | None = None) -> dict[str, Results]:
    """The results by the name of each game. Whatever can't be played or saved is refused before any move."""
    with ExitStack() as stack:
        if not command:
            stack.enter_context(globals_restored())
        fields = {game.name: stack.enter_context(loaded(plan, game, command)) for game in plan.games}
        if command:
            allow_many_open_files()
            progress = stack.enter_context(command.outputs.begin(plan, fields, command.warn))
        else:
            progress = Progress()
        work = plan.models.closing_after(_play_all(plan, fields, progress, command))
        if command:
            results = run_async(work)
            command.outputs.write(results, fields, progress, command.warn)
            return results
        return run_without_loop(work) if all(map(_is_sync, fields.values())) else run_blocking(work)


@contextmanager
def loaded(plan: Plan, game: PlannedGame, command: Command | None = None) -> Iterator[Field]:
    rulebook, given = (
        rulebook_of(game.settings),
        [*(each for _, each in plan.entrants), *(plan.against or ())],
    )
    warn, echo = (command.warn, command.echo) if command else (logger.warning, None)
    own_folders = command.outputs.folders if command else ()
    seed = game.settings.seed
    with Loader(rulebook, plan.models, plan.processes, warn, echo, own_folders, given, seed) as loader:
        yield load_field(plan, game, rulebook, loader)


def _is_sync(field: Field) -> bool:
    return all(each.is_sync for each in (*field.entrants, *_house_bots(field)))


def _house_bots(field: Field) -> list[Entrant]:
    bots = Plugins().bots
    names = {*field.house.values(), *field.settings.house} & set(bots.names())
    return [Entrant(name, bots.load(name)) for name in names]


def _plays_in_batches(plan: Plan, field: Field, command: Command | None) -> bool:
    """Not when it is watched, since pages need the moves as they are made."""
    is_possible = all(map(can_be_batched, (*field.entrants, *_house_bots(field))))
    is_possible &= not (plan.processes.python or (command and command.is_watched))
    if plan.executor and not is_possible:
        raise Refusal(
            "bad_setting",
            "workers play only sync bots in Python. Prompts, handed-in entries, JavaScript, "
            "--python and --watch need this machine",
        )
    return is_possible


async def _play_all(
    plan: Plan, fields: Mapping[str, Field], progress: Progress, command: Command | None
) -> dict[str, Results]:
    results: dict[str, Results] = {}
    async with AsyncExitStack() as stack:
        ready = {
            name: await _prepare(plan, field, progress, command, stack) for name, field in fields.items()
        }
        pages = await stack.enter_async_context(_pages()) if command and command.is_watched else None
        for name, (field, local, batches) in ready.items():
            local.tournament.carry_on_from(progress.moves_of(name))
            if command and pages:
                command.warn(f"Watch at {await pages.show(local)}")

            async def after_step(
                tournament: Tournament, effects: Sequence[Effects], name: str = name
            ) -> None:
                progress.keep(name, effects)
                if pages:
                    await pages.store(effects)
                if command:
                    command.show_progress(name, tournament.played, tournament.schedule.scheduled)
                    # Lets Ctrl-C in, even among bots that never wait.
                    await asyncio.sleep(0)

            began, retries, stopped = time.monotonic(), _retries(plan), None
            try:
                if batches:
                    await batches.play(local, field, progress.moves_of(name), after_step)
                if local.is_on():
                    # After batches, the entrants' own processes start only if a match was left for them.
                    late = field.entrants if batches else []
                    await stack.enter_async_context(running(late, field.settings, field.rulebook))
                    is_one_each = batches is not None and not batches.only_waits
                    await local.play(after_step, _matches_at_once(plan, field), is_one_each)
            except (StopPlaying, asyncio.CancelledError) as stop:
                if not command:
                    raise
                stopped = f"a bot stopped the run: {stop}" if isinstance(stop, StopPlaying) else INTERRUPTED
            run = _local_run(field, stopped, time.monotonic() - began, _retries(plan) - retries)
            results[name] = results_of(local.tournament, local.logs, run, field.entrants)
            if stopped:
                break
    return results


async def _prepare(
    plan: Plan, field: Field, progress: Progress, command: Command | None, stack: AsyncExitStack
) -> tuple[Field, LocalReferee, Dispatcher | None]:
    """Load the entrants where they will play, and enter those that can."""
    warn = command.warn if command else logger.warning
    settings = (
        field.settings if field.settings.seed is not None else replace(field.settings, seed=progress.seed)
    )
    if at_once := _matches_at_once(plan, field):
        settings = replace(settings, concurrency=min(settings.concurrency, at_once))
    if not (command and command.is_watched):
        settings = replace(settings, pace_seconds=0)
    secret = progress.secret or _secret(settings.seed, field.entrants)
    state = replace(new_state(settings, "tournament", Plugins(), secret, time.time()), secret=secret)
    batches, started, left_out = None, None, dict[str, str]()
    if _plays_in_batches(plan, field, command):
        batches = stack.enter_context(closing(Dispatcher(plan, state, command is not None, warn)))
        started = await batches.load(field)
    if started is None:
        entrants = [_with_own_seed(each, secret) for each in field.entrants]
        batches, (started, left_out) = (
            None,
            await stack.enter_async_context(
                running(entrants, settings, field.rulebook, state.repeats_scenarios)
            ),
        )
    if left_out and settings.format in (COMPARISON, ONE_MATCH):
        name, cause = next(iter(left_out.items()))
        raise Refusal("bad_file", f"{name} can't play: {cause}")
    field.loader.left_out |= left_out
    for name, cause in field.loader.left_out.items():
        warn(f"Left out: {name}: {cause}")
    field = with_roles(dataclasses.replace(field, settings=settings, entrants=started))
    local = LocalReferee(state, field.entrants, is_timed=command is not None, raise_errors=plan.raise_errors)
    return field, local, batches


def _secret(seed: int | None, entrants: Iterable[Entrant]) -> str:
    """An entry knows no hash but its own, so even a guessed seed doesn't give it the scenarios."""
    hashes = sorted(str(each.origin.sha256) for each in entrants if each.origin.is_handed_in)
    return hash_secret(" ".join([f"seed {seed}", *hashes]))


def _with_own_seed(entrant: Entrant, secret: str) -> Entrant:
    if not entrant.origin.is_handed_in:
        return entrant
    return dataclasses.replace(
        entrant, origin=replace(entrant.origin, seed=derived_seed(secret, entrant.name))
    )


def _matches_at_once(plan: Plan, field: Field) -> int | None:
    """A turn's clock runs while its call queues, so there are no more matches than calls at once."""
    return (
        plan.models.calls_at_once
        if any(each.origin.model for each in field.entrants)
        else plan.models.concurrency
    )


def _retries(plan: Plan) -> int:
    return usage.retries if (usage := plan.models.usage) else 0


def _local_run(field: Field, stopped: str | None, elapsed: float, retries: int) -> LocalRun:
    return LocalRun(
        entrants={clean_name(each.name): each.origin for each in field.entrants},
        left_out=field.loader.left_out,
        unsandboxed=field.loader.is_unsandboxed,
        stopped=stopped,
        elapsed=round(elapsed, 1),
        retries=retries,
    )


def _pages() -> AbstractAsyncContextManager["Pages"]:
    # Here, so that a run that nobody watches loads no server.
    from parley_arena.runs.pages import serving_pages

    return serving_pages()


def opening_prompt(plan: Plan) -> tuple[str, str, dict[str, Any]]:
    """The system instruction, question and schema of the first entrant's first turn."""
    with loaded(plan, plan.games[0]) as field:
        entrant, settings = field.entrants[0], field.settings
    if not isinstance(bot := entrant.bot, PromptedBot):
        raise Refusal("bad_setting", f"{entrant.name} is not a prompt, so it has none to show")
    rulebook = rulebook_of(replace(settings, seed=Progress().seed) if settings.seed is None else settings)
    game, taken = rulebook.game, rulebook.seats[0]
    lineup = [entrant.name if seat == taken else "" for seat in rulebook.seats]
    match = MatchState(game, rulebook.config, rulebook.scenario(0, lineup, 0))
    for seat, view in match.turns():
        if seat == taken:
            break
        match.apply(seat, game.default(view))
    dialogue = bot.dialogue(game, game.view(match.state, taken), taken)
    return dialogue.system_instruction(bot.strategy), dialogue.question(), dialogue.schema
