"""One tournament on the referee's core alone, with its mail handed straight to the entrants."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

import msgspec

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.in_process import InProcess
from parley_arena.runs.players import Players
from parley_protocol.errors import Refusal
from parley_protocol.names import match_id
from parley_protocol.plugins import Plugins
from parley_sdk import StopPlaying
from parley_server.referee import controls
from parley_server.referee.matches.log import Deal
from parley_server.referee.referee import Referee
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import Saved, StoredTournament
from parley_server.referee.tournament import Effects, Tournament

_PACING_SECONDS = 0.05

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
        self._referee = Referee(Plugins())
        self._referee.set_time(time.monotonic() * is_timed, time.time())
        self.saved = Saved(msgspec.json.encode(StoredTournament(state)))
        """As it was before anyone entered."""
        self.tournament = self._referee.load(self.saved)
        self.logs: list[bytes] = []
        """Of the matches that have ended, as a store keeps them."""
        self._players = Players(entrants, self.tournament.rulebook, state.settings.seed, raise_errors)
        for name, entrant in self._players.entrants.items():
            sha256 = entrant.origin.sha256 if entrant.origin.is_handed_in else None
            self.tournament.entrants.admit_local(name, entrant.traits.role, sha256)
        controls.start(self.tournament)

    async def play(
        self, after_step: AfterStep, matches_at_once: int | None = None, is_one_each: bool = False
    ) -> None:
        """To the end. Among sync bots it never has to wait. Raises whatever a bot stops play with.

        With `is_one_each`, a bot plays one match at a time, as in a batch, so that none can disturb another.
        """
        players = self._players

        def seat(names: list[str]) -> bool:
            for name in names:
                entrant = players.seat(name)
                room = matches_at_once if matches_at_once and entrant.origin.model else entrant.max_matches
                room, wants_changes = 1 if is_one_each else room, players.wants_changes(name)
                self._referee.on_presence(Presence(name, name, room, wants_changes=wants_changes))
            return bool(names)

        try:
            seat(list(players.entrants))
            seat(sorted(self._referee.missing_house_bots()))
            while self.is_on():
                players.news.clear()
                effects = self.step()
                await after_step(self.tournament, effects)
                for name, messages in (mail for each in effects for mail in each.mail.items()):
                    players.deliver(name, messages)
                if not (effects or seat(sorted(self._referee.missing_house_bots()))) and self.is_on():
                    await self._wait()
        except StopPlaying:
            for name, taker in players.takers.items():
                if isinstance(taker, InProcess) and players.entrants[name].origin.model:
                    await taker.finish_thinking()
            raise
        finally:
            # Moves that have been paid for are kept, even if play has stopped.
            if players.answers:
                await after_step(self.tournament, self.step())
            players.close()

    def is_on(self) -> bool:
        if self._players.failure:
            raise self._players.failure
        state = self.tournament.state
        if state.status == "paused":
            raise Refusal("unavailable", state.audit[-1].reason)
        return state.status == "running"

    def step(self) -> list[Effects]:
        """Pass on the answers, and take what the referee has to store and to say."""
        self._read_clock()
        while self._players.answers:
            self.tournament.answer(*self._players.answers.popitem())
        effects, state = self._referee.flush(), self.tournament.state
        for each in effects:
            self.logs += [match.log for match in each.write.archived] if each.write else []
            for number, entry in each.journal if state.repeats_scenarios else ():
                if isinstance(entry, Deal):
                    self._players.repeats[match_id(state.settings.id, number)] = entry.repeat
        return effects

    async def _wait(self) -> None:
        if not self.tournament.settings.pace_seconds:
            await self._players.news.wait()
            return
        await asyncio.sleep(_PACING_SECONDS)
        self._read_clock()
        self.tournament.matches.tick()

    def _read_clock(self) -> None:
        if self._is_timed:
            self._referee.set_time(time.monotonic(), time.time())
