"""Whether the matches in an export are the ones that were due."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from parley_protocol import Fixture
from parley_protocol.names import house_name
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import AuditEntry, TournamentInfo
from parley_server.referee.audit import StateOwner, has_happened
from parley_server.referee.matches.log import Lineup
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import ROUND_ROBIN
from parley_server.referee.scheduling.rounds import SWAPPED, draw_pairs
from parley_server.referee.scheduling.stages import still_due
from parley_server.referee.standings.scoreboard import FINAL, MAIN
from parley_server.referee.state import Round, TournamentState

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


class Retracing:
    """A state taken back to its creation, and led through its audit log by the referee's own rules."""

    def __init__(self, last: TournamentState) -> None:
        self._last = last
        # A name that was removed has no role on record, and was never seated.
        house = {name: last.entrants.get(name, "") for name in map(house_name, last.settings.house)}
        self.state = replace(last, status="open", entrants=house, disqualified=[], audit=[])
        self._owner = StateOwner(self.state, wall=float)

    def follow(self, entry: AuditEntry, **details: object) -> None:
        if entry.action in ("join", "admit"):
            role = self._last.entrants.get(entry.subject, "")
            details["entrants"] = {**self.state.entrants, entry.subject: role}
        self._owner.record(entry.action, entry.subject, entry.reason, **details)


class Plan:
    """What the format asked for, found by going through the audit log as the referee did."""

    def __init__(self, last: TournamentState, info: TournamentInfo, plugins: Plugins) -> None:
        self.allowed = Counter[Pairing]()
        self.owed = Counter[Pairing]()
        """`allowed`, less what the host may have cancelled before it was dealt."""
        self._pending = Counter[Pairing]()
        """What `owed` rises to once the stage or the round in play is over."""
        self._past = Retracing(last)
        self._state = self._past.state
        self._rulebook = Rulebook(self._state, plugins)
        in_rounds = self._rulebook.format.in_rounds
        if not in_rounds and _pairs_by_results(Rulebook(last, plugins), info):
            raise PairsByResults
        for entry in last.audit:
            if entry.action in ("disqualify", "replace"):
                for pairing in [pairing for pairing in self._pending if entry.subject in pairing[1]]:
                    del self._pending[pairing]
            elif entry.action in ("call time", "end"):
                self._pending.clear()
            elif entry.action in ("final", "finish") or (entry.action == "pair again" and in_rounds):
                self._settle()
            (self._follow_in_rounds if in_rounds else self._follow_in_stages)(entry)
        self.owed |= self._pending

    def _settle(self) -> None:
        """The final stays pending, since the file doesn't say who was in it at each draw."""
        for pairing in [pairing for pairing in self._pending if pairing[0] == MAIN]:
            self.owed[pairing] = self._pending.pop(pairing)

    def _follow_in_rounds(self, entry: AuditEntry) -> None:
        state, lineups, rounds = self._state, [], self._state.rounds
        if entry.action in ("start", "pair again"):
            swap = entry.subject == SWAPPED
            lineups = draw_pairs(self._rulebook, state.present, swap=swap)
            rounds = [*rounds, Round(0, lineups, state.is_swapped != swap)]
        elif entry.action in ("seat", "seat late"):
            names = [entry.subject] if entry.subject else state.latecomers
            lineups = draw_pairs(self._rulebook, names, are_late=entry.action == "seat late")
            rounds = state.rounds_with(lineups)
        self._past.follow(entry, rounds=rounds)
        for lineup in lineups:
            self.allowed[MAIN, lineup] += 1
            self._pending[MAIN, lineup] = self._due((MAIN, lineup)) + 1

    def _follow_in_stages(self, entry: AuditEntry) -> None:
        self._past.follow(entry)
        comes_in = entry.action in ("join", "admit") and self._state.status in ("running", "paused")
        if comes_in or entry.action in ("start", "reopen"):
            self._extend(MAIN, entry.subject if comes_in else None)
        if comes_in or entry.action in ("final", "reopen"):
            if has_happened(self._state.audit, "final"):
                self._extend(FINAL)
        elif entry.action == "pair again" and not self._extend(MAIN):
            raise PairsByResults

    def _extend(self, stage: int, newcomer: str | None = None) -> bool:
        """Ask for fixtures, and say whether that added any."""
        state, rulebook, added = self._state, self._rulebook, False
        pairer, order = (ROUND_ROBIN, state.finalists) if stage else (rulebook.format, list(state.entrants))
        active = filter(state.active_entrants.__contains__, order)
        fixtures: Iterable[Fixture] = ()
        # Disqualifications may have left too few to pair.
        with suppress(ValueError):
            fixtures = list(pairer.fixtures(rulebook.field(active, entry_order=order, newcomer=newcomer)))
        for fixture in still_due(fixtures, state.audit):
            pairing = stage, tuple(fixture.lineup)
            if fixture.matches > self._due(pairing):
                self._pending[pairing], added = fixture.matches, True
                self.allowed[pairing] = max(self.allowed[pairing], fixture.matches)
        return added

    def _due(self, pairing: Pairing) -> int:
        return max(self.owed[pairing], self._pending[pairing])


def _pairs_by_results(rulebook: Rulebook, info: TournamentInfo) -> bool:
    def fixtures(**results: object) -> list[Fixture] | None:
        try:
            return list(
                rulebook.format.fixtures(rulebook.field(info.entrants, entry_order=info.entrants, **results))
            )
        except (ValueError, LookupError):
            return None

    return fixtures() != fixtures(standings=info.standings, played=info.played)
