"""Which match to deal next. Memory grows with the number of lineups, never of matches."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from math import inf
from random import Random

from msgspec import Struct

from parley_protocol import Fixture, limits
from parley_server.referee.matches.log import Lineup, Ticket


class Slot(Struct, array_like=True, gc=False):
    """One lineup's progress in one stage. A stored format."""

    stage: int
    lineup: Lineup
    wanted: int = 0
    dealt: int = 0
    interrupted: int = 0
    """Matches that a disqualification cut short. They are dealt again if the entrant is reinstated."""
    earlier: int = 0
    """In a ladder, those of `dealt` that came before the newest version of either entrant."""

    @property
    def laps(self) -> int:
        return self.dealt - self.earlier


class Schedule:
    def __init__(
        self, slots: Iterable[Slot], lacking: Callable[[str], int] | None, blind: bool, rng: Random
    ) -> None:
        """With `lacking`, which says how many more matches an entrant needs, it is endless."""
        self.slots = {(slot.stage, slot.lineup): slot for slot in slots}
        self._lacking = lacking
        self._blind = blind
        self.rng = rng
        self._wanted = 0
        self._full: set[str] = set()
        """Who was found to have no room, and has not been woken since."""
        self._queues: defaultdict[str, deque[Slot]] = defaultdict(deque)
        self._seeking: dict[str, None] = {}
        self._lap = max((slot.laps for slot in self.slots.values()), default=0) if lacking else inf
        """In an endless format, no lineup is dealt more matches than this, which keeps them level."""
        self._reindex()

    @property
    def is_endless(self) -> bool:
        return self._lacking is not None

    @property
    def scheduled(self) -> int:
        return max(self._wanted, self.dealt)

    @property
    def players(self) -> Iterable[str]:
        """Everyone who had matches left when the schedule last changed."""
        return self._queues.keys()

    def plan(self, stage: int, fixtures: Iterable[Fixture]) -> bool:
        """Raise each lineup to the matches asked for, and say whether that added any."""
        added = {}
        for fixture in fixtures:
            key = stage, tuple(fixture.lineup)
            extra = limits.SCHEDULED_MATCHES if self.is_endless else fixture.matches
            if slot := self.slots.get(key):
                extra += slot.interrupted - slot.wanted
            if extra > 0:
                added[key] = extra
        total = self._wanted + sum(added.values())
        if total > limits.SCHEDULED_MATCHES and not self.is_endless:
            raise ValueError(f"that makes {total:,} matches, and the limit is {limits.SCHEDULED_MATCHES:,}")
        known = [self.slots[key] for key in added if key in self.slots]
        if any(slot.dealt >= slot.wanted for slot in known):
            self._drop_exhausted()
        due = []
        for key, extra in added.items():
            slot = self.slots.setdefault(key, Slot(*key))
            if slot.dealt >= slot.wanted:
                due.append(slot)
            slot.wanted += extra
        self._wanted = 0 if self.is_endless else total
        self._enqueue(due)
        return bool(added)

    def add(self, stage: int, lineups: Iterable[Lineup]) -> None:
        """Give each lineup one more match."""
        for lineup in lineups:
            self.slots.setdefault((stage, lineup), Slot(stage, lineup)).wanted += 1
        self._reindex()

    def take_over(self, other: "Schedule") -> None:
        """Become a schedule that was planned apart from this one."""
        vars(self).update(vars(other))

    def cancel(self, affected: Callable[[Lineup], bool]) -> None:
        for slot in self.slots.values():
            if affected(slot.lineup):
                self._wanted -= 0 if self.is_endless else slot.wanted - slot.dealt
                slot.wanted = slot.dealt
        self._drop_exhausted()

    def close(self) -> None:
        """Cancel all that is left. Whatever is planned afterwards has an end."""
        self.cancel(lambda lineup: True)
        self._lacking, self._lap = None, inf
        self._reindex()

    def start_afresh(self, name: str) -> None:
        """A new version catches up with the others, as a newcomer does."""
        for slot in self._queues.get(name, ()):
            slot.earlier = slot.dealt

    def count_deal(self, stage: int, lineup: Lineup) -> None:
        slot = self.slots[stage, lineup]
        slot.dealt += 1
        self._lap = max(self._lap, slot.laps)
        self.dealt += 1

    def wake(self, names: Collection[str]) -> None:
        self._full.difference_update(names)
        woken = [name for name in names if name in self._queues]
        # If only the woken picked, a blind bot's next opponent would most often be its last.
        self._seeking.update(dict.fromkeys(self._queues if woken and self._blind else woken))

    def next_playable(self, has_room: Callable[[str], bool]) -> Slot | None:
        """Bots with room take turns to pick the next of their lineups whose bots all have room.

        In a ladder, whoever lacks most matches picks first. In a blind tournament both picks are drawn,
        or a bot could count its way to its opponent's name.
        """
        if self._lacking and len(self._seeking) > 1:
            self._seeking = dict.fromkeys(sorted(self._seeking, key=self._lacking, reverse=True))
        while self._seeking:
            name = self.rng.choice(list(self._seeking)) if self._blind else next(iter(self._seeking))
            del self._seeking[name]
            if has_room(name) and (slot := self._rotate_to_playable(self._queues[name], has_room)):
                self._seeking[name] = None
                return slot
        return None

    def first_of_next_lap(self, has_room: Callable[[str], bool]) -> Slot | None:
        """Allow each lineup one more match, if any can then be played."""
        self._lap, self._seeking = self._lap + 1, dict.fromkeys(filter(self._needs_more, self._queues))
        slot = self.next_playable(has_room)
        self._lap -= slot is None
        return slot

    def undealt(self, name: str) -> Iterator[Slot]:
        """The lineups of this bot that have a match left."""
        return (slot for slot in self._queues[name] if slot.dealt < slot.wanted)

    def _rotate_to_playable(self, queue: deque[Slot], has_room: Callable[[str], bool]) -> Slot | None:
        if self._blind and queue:
            queue.rotate(self.rng.randrange(len(queue)))
        for _ in range(len(queue)):
            slot = queue.popleft()
            if slot.dealt < slot.wanted:
                queue.append(slot)
                if slot.laps < self._lap and self._full.isdisjoint(slot.lineup):
                    if self._lacking and not any(map(self._needs_more, slot.lineup)):
                        continue
                    if not (full := [name for name in slot.lineup if not has_room(name)]):
                        return slot
                    self._full.update(full)
        return None

    def _needs_more(self, name: str) -> bool:
        return self._lacking is None or self._lacking(name) > 0

    def _reindex(self) -> None:
        slots = self.slots.values()
        self.dealt = sum(slot.dealt for slot in slots)
        self._wanted = 0 if self.is_endless else sum(slot.wanted for slot in slots)
        self._queues.clear()
        self._enqueue([slot for slot in slots if slot.dealt < slot.wanted])

    def _drop_exhausted(self) -> None:
        for name, queue in list(self._queues.items()):
            if pending := [slot for slot in queue if slot.dealt < slot.wanted]:
                self._queues[name] = deque(pending)
            else:
                del self._queues[name]
        self._seeking = dict.fromkeys(self._queues)

    def _enqueue(self, pending: list[Slot]) -> None:
        self.rng.shuffle(pending)
        for slot in pending:
            for name in dict.fromkeys(slot.lineup):
                self._queues[name].append(slot)
        self._seeking = dict.fromkeys(self._queues)


