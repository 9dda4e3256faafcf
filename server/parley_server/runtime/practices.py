"""Practice: starting it, and deleting it again, since anyone may store some."""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Practice
from parley_protocol.names import HOUSE_PREFIX
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee.creation import with_guest
from parley_server.referee.entrants import Credentials
from parley_server.referee.referee import Referee
from parley_server.referee.requests import queries
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.tournament import Tournament
from parley_server.runtime.house import HouseBots
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import MatchFilter, Store, StoreError

_KEPT = "practices"
_SWEEP_SECONDS = 30
_DAY = 86_400


class KeptPractice(Struct):
    """A stored format. A practice that has none is never deleted."""

    created_at: float
    size: int | None = None
    """The bytes of its matches, once it is over."""
    version: int = 1


@dataclass
class Practices:
    store: Store
    tournaments: TournamentService
    referee: Referee
    plugins: Plugins
    house: HouseBots

    async def start(self, name: str, session: str, wish: Practice, may_spend_key: bool) -> str:
        """Returns the id of the practice, once it has started."""
        settings = Settings(
            id=f"practice-{secrets.token_hex(8)}",
            game=wish.game,
            matches_per_pair=wish.matches,
            move_seconds=wish.move_seconds,
            closed=True,
        )
        state = self.tournaments.new_state(settings, "practice")
        if state.settings.scenario is not None:
            await self._require_not_in_lesson(state.settings)
        role = None if wish.against is None else (await self.house.require(wish.against, wish.game)).role
        state = with_guest(state, Rulebook(state, self.plugins).roles, name, wish, role)
        house = [await self.house.traits(bot.removeprefix(HOUSE_PREFIX)) for bot in state.fillers.values()]
        if not may_spend_key and any(traits.spends_key for traits in house):
            raise Refusal(
                "forbidden", "that house bot calls a model on the host's key; practise against another"
            )
        self.referee.reserve_practice(settings.id, name, session)
        await self.store.write({(_KEPT, settings.id): KeptPractice(state.created_at)})
        await self.tournaments.create(state)
        await self.tournaments.ask(settings.id, Tournament.join, name, None, Credentials())
        await self.tournaments.start(settings.id)
        return settings.id

    async def sweep_forever(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            with suppress(StoreError, Refusal):
                await self.sweep(time.time())

    async def sweep(self, now: float) -> None:
        """Delete what has expired, and the oldest finished practices beyond the server's quota."""
        stored = await self.store.documents(_KEPT)
        practices = {key: _decode(value) for key, value in stored.items()}
        count = total = 0
        for practice, kept in sorted(practices.items(), key=lambda item: -item[1].created_at):
            is_due = now - kept.created_at >= limits.PRACTICE_DAYS * _DAY
            if not is_due and (size := await self._size(practice, kept)) is not None:
                count, total = count + 1, total + size
                is_due = count > limits.PRACTICES_KEPT or total > limits.PRACTICES_KEPT_BYTES
            if is_due:
                with suppress(Refusal):
                    await self.tournaments.delete(practice)
                await self.store.put_documents({(_KEPT, practice): None})

    async def _require_not_in_lesson(self, practice: Settings) -> None:
        """Practice ends by revealing its scenario, which would show a student their partner's points."""
        scenario = msgspec.json.encode(practice.scenario)
        for summary in await self.tournaments.summaries():
            may_be_in_play = summary.game == practice.game and summary.status in ("running", "paused")
            state = await self.tournaments.state_of(summary.id) if may_be_in_play else None
            if state and state.hides_scores and msgspec.json.encode(state.settings.scenario) == scenario:
                problem = f"people are playing {practice.game} in {summary.id}"
                raise Refusal("forbidden", f"{problem}; practise it afterwards")

    async def _size(self, practice: str, kept: KeptPractice) -> int | None:
        if kept.size is None and await self._is_over(practice):
            rows = await self.store.matches(practice, None, limits.PRACTICE_MATCHES, MatchFilter())
            kept.size = sum(len(log) for _, log in rows)
            await self.store.write({(_KEPT, practice): kept})
        return kept.size

    async def _is_over(self, practice: str) -> bool:
        try:
            return (await self.tournaments.ask(practice, queries.get_info)).status == "finished"
        except Refusal as refusal:
            return refusal.code == "set_aside"


def _decode(stored: bytes) -> KeptPractice:
    try:
        return msgspec.json.decode(stored, type=KeptPractice)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # Damaged, so it counts as expired.
        return KeptPractice(created_at=0)
