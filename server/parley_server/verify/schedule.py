"""Whether the matches in an export are the ones that were due."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from parley_protocol import Field
from parley_protocol.names import house_name
from parley_protocol.tournaments import Standing
from parley_server.export.lines import Header
from parley_server.formats import ROUND_ROBIN
from parley_server.referee.charter import Rulebook
from parley_server.referee.log import Lineup
from parley_server.referee.scoreboard import FINAL, MAIN

Pairing = tuple[int, Lineup]
"""A lineup, in a stage."""


class Numbers:
    """A set of numbers from 0 that arrive nearly in order, and so take nearly no room."""

    def __init__(self) -> None:
        self._all_below = 0
        self._beyond: set[int] = set()

    def __len__(self) -> int:
        return self._all_below + len(self._beyond)

    def __contains__(self, number: int) -> bool:
        return 0 <= number < self._all_below or number in self._beyond

    @property
    def has_gaps(self) -> bool:
        return bool(self._beyond)

    def add(self, number: int) -> None:
        if number not in self:
            self._beyond.add(number)
        while self._all_below in self._beyond:
            self._beyond.remove(self._all_below)
            self._all_below += 1

    def missing_below(self, end: int) -> Iterator[int]:
        return (number for number in range(self._all_below, end) if number not in self._beyond)


class Plan:
    """What the format asked for, found by going through the audit log as the referee did."""

    def __init__(self, header: Header, rulebook: Rulebook) -> None:
        self.allowed: defaultdict[Pairing, int] = defaultdict(int)
        self.owed: dict[Pairing, int] = {}
        """`allowed`, less what a disqualification or an early end cancelled."""
        self._header = header
        self._rulebook = rulebook
        self._stage = MAIN
        self._started = False
        self._active = set(map(house_name, header.tournament.settings.house))
        for entry in header.audit:
            self._follow(entry.action, entry.subject)

    def _follow(self, action: str, subject: str) -> None:
        if action == "disqualify":
            self._active.discard(subject)
            self.owed = {pairing: count for pairing, count in self.owed.items() if subject not in pairing[1]}
        elif action == "end":
            self.owed = {pairing: count for pairing, count in self.owed.items() if pairing[0] != self._stage}
        elif action == "final":
            self._stage = FINAL
        elif action in ("join", "admit"):
            if subject in self._active:
                return
            self._active.add(subject)
        elif action == "start":
            self._started = True
        if self._started and action in ("start", "join", "admit", "pair again", "final"):
            self._ask_for_fixtures()

    def _ask_for_fixtures(self) -> None:
        header, final = self._header, self._stage == FINAL
        names = header.finalists if final else header.roles
        entrants = {name: header.roles[name] for name in names if name in self._active}
        field = replace(_field(header, self._rulebook, entrants), entry_order=list(names))
        for fixture in (ROUND_ROBIN if final else self._rulebook.format).fixtures(field):
            pairing = self._stage, tuple(fixture.lineup)
            self.allowed[pairing] = max(self.allowed[pairing], fixture.matches)
            self.owed[pairing] = max(self.owed.get(pairing, 0), fixture.matches)


def depends_on_results(header: Header, rulebook: Rulebook) -> bool:
    """A Swiss format does. Its pairings can't be rebuilt, since they rest on standings that are gone."""
    info = header.tournament
    try:
        blank = list(rulebook.format.fixtures(_field(header, rulebook, header.roles)))
    except ValueError:
        return False
    return blank != list(
        rulebook.format.fixtures(_field(header, rulebook, header.roles, info.standings, info.played))
    )


def _field(
    header: Header,
    rulebook: Rulebook,
    entrants: Mapping[str, str],
    standings: Sequence[Standing] = (),
    played: int = 0,
) -> Field:
    return Field(header.tournament.settings, rulebook.roles, entrants, header.fillers, standings, played)
