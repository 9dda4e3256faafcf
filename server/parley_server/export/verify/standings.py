"""Standings, counted afresh from the matches in an export."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

from msgspec.structs import asdict, replace

from parley_protocol.tournaments import AuditEntry, Standing
from parley_server.export.verify.comparing import Mismatch, require_same
from parley_server.referee.match import Match
from parley_server.referee.scoreboard import Scoreboard
from parley_server.referee.state import Rulebook, TournamentState


class Recount:
    def __init__(self, state: TournamentState, rulebook: Rulebook) -> None:
        self._state = state
        self._rulebook = rulebook
        self._scoreboard = Scoreboard(state, rulebook)
        self._voided: list[Match] = []

    def add(self, match: Match, voided: bool) -> None:
        if voided:
            self._voided.append(match)
        else:
            self._scoreboard.add(match)

    def check_standings(self, stated: Sequence[Standing]) -> None:
        counted = self._scoreboard.standings()
        by_name = {row.name: row for row in stated}
        # Ranks come last: one wrong mean moves everybody's, and the mean is what to look at.
        for row in counted:
            if row.name not in by_name:
                raise Mismatch(f"the standings leave out {row.name}")
            own = replace(by_name[row.name], rank=row.rank, tied_with_next=row.tied_with_next)
            require_same(asdict(own), asdict(row), f"standings[{row.name}]")
        require_same(stated, counted, "standings")

    def check_row_of(self, name: str, stated: Sequence[Standing]) -> None:
        """For a file of one entrant's matches, which settle neither a rank nor a correction."""
        require_same(
            _own_figures(stated, name), _own_figures(self._scoreboard.standings(), name), f"standings[{name}]"
        )

    def check_finalists(self) -> None:
        """They were the best when the final was drawn, whatever the host ruled afterwards."""
        state, chosen = self._state, []
        drawn = next((at for at, entry in enumerate(state.audit) if entry.action == "final"), None)
        if drawn is not None:
            before = state.audit[:drawn]
            then = replace(state, finalists=[], disqualified=disqualified_after(before))
            scoreboard = Scoreboard(then, self._rulebook, deepcopy(list(self._scoreboard.cells.values())))
            void_by_then = {entry.subject for entry in before if entry.action == "void"}
            for match in self._voided:
                if match.id not in void_by_then:
                    scoreboard.add(match)
            chosen = scoreboard.qualifiers()
        require_same(state.finalists, chosen, "finalists")


def _own_figures(standings: Iterable[Standing], name: str) -> dict[str, object] | None:
    row = next((row for row in standings if row.name == name), None)
    if row is None:
        return None
    figures = {field: getattr(row, field) for field in ("matches", "deals", "forfeits", "faults", "by_seat")}
    return figures | {"mean": None if row.mean is None else row.mean - row.correction}


def disqualified_after(audit: Iterable[AuditEntry]) -> list[str]:
    names: dict[str, None] = {}
    for entry in audit:
        if entry.action == "disqualify":
            names[entry.subject] = None
        elif entry.action == "admit":
            names.pop(entry.subject, None)
    return list(names)
