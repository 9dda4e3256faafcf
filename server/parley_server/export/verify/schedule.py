"""Whether the matches in an export are the ones that were due."""

from collections.abc import Iterable, Iterator, Sequence

from parley_protocol import Field, Fixture, Format
from parley_protocol.names import house_name
from parley_protocol.tournaments import AuditAction, AuditEntry, Standing
from parley_server.export.lines import Header
from parley_server.referee.audit import admitted_since
from parley_server.referee.matches.log import Lineup
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import ROUND_ROBIN
from parley_server.referee.scheduling.stages import still_due
from parley_server.referee.standings.scoreboard import FINAL, MAIN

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


class PairsByResults(Exception):
    """The format does, as a Swiss one would. The standings that it saw are gone, and its plan with them."""


class Plan:
    """What the format asked for, found by going through the audit log as the referee did."""

    def __init__(self, header: Header, rulebook: Rulebook) -> None:
        self.allowed: dict[Pairing, int] = {}
        self.owed: dict[Pairing, int] = {}
        """`allowed`, less what a disqualification or an early end cancelled."""
        self._header = header
        self._rulebook = rulebook
        self._in_play: set[int] = set()
        """The stages that may have matches left."""
        self._has_final = False
        self._so_far: list[AuditEntry] = []
        self._active = set(map(house_name, header.tournament.settings.house))
        if self._try_everyone() != self._try_everyone(header.tournament.standings, header.tournament.played):
            raise PairsByResults
        for entry in header.audit:
            self._so_far.append(entry)
            self._follow(entry.action, entry.subject)

    def _follow(self, action: AuditAction, subject: str) -> None:
        if action in ("join", "admit") and subject not in self._active:
            self._active.add(subject)
            if self._in_play:
                self._extend_every_stage()
        elif action in ("start", "reopen"):
            self._extend_every_stage()
        elif action == "final":
            self._in_play, self._has_final = {FINAL}, True
            self._extend(FINAL)
        elif action == "pair again" and not self._extend(MAIN):
            raise PairsByResults
        elif action == "disqualify":
            self._active.discard(subject)
            self.owed = {pairing: count for pairing, count in self.owed.items() if subject not in pairing[1]}
        elif action == "remove":
            self._active.discard(subject)
        elif action == "end":
            self.owed = {key: count for key, count in self.owed.items() if key[0] not in self._in_play}
        elif action == "finish":
            self._in_play = set()

    def _extend_every_stage(self) -> None:
        self._in_play = {MAIN, FINAL} if self._has_final else {MAIN}
        for stage in self._in_play:
            self._extend(stage)

    def _extend(self, stage: int) -> bool:
        """Ask for fixtures, and say whether that added any."""
        final, before = stage == FINAL, sum(self.owed.values())
        order = self._header.finalists if final else self._header.tournament.entrants
        active = [name for name in order if name in self._active]
        try:
            fixtures = list(self._fixtures(ROUND_ROBIN if final else self._rulebook.format, active, order))
        except ValueError:
            # Disqualifications had left too few to pair.
            return False
        for fixture in still_due(fixtures, admitted_since(self._so_far, "end")):
            pairing = stage, tuple(fixture.lineup)
            self.allowed[pairing] = max(self.allowed.get(pairing, 0), fixture.matches)
            self.owed[pairing] = max(self.owed.get(pairing, 0), fixture.matches)
        return sum(self.owed.values()) > before

    def _try_everyone(self, standings: Sequence[Standing] = (), played: int = 0) -> list[Fixture] | None:
        everyone = self._header.tournament.entrants
        try:
            return list(self._fixtures(self._rulebook.format, everyone, everyone, standings, played))
        except (ValueError, LookupError):
            return None

    def _fixtures(
        self,
        pairer: Format,
        names: Sequence[str],
        entry_order: Sequence[str],
        standings: Sequence[Standing] = (),
        played: int = 0,
    ) -> Iterable[Fixture]:
        header = self._header
        field = Field(
            settings=header.tournament.settings,
            seats=self._rulebook.roles,
            entrants={name: header.roles[name] for name in names},
            fillers=header.fillers,
            standings=standings,
            played=played,
            entry_order=entry_order,
        )
        return pairer.fixtures(field)
