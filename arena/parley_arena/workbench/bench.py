"""Playing a strategy's games through a real referee."""

import asyncio
import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from msgspec.structs import astuple, replace

from parley_arena.entries.specs import Entrant
from parley_arena.local_server import play_tournament, results_of, throwaway_server
from parley_arena.models import MODEL_MOVE_SECONDS, ModelOptions
from parley_arena.workbench.figures import summarise
from parley_arena.workbench.records import OPPONENT, USER, to_game
from parley_arena.workbench.saved import VERSION, Game, Run
from parley_bots.llm import Usage
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.split import SplitRules
from parley_protocol.tournaments import Settings
from parley_sdk import Result, StopPlaying

INTERRUPTED = "The run was interrupted."

CODE_MOVE_SECONDS = 10
_PROGRESS_LINES = 20


def split_rules(rule_set: str) -> SplitRules:
    rules = Plugins().games.load(rule_set).config
    if not isinstance(rules, SplitRules):
        raise Refusal(
            "bad_message", f"the workbench plays only split games; try `parley run --game {rule_set}`"
        )
    return rules


@dataclass(frozen=True)
class Bench:
    """All that two runs must share for their scores to be comparable."""

    opponent: Entrant
    rule_set: str
    games: int
    seed: int
    move_seconds: float | None
    models: ModelOptions
    say: Callable[[str], None]

    async def play_each(self, subjects: Sequence[Entrant]) -> list[Run]:
        """A run that is stopped keeps its finished games, and is the last."""
        runs = []
        for subject in subjects:
            runs.append(await self._run(subject))
            if runs[-1].stopped:
                break
        return runs

    async def _run(self, subject: Entrant) -> Run:
        rules, began, spent = (
            split_rules(self.rule_set),
            time.monotonic(),
            replace(self.models.usage or Usage()),
        )
        conditions = f"{self.games:,} games of {self.rule_set}, seed {self.seed}"
        self.say(f"{subject.name} against {self.opponent.name}: {conditions}")
        games, stopped = await self._play(subject)
        run = Run(
            prompt=subject.bot.strategy if isinstance(subject.bot, PromptedBot) else "",
            provider="none",
            seed=self.seed,
            games=games,
            stats=summarise(games, rules),
            elapsed=round(time.monotonic() - began, 1),
            version=VERSION,
            name=subject.name,
            against=self.opponent.name,
            rule_set=self.rule_set,
            rules=rules,
            stopped=stopped,
        )
        if usage := self.models.usage:
            settings = self.models.models[0].settings
            run.provider, run.model, run.thinking = settings.provider, settings.model, settings.thinking
            run.usage = Usage(*(now - then for now, then in zip(astuple(usage), astuple(spent), strict=True)))
        return run

    async def _play(self, subject: Entrant) -> tuple[list[Game], str | None]:
        model = self.models.models[0] if self.models.usage else None
        settings = Settings(
            id="workbench",
            game=self.rule_set,
            matches_per_pair=self.games,
            seed=self.seed,
            move_seconds=self.move_seconds or (MODEL_MOVE_SECONDS if model else CODE_MOVE_SECONDS),
        )
        entrants = [
            dataclasses.replace(subject, name=USER),
            dataclasses.replace(self.opponent, name=OPPONENT),
        ]
        at_once = model.concurrency if model else self.models.concurrency or 20
        stopped = None
        async with throwaway_server() as server:
            try:
                await play_tournament(
                    server, settings, entrants, max_matches=at_once, on_result=self._progress()
                )
            except StopPlaying as stop:
                stopped = str(stop)
            except asyncio.CancelledError:
                stopped = INTERRUPTED
            results = await results_of(server, settings.id)
        return [to_game(match.record) for match in results.matches], stopped

    def _progress(self) -> Callable[[str, Result], None]:
        finished, step = count(1), max(1, self.games // _PROGRESS_LINES)

        def report(name: str, result: Result) -> None:
            if name == USER and ((done := next(finished)) % step == 0 or done == self.games):
                score = result.scores[result.seat]
                outcome = f"{result.ending.replace('_', ' ')}, {'–' if score is None else f'{score:.3f}'}"
                self.say(f"  {done}/{self.games}  as {result.seat}: {outcome}")

        return report