class Loans:
    """Matches that a local run has others play. They count as dealt and aren't stored, so no server lends."""

    def __init__(self, schedule: Schedule) -> None:
        self.out: set[int] = set()
        """The numbers of those that have not ended, and are not in play here."""
        self._schedule = schedule
        self._undealt: Iterator[Ticket] = iter(())
        self._returned = deque[Ticket]()

    def lend(self, most: int) -> list[Ticket]:
        if tickets := list(islice(self._undealt, most)):
            return tickets
        self._undealt = self._deal_in_turn()
        return list(islice(self._undealt, most))

    def give_back(self, tickets: Iterable[Ticket]) -> None:
        """These were not played, so the tournament's own referee opens them."""
        self._returned += tickets

    def next_returned(self, has_room: Callable[[str], bool]) -> Ticket | None:
        if not (self._returned and all(map(has_room, self._returned[0].lineup))):
            return None
        self.out.remove(self._returned[0].number)
        return self._returned.popleft()

    def _deal_in_turn(self) -> Iterator[Ticket]:
        """One of each lineup at a time, so that a run that is stopped has a fair sample."""
        slots = list(self._schedule.slots.values())
        self._schedule.rng.shuffle(slots)
        while slots := [slot for slot in slots if slot.dealt < slot.wanted]:
            for slot in slots:
                ticket = Ticket(self._schedule.dealt, slot.stage, slot.lineup, slot.dealt)
                self._schedule.count_deal(slot.stage, slot.lineup)
                self.out.add(ticket.number)
                yield ticket
