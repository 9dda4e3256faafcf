"""One tournament on the referee's core alone, with its mail handed straight to the entrants."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import msgspec

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.in_process import InProcess
from parley_arena.entrants.loader import load_entrant
from parley_arena.entrants.luck import seed_of_repeat
from parley_arena.entrants.models import ModelOptions
from parley_protocol import IllegalMove
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Error, Result, Skip, Turn
from parley_protocol.names import HOUSE_PREFIX, clean_name, match_id
from parley_protocol.plugins import Plugins
from parley_sdk import StopPlaying
from parley_sdk.turns import TurnTaker
from parley_server.referee.matches.log import Deal
from parley_server.referee.referee import Referee
from parley_server.referee.scheduling.presence import Scope
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import Saved, StoredTournament
from parley_server.referee.tournament import Effects, Tournament

# With no socket to cross, a short view costs less to decode than to rebuild.
_TURNS_BEST_SENT_WHOLE = 10
_PACING_SECONDS = 0.05
_HOSTED = Scope(run_by_host=True)

AfterStep = Callable[[Tournament, Sequence[Effects]], Awaitable[None]]


class LocalReferee:
    """Nobody is timed out here: a child process has its own clock, and a prompt minds its deadline."""

    def __init__(
        self,
        state: TournamentState,
        entrants: Sequence[Entrant],
        *,
        is_timed: bool = True,
        raise_errors: bool = False,
    ) -> None:
        """Unless it `is_timed`, every move is recorded as taking no time."""
        self._is_timed = is_timed
        self._raise_errors = raise_errors
        self._referee = Referee(Plugins())
        self._referee.set_time(time.monotonic() * is_timed, time.time())
        self.saved = Saved(msgspec.json.encode(StoredTournament(state)))
        """As it was before anyone entered."""
        self.tournament = self._referee.load(self.saved)
        self.logs: list[bytes] = []
        """Of the matches that have ended, as a store keeps them."""
        self._entrants = {clean_name(each.name): each for each in entrants}
        self._takers: dict[str, TurnTaker] = {}
        self._repeats: dict[str, int] = {}
        """Of each match on a fixed scenario."""
        self._answers: defaultdict[str, list[Answer]] = defaultdict(list)
        self._failure: Exception | None = None
        self._news = asyncio.Event()
        for name, entrant in self._entrants.items():
            sha256 = entrant.origin.sha256 if entrant.origin.is_handed_in else None
            self.tournament.entrants.admit_local(name, entrant.traits.role, sha256)
        self.tournament.start()

    async def play(self, after_step: AfterStep, matches_at_once: int | None = None) -> None:
        """To the end. Among sync bots it never has to wait. Raises whatever a bot stops play with."""
        try:
            for name, entrant in list(self._entrants.items()):
                self._seat(name, entrant, matches_at_once)
            self._seat_house_bots(matches_at_once)
            while self._is_on():
                self._news.clear()
                effects = self._step()
                await after_step(self.tournament, effects)
                self._deliver(effects)
                if not (effects or self._seat_house_bots(matches_at_once)) and self._is_on():
                    await self._wait()
        except StopPlaying:
            for name, taker in self._takers.items():
                if isinstance(taker, InProcess) and self._entrants[name].origin.model:
                    await taker.finish_thinking()
            raise
        finally:
            # Moves that have been paid for are kept, even if play has stopped.
            if self._answers:
                await after_step(self.tournament, self._step())
            for taker in self._takers.values():
                taker.close()

    def _seat(self, name: str, entrant: Entrant, matches_at_once: int | None) -> None:
        self._entrants[name] = entrant
        taker = self._takers[name] = entrant.turn_taker(self._raise_errors)
        taker.attach(partial(self._answer, name), self._fail)
        rulebook = self.tournament.rulebook
        is_long = (rulebook.game.most_turns(rulebook.config) or 0) > _TURNS_BEST_SENT_WHOLE
        room = matches_at_once if matches_at_once and entrant.origin.model else entrant.max_matches
        self._referee.connect(name, name, room, _HOSTED, wants_changes=is_long and taker.takes_changes)

    def _seat_house_bots(self, matches_at_once: int | None) -> bool:
        missing = self._referee.missing_house_bots()
        for name in sorted(missing):
            self._seat(name, load_entrant(name.removeprefix(HOUSE_PREFIX), ModelOptions()), matches_at_once)
        return bool(missing)

    def _is_on(self) -> bool:
        if self._failure:
            raise self._failure
        state = self.tournament.state
        if state.status == "paused":
            raise Refusal("unavailable", state.audit[-1].reason)
        return state.status == "running"

    async def _wait(self) -> None:
        if not self.tournament.settings.pace_seconds:
            await self._news.wait()
            return
        await asyncio.sleep(_PACING_SECONDS)
        self._read_clock()
        self.tournament.matches.tick()

    def _read_clock(self) -> None:
        if self._is_timed:
            self._referee.set_time(time.monotonic(), time.time())

    def _step(self) -> list[Effects]:
        """Pass on the answers, and take what the referee has to store and to say."""
        self._read_clock()
        while self._answers:
            self.tournament.answer(*self._answers.popitem(), run_by_host=True)
        effects, state = self._referee.flush(), self.tournament.state
        for each in effects:
            self.logs += [match.log for match in each.write.archived] if each.write else []
            for number, entry in each.journal if state.repeats_scenarios else ():
                if isinstance(entry, Deal):
                    self._repeats[match_id(state.settings.id, number)] = entry.repeat
        return effects

    def _deliver(self, effects: Sequence[Effects]) -> None:
        for name, messages in (mail for each in effects for mail in each.mail.items()):
            if not (taker := self._takers.get(name)):
                continue
            seed = self._entrants[name].seed(self.tournament.settings.seed)
            for message in messages:
                if self._failure:
                    return
                if isinstance(message, Turn):
                    taker.start(message, seed_of_repeat(seed, self._repeats.get(message.match, 0)))
                elif isinstance(message, Result):
                    taker.end(message)
                elif isinstance(message, Error) and message.code == "illegal_move":
                    self._refused(name, message)

    def _refused(self, name: str, error: Error) -> None:
        assert error.match is not None and error.turn is not None
        if self._raise_errors:
            self._fail(IllegalMove(f"{name}, turn {error.turn} of {error.match}: {error.message}"))
        else:
            self._takers[name].refused(error.match, error.turn, error.message)

    def _answer(self, name: str, answer: Answer) -> None:
        if self._raise_errors and isinstance(answer, Skip):
            self._fail(TypeError(f"{name}, turn {answer.turn} of {answer.match}: {answer.note}"))
        if not self._answers:
            self._news.set()
        self._answers[name].append(answer)

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self._news.set()
