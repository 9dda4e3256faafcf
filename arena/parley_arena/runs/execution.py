"""Carrying a plan out. Every command and the library play through `carry_out`."""

import asyncio
import dataclasses
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from parley_arena.entrants.entrant import Entrant, running
from parley_arena.entrants.loader import Loader
from parley_arena.entrants.luck import derived_seed, globals_restored
from parley_arena.hosting.process import allow_many_open_files, run_async
from parley_arena.results.record import Results
from parley_arena.runs.batches.dispatch import Dispatcher
from parley_arena.runs.field import Field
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
        stack.enter_context(globals_restored())
        progress = Progress(command.outputs.resume if command else None)
        fields = {
            game.name: stack.enter_context(_loaded(plan, game, progress, command)) for game in plan.games
        }
        if not command:
            is_sync = all(each.is_sync for field in fields.values() for each in field.all_bots)
            run = run_without_loop if is_sync else run_blocking
            return run(plan.models.closing_after(_play_all(plan, fields, progress, None)))
        allow_many_open_files()
        stack.enter_context(command.outputs.begin(plan, fields, progress, command.warn))
        results = run_async(plan.models.closing_after(_play_all(plan, fields, progress, command)))
        command.outputs.write(results, fields, progress, command.warn)
        return results


@contextmanager
def _loaded(plan: Plan, game: PlannedGame, progress: Progress, command: Command | None) -> Iterator[Field]:
    given = [*(each for _, each in plan.entrants), *(plan.against or ())]
    warn, echo = (command.warn, command.echo) if command else (logger.warning, None)
    own_folders = command.outputs.folders if command else ()
    rulebook = rulebook_of(replace(game.settings, seed=progress.seed_of(game.settings)))
    with Loader(rulebook, plan.models, plan.processes, warn, echo, own_folders, given) as loader:
        yield Field(plan, game, loader)


async def _play_all(
    plan: Plan, fields: Mapping[str, Field], progress: Progress, command: Command | None
) -> dict[str, Results]:
    games = {name: _GameInPlay(name, field, plan, progress, command) for name, field in fields.items()}
    results: dict[str, Results] = {}
    async with AsyncExitStack() as stack:
        for game in games.values():
            await game.prepare(stack)
        pages = None
        if command and command.is_watched:
            # Here, so that a run that nobody watches loads no server.
            from parley_arena.runs.pages import serving_pages

            pages = await stack.enter_async_context(serving_pages())
        for name, game in games.items():
            results[name] = await game.play(pages)
            if results[name].stopped:
                break
    return results


