"""Which match to deal next. Memory grows with the number of lineups, never of matches."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from random import Random

from msgspec import Struct

from parley_protocol import Fixture, limits
from parley_server.referee.log import Lineup


class Slot(Struct, array_like=True, gc=False):
    """One lineup's progress in one stage. A stored format."""

    stage: int
    lineup: Lineup
    wanted: int = 0
    dealt: int = 0


class Schedule:
    def __init__(self, slots: Iterable[Slot], endless: bool, rng: Random) -> None:
        self.slots = {(slot.stage, slot.lineup): slot for slot in slots}
        self._endless = endless
        self._rng = rng
        self._queues: defaultdict[str, deque[Slot]] = defaultdict(deque)
        self._seeking: dict[str, None] = {}
        self._reindex()

    @property
    def scheduled(self) -> int:
        return max(self._wanted, self.dealt)

    @property
    def players(self) -> Iterable[str]:
        """Everyone who had matches left when the schedule last changed."""
        return self._queues.keys()

    def plan(self, stage: int, fixtures: Iterable[Fixture]) -> bool:
        """Raise each lineup to the matches asked for, and say whether that added any."""
        wanted = {
            (stage, tuple(fixture.lineup)): limits.SCHEDULED_MATCHES if self._endless else fixture.matches
            for fixture in fixtures
        }
        added = {
            key: extra
            for key, matches in wanted.items()
            if (extra := matches - (self.slots[key].wanted if key in self.slots else 0)) > 0
        }
        total = self._wanted + sum(added.values())
        if total > limits.SCHEDULED_MATCHES and not self._endless:
            raise ValueError(f"that makes {total:,} matches, and the limit is {limits.SCHEDULED_MATCHES:,}")
        for key in added:
            self.slots.setdefault(key, Slot(*key)).wanted = wanted[key]
        self._reindex()
        return bool(added)

    def cancel(self, affected: Callable[[Lineup], bool]) -> None:
        for slot in self.slots.values():
            if affected(slot.lineup):
                slot.wanted = slot.dealt
        self._reindex()

    def count_deal(self, stage: int, lineup: Lineup) -> None:
        self.slots[stage, lineup].dealt += 1
        self.dealt += 1

    def wake(self, names: Iterable[str]) -> None:
        self._seeking.update(dict.fromkeys(name for name in names if name in self._queues))

    def next_playable(self, free: set[str]) -> Slot | None:
        """Bots with room take turns to pick the next of their lineups whose bots all have room."""
        while self._seeking:
            name = next(iter(self._seeking))
            del self._seeking[name]
            if name in free and (slot := self._rotate_to_playable(self._queues[name], free)):
                self._seeking[name] = None
                return slot
        return None

    def undealt(self, name: str) -> Iterator[Slot]:
        """Yields a lineup of this bot for as long as it has one left; deal each before asking again."""
        queue = self._queues[name]
        while queue:
            if queue[0].dealt < queue[0].wanted:
                yield queue[0]
            else:
                queue.popleft()

    @staticmethod
    def _rotate_to_playable(queue: deque[Slot], free: set[str]) -> Slot | None:
        for _ in range(len(queue)):
            slot = queue.popleft()
            if slot.dealt < slot.wanted:
                queue.append(slot)
                if free.issuperset(slot.lineup):
                    return slot
        return None

    def _reindex(self) -> None:
        slots = self.slots.values()
        self.dealt = sum(slot.dealt for slot in slots)
        self._wanted = 0 if self._endless else sum(slot.wanted for slot in slots)
        pending = [slot for slot in slots if slot.dealt < slot.wanted]
        # In a known order, a bot in a blind tournament could count its way to its opponent's name.
        self._rng.shuffle(pending)
        self._queues.clear()
        for slot in pending:
            for name in dict.fromkeys(slot.lineup):
                self._queues[name].append(slot)
        self._seeking = dict.fromkeys(self._queues)
