"""Standings, counted afresh from the matches in an export."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

from msgspec.structs import asdict, replace

from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditEntry, Standing
from parley_server.referee.charter import Charter, Rulebook
from parley_server.referee.scoreboard import Cell, Scoreboard
from parley_server.referee.tally import Tally
from parley_server.verify.comparing import Mismatch, require_same
from parley_server.verify.schedule import Pairing


class Recount:
    def __init__(self, charter: Charter, rulebook: Rulebook) -> None:
        self._charter = charter
        self._rulebook = rulebook
        self._cells: dict[Pairing, Cell] = {}
        self._voided: list[MatchRecord] = []

    def add(self, record: MatchRecord, voided_later: bool) -> None:
        """`record` is the match as it was played."""
        if voided_later:
            self._voided.append(record)
        else:
            self._tally(self._cells, record)

    def check_standings(self, stated: Sequence[Standing]) -> None:
        counted = Scoreboard(self._charter, self._rulebook, self._cells.values()).standings()
        by_name = {row.name: row for row in stated}
        # Ranks come last: one wrong mean moves everybody's, and the mean is what to look at.
        for row in counted:
            if row.name not in by_name:
                raise Mismatch(f"the standings leave out {row.name}")
            own = replace(by_name[row.name], rank=row.rank, tied_with_next=row.tied_with_next)
            require_same(asdict(own), asdict(row), f"standings[{row.name}]")
        require_same(stated, counted, "standings")

    def check_finalists(self) -> None:
        """They were the best when the final was drawn, whatever the host ruled afterwards."""
        charter, chosen = self._charter, []
        drawn = next((at for at, entry in enumerate(charter.audit) if entry.action == "final"), None)
        if drawn is not None:
            before, cells = charter.audit[:drawn], deepcopy(self._cells)
            void_by_then = {entry.subject for entry in before if entry.action == "void"}
            for record in self._voided:
                if record.id not in void_by_then:
                    self._tally(cells, record)
            then = replace(charter, finalists=[], disqualified=disqualified_after(before))
            by_role: dict[str, list[str]] = {}
            for row in Scoreboard(then, self._rulebook, cells.values()).standings():
                by_role.setdefault(row.role, []).append(row.name)
            chosen = [name for best in by_role.values() for name in best[: charter.settings.finalists]]
        require_same(charter.finalists, chosen, "finalists")

    def _tally(self, cells: dict[Pairing, Cell], record: MatchRecord) -> None:
        if record.scores is None or record.ending == "void":
            return
        seats = self._rulebook.seats
        pairing = record.stage, tuple(record.seats[seat] for seat in seats)
        if pairing not in cells:
            cells[pairing] = Cell(*pairing, [Tally() for _ in seats])
        at_fault = [turn.seat for turn in record.turns if turn.fault and turn.fault != "provider"]
        for seat, tally in zip(seats, cells[pairing].tallies, strict=True):
            deal, forfeit = record.ending == "deal", seat in record.forfeited
            tally.add(Tally.of_match(record.scores[seat], deal, forfeit, at_fault.count(seat)))


def disqualified_after(audit: Iterable[AuditEntry]) -> list[str]:
    names: dict[str, None] = {}
    for entry in audit:
        if entry.action == "disqualify":
            names[entry.subject] = None
        elif entry.action == "admit":
            names.pop(entry.subject, None)
    return list(names)
