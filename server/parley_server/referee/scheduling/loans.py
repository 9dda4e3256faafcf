"""Matches that a local run has played by other referees, in batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from parley_server.referee.matches.log import Ticket
from parley_server.referee.scheduling.schedule import Schedule


class Loans:
    """A lent match counts as dealt. Nothing here is stored, so a server must never lend."""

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
