"""Playing a strategy's games through a real referee."""

import asyncio
import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.specs import AnyEntrant
from parley_arena.local_server import play_tournament, results_of, throwaway_server
from parley_arena.results.prompts import player_of, prompted_bots, prompts_in
from parley_arena.results.record import Match
from parley_arena.results.saved_run import VERSION, Game, Run
from parley_arena.results.statistics import summarise
from parley_arena.runs.plan import Trial
from parley_arena.workbench.games import game_of
from parley_arena.workbench.seating import OPPONENT, USER, EachSeatInTurn, seats_for
from parley_bots.llm import Usage
from parley_protocol.plugins import Plugins
from parley_sdk import Result, StopPlaying

INTERRUPTED = "The run was interrupted."

_FORMAT = "each_seat_in_turn"
_GAMES_AT_ONCE = 20
_PROGRESS_LINES = 20


@dataclass(frozen=True)
class Bench:
    models: ModelOptions
    say: Callable[[str], None]
    progress: Path | None = None
    """A folder that `keep_progress` has readied."""

    async def play(self, trials: Sequence[Trial]) -> list[list[Run]]:
        """For each trial, a run for each subject. A stopped run keeps its finished games, and is last."""
        played: list[list[Run]] = []
        for trial in trials:
            played.append([])
            for place, subject in enumerate(trial.subjects):
                played[-1].append(run := await self._run(trial, subject, f"{len(played)}-{place + 1}"))
                if run.stopped:
                    return played
        return played

    async def _run(self, trial: Trial, subject: AnyEntrant, key: str) -> Run:
        settings, began, retries = trial.settings, time.monotonic(), self._retries
        length = "1 game" if settings.matches_per_pair == 1 else f"{settings.matches_per_pair:,} games"
        games: list[Game] = []
        for place, opponent in enumerate(trial.opponents, 1):
            self.say(
                f"{subject.name} against {opponent.name}: {length} of {settings.game}, seed {settings.seed}"
            )
            matches, stopped = await self._play(trial, subject, opponent, f"{key}-{place}")
            played = (_game(match, trial, subject, opponent) for match in matches)
            games += sorted(played, key=lambda game: game.number or 0)
            if stopped:
                break
        players = {name: player_of(bot) for name, bot in prompted_bots([subject, *trial.opponents]).items()}
        run = Run(
            prompt=players[subject.name].strategy if subject.name in players else "",
            seed=settings.seed,
            elapsed=round(time.monotonic() - began, 1),
            version=VERSION,
            name=subject.name,
            against=", ".join(opponent.name for opponent in trial.opponents),
            rule_set=settings.game,
            rules=msgspec.to_builtins(trial.rulebook.config),
            fixed_scenarios=trial.fixed_scenarios,
            move_seconds=settings.move_seconds,
            players=players,
            stopped=stopped,
            games=games,
            stats=summarise(games),
        )
        if first := next(iter(players.values()), None):
            run.provider, run.model, run.thinking = first.provider, first.model, first.thinking
            run.usage = _usage(games, self._retries - retries)
        return run

    @property
    def _retries(self) -> int:
        return (self.models.usage or Usage()).retries

    async def _play(
        self, trial: Trial, subject: AnyEntrant, opponent: AnyEntrant, key: str
    ) -> tuple[list[Match], str | None]:
        settings, plugins = replace(trial.settings, format=_FORMAT), Plugins()
        plugins.formats.add(_FORMAT, EachSeatInTurn())
        entrants = [dataclasses.replace(subject, name=USER), dataclasses.replace(opponent, name=OPPONENT)]
        slots = [bot.model.concurrency for bot in prompted_bots(entrants).values()]
        at_once = min(slots, default=self.models.concurrency or _GAMES_AT_ONCE)
        db, stopped = self.progress and self.progress / f"{key}.db", None
        async with throwaway_server(seed=settings.seed, db=db, plugins=plugins) as server:
            done = 0
            if await server.services.store.exists(settings.id):
                done = (await results_of(server, settings.id)).info.played
                self.say(f"  {done}/{settings.matches_per_pair} were played before")
            try:
                report = self._reporter(done, settings.matches_per_pair)
                await play_tournament(server, settings, entrants, max_matches=at_once, on_result=report)
            except StopPlaying as stop:
                stopped = str(stop)
            except asyncio.CancelledError:
                stopped = INTERRUPTED
            return (await results_of(server, settings.id)).matches, stopped

    def _reporter(self, before: int, games: int) -> Callable[[str, Result], None]:
        finished, step = count(before + 1), max(1, games // _PROGRESS_LINES)

        def report(name: str, result: Result) -> None:
            if name == USER and ((done := next(finished)) % step == 0 or done == games):
                score = result.scores[result.seat]
                outcome = f"{result.ending.replace('_', ' ')}, {'–' if score is None else f'{score:.3f}'}"
                self.say(f"  {done}/{games}  as {result.seat}: {outcome}")

        return report


def _game(match: Match, trial: Trial, subject: AnyEntrant, opponent: AnyEntrant) -> Game:
    rulebook, names = trial.rulebook, {USER: subject.name, OPPONENT: opponent.name}
    taken = next(seat for seat, name in match.record.seats.items() if name == USER)
    seats = seats_for(rulebook.roles[taken], rulebook.roles)
    record = replace(
        match.record, seats={seat: names.get(name, name) for seat, name in match.record.seats.items()}
    )
    game = game_of(
        record,
        match.moves,
        match.analysis() if record.ending == "deal" else None,
        seat=taken,
        against=opponent.name,
        number=record.repeat * len(seats) + seats.index(taken),
    )
    bots = prompted_bots([subject, opponent])
    game.prompts = list(prompts_in(record, game.moves, rulebook.game, rulebook.config, bots))
    return game


def _usage(games: Sequence[Game], retries: int) -> Usage:
    """From the moves, so that it is whole in a run that was carried on."""
    total = Usage(retries=retries)
    for each in (turn.usage for game in games for turn in game.match.turns if turn.usage):
        total.add(Usage(each.calls, 0, each.input_tokens, each.output_tokens, each.thought_tokens, each.ms))
    return total