class _GameInPlay:
    """One game of a plan, from starting its entrants to its results."""

    def __init__(
        self, name: str, field: Field, plan: Plan, progress: Progress, command: Command | None
    ) -> None:
        self._name = name
        self._field = field
        self._plan = plan
        self._progress = progress
        self._command = command
        self._warn = command.warn if command else logger.warning
        self._is_watched = bool(command and command.is_watched)
        # A turn's clock runs while its call queues, so there are no more matches than calls at once.
        self._matches_at_once = plan.models.calls_at_once if field.has_model else plan.models.concurrency

    async def prepare(self, stack: AsyncExitStack) -> None:
        """Load the entrants where they will play, until `stack` closes, and enter those that can."""
        field, given, kept = self._field, self._field.settings, self._progress.kept
        field.change(
            seed=self._progress.seed_of(given),
            concurrency=min(given.concurrency, self._matches_at_once or given.concurrency),
            pace_seconds=given.pace_seconds if self._is_watched else 0,
        )
        secret, options, is_timed = kept.secret or _secret(field), self._plan.processes, bool(self._command)
        state = new_state(field.settings, "tournament", Plugins(), secret, time.time())
        state = replace(state, secret=secret)
        self._batches = stack.enter_context(closing(Dispatcher(field, state, options, is_timed, self._warn)))
        self._is_batched = await self._batches.load(self._is_watched)
        if not self._is_batched:
            entrants = [_with_own_seed(each, secret) for each in field.entrants]
            left_out = None if field.needs_everyone else field.loader.left_out
            field.entrants = await stack.enter_async_context(
                running(entrants, field.settings, field.rulebook, state.repeats_scenarios, left_out)
            )
        for name, cause in field.loader.left_out.items():
            self._warn(f"Left out: {name}: {cause}")
        field.give_roles()
        self._local = LocalReferee(
            state, field.entrants, is_timed=is_timed, raise_errors=options.raise_errors
        )

    async def play(self, pages: "Pages | None") -> Results:
        field, local, self._pages = self._field, self._local, pages
        local.tournament.carry_on_from(self._progress.moves[self._name])
        if pages:
            self._warn(f"Watch at {await pages.show(local)}")
        began, retries, stopped = time.monotonic(), _retries(self._plan), None
        try:
            await self._play_matches()
        except (StopPlaying, asyncio.CancelledError) as stop:
            if not self._command:
                raise
            stopped = f"a bot stopped the run: {stop}" if isinstance(stop, StopPlaying) else INTERRUPTED
        run = LocalRun(
            entrants={clean_name(each.name): each.origin for each in field.entrants},
            left_out=field.loader.left_out,
            unsandboxed=field.loader.is_unsandboxed,
            stopped=stopped,
            elapsed=round(time.monotonic() - began, 1),
            retries=_retries(self._plan) - retries,
        )
        return results_of(local.tournament, local.logs, run, field.entrants)

    async def _play_matches(self) -> None:
        field, local, batches = self._field, self._local, self._batches
        if not self._is_batched:
            await local.play(self._after_step, self._matches_at_once)
            return
        await batches.play(local, self._progress.moves[self._name], self._after_step)
        if local.is_on():
            # The entrants' own processes start only if a match was left for them.
            async with running(field.entrants, field.settings, field.rulebook):
                await local.play(self._after_step, is_one_each=not batches.only_waits)

    async def _after_step(self, tournament: Tournament, effects: Sequence[Effects]) -> None:
        self._progress.keep(self._name, effects)
        if self._pages:
            await self._pages.store(effects)
        if self._command:
            self._command.show_progress(self._name, tournament.played, tournament.schedule.scheduled)
            # Lets Ctrl-C in, even among bots that never wait.
            await asyncio.sleep(0)


def _secret(field: Field) -> str:
    """An entry knows no hash but its own, so even a guessed seed doesn't give it the scenarios."""
    hashes = sorted(str(each.origin.sha256) for each in field.entrants if each.origin.is_handed_in)
    return hash_secret(" ".join([f"seed {field.settings.seed}", *hashes]))


def _with_own_seed(entrant: Entrant, secret: str) -> Entrant:
    if not entrant.origin.is_handed_in:
        return entrant
    return dataclasses.replace(
        entrant, origin=replace(entrant.origin, seed=derived_seed(secret, entrant.name))
    )


def _retries(plan: Plan) -> int:
    return usage.retries if (usage := plan.models.usage) else 0


def opening_prompt(plan: Plan) -> tuple[str, str, dict[str, Any]]:
    """The system instruction, question and schema of the first entrant's first turn."""
    progress = Progress()
    with _loaded(plan, plan.games[0], progress, None) as field:
        entrant, settings = field.entrants[0], field.settings
    # Not the field's own, which was made before a comparison had its challengers.
    rulebook = rulebook_of(replace(settings, seed=progress.seed_of(settings)))
    if not isinstance(bot := entrant.bot, PromptedBot):
        raise Refusal("bad_setting", f"{entrant.name} is not a prompt, so it has none to show")
    game, taken = rulebook.game, rulebook.seats[0]
    lineup = [entrant.name if seat == taken else "" for seat in rulebook.seats]
    match = MatchState(game, rulebook.config, rulebook.scenario(0, lineup, 0))
    for seat, view in match.turns():
        if seat == taken:
            break
        match.apply(seat, game.default(view))
    dialogue = bot.dialogue(game, game.view(match.state, taken), taken)
    return dialogue.system_instruction(bot.strategy), dialogue.question(), dialogue.schema
