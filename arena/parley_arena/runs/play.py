"""A tournament on the referee's core alone: no sockets, no store and no clock."""

import asyncio
import secrets
import time
from bdb import BdbQuit
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec

from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.specs import Entrant, with_roles
from parley_arena.results.record import Results
from parley_arena.runs.settings import require_an_end
from parley_protocol import IllegalMove
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Error, Result, Skip
from parley_protocol.messages import Turn as TurnMessage
from parley_protocol.names import clean_name
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_sdk import Turn
from parley_sdk.blocking import run_blocking
from parley_sdk.turns import Attempt, TurnRunner
from parley_server.referee.referee import Referee
from parley_server.referee.requests.controls import Admit, Start
from parley_server.referee.requests.queries import GetInfo
from parley_server.referee.state import new_state
from parley_server.referee.storage.snapshots import Saved, StoredTournament

# With no socket to cross, a short view costs less to decode than to rebuild.
_TURNS_BEST_SENT_WHOLE = 10


class InlineRunner(TurnRunner):
    """Calls a sync bot on the caller's own thread, so that a debugger can step into it."""

    raise_errors = False

    @property
    def is_async(self) -> bool:
        return self._player.is_async

    def _submit(self, job: Callable[[], None]) -> None:
        job()

    def _check_time(self, turn: Turn) -> None:
        """Nobody is ever late."""

    def _give_up(self, attempt: Attempt, error: BaseException) -> None:
        if isinstance(error, Exception) and (self.raise_errors or isinstance(error, BdbQuit)):
            self._stop(error)
        else:
            super()._give_up(attempt, error)


class InProcessTournament:
    def __init__(
        self, settings: Settings, plugins: Plugins, models: ModelOptions, raise_errors: bool
    ) -> None:
        self._plugins = plugins
        self._models = models
        self._raise_errors = raise_errors
        self._referee = Referee(plugins)
        self._referee.set_time(0, time.time())
        state = new_state(settings, "tournament", plugins, secrets.token_hex(32), time.time())
        self._tournament = self._referee.load(Saved(msgspec.json.encode(StoredTournament(state))))
        self._runners: dict[str, InlineRunner] = {}
        self._answers: defaultdict[str, list[Answer]] = defaultdict(list)
        self._logs: list[bytes] = []
        self._failure: Exception | None = None
        self._news = asyncio.Event()

    def play(self, entrants: Sequence[Entrant], house: Callable[[str], Entrant]) -> Results:
        """`house` loads a house bot that the settings enter, or that must fill a seat, by its full name."""
        tournament = self._tournament
        require_an_end(tournament.settings, self._plugins)
        for entrant, role in with_roles(entrants, tournament.state.fillers):
            Admit(clean_name(entrant.name), role).apply(tournament)
            self._seat(clean_name(entrant.name), entrant)
        Start().apply(tournament)
        try:
            self._seat_house_bots(house)
            if any(runner.is_async for runner in self._runners.values()):
                run_blocking(self._models.closing_after(self._play_async(house)))
            while self._is_on():
                if not self._step():
                    self._seat_house_bots(house)
        finally:
            for runner in self._runners.values():
                runner.close()
        self._step()
        info = GetInfo(exact=True).apply(tournament)
        return Results(tournament.state, info, self._logs, self._plugins, entrants)

    async def _play_async(self, house: Callable[[str], Entrant]) -> None:
        while self._is_on():
            self._news.clear()
            if not (self._step() or self._seat_house_bots(house)) and self._is_on():
                await self._news.wait()

    def _seat_house_bots(self, house: Callable[[str], Entrant]) -> bool:
        missing = self._referee.missing_house_bots()
        for name in sorted(missing):
            self._seat(name, house(name))
        return bool(missing)

    def _seat(self, name: str, entrant: Entrant) -> None:
        seed = self._tournament.settings.seed
        self._runners[name] = InlineRunner(entrant.bot, name, seed, partial(self._answer, name), self._fail)
        self._runners[name].raise_errors = self._raise_errors
        rulebook, room = self._tournament.rulebook, getattr(entrant.bot, "max_matches", 32)
        is_long = (rulebook.game.most_turns(rulebook.config) or 0) > _TURNS_BEST_SENT_WHOLE
        self._referee.connect(name, name, room, wants_changes=is_long)

    def _is_on(self) -> bool:
        if self._failure:
            raise self._failure
        state = self._tournament.state
        if state.status == "paused":
            raise Refusal("unavailable", state.audit[-1].reason)
        return state.status == "running"

    def _step(self) -> bool:
        """Pass on the answers, deliver what the referee has to say, and tell whether there was anything."""
        while self._answers:
            self._referee.answer(self._tournament.settings.id, *self._answers.popitem())
        effects = self._referee.flush()
        for each in effects:
            self._logs += [match.log for match in each.write.archived] if each.write else []
            for name, messages in each.mail.items():
                self._deliver(name, messages)
        return bool(effects)

    def _deliver(self, name: str, messages: Sequence[Any]) -> None:
        runner = self._runners.get(name)
        for message in messages:
            if self._failure or not runner:
                return
            if isinstance(message, TurnMessage):
                runner.start(message)
            elif isinstance(message, Result):
                runner.end(message.match, message.seat, message)
            elif isinstance(message, Error) and message.code == "illegal_move":
                self._refused(name, message)

    def _refused(self, name: str, error: Error) -> None:
        assert error.match is not None and error.turn is not None
        if self._raise_errors:
            self._fail(IllegalMove(f"{name}, turn {error.turn} of {error.match}: {error.message}"))
        else:
            self._runners[name].refused(error.match, error.turn, error.message)

    def _answer(self, name: str, answer: Answer) -> None:
        if self._raise_errors and isinstance(answer, Skip):
            self._fail(TypeError(f"{name}, turn {answer.turn} of {answer.match}: {answer.note}"))
        if not self._answers:
            self._news.set()
        self._answers[name].append(answer)

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self._news.set()
