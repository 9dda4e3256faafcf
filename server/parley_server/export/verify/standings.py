"""Standings, counted afresh from the matches in an export."""

from collections.abc import Container, Iterable, Sequence
from math import inf
from typing import NamedTuple

from msgspec.structs import asdict, replace

from parley_protocol.tournaments import Standing
from parley_server.export.verify.replay import Mismatch, require_same
from parley_server.export.verify.schedule import Retracing
from parley_server.referee.audit import has_happened, voided_after
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.standings.migrations import scoreboard_as_started
from parley_server.referee.standings.scoreboard import Scoreboard
from parley_server.referee.state import TournamentState


class _Draw(NamedTuple):
    """The standings when the final was drawn, whatever the host ruled or whoever came afterwards."""

    scoreboard: Scoreboard
    void: Container[str]
    dealt_by: float


class Recount:
    def __init__(self, state: TournamentState, rulebook: Rulebook) -> None:
        self._state = state
        self._scoreboard = scoreboard_as_started(state, rulebook)
        self._draws: list[_Draw] = []
        past = Retracing(state)
        for at, entry in enumerate(state.audit):
            if entry.action == "final":
                then = replace(past.state, audit=state.audit[:at])
                dealt_by = round(entry.at, 3) if has_happened(state.audit[at:], "admit") else inf
                scoreboard = scoreboard_as_started(then, rulebook)
                self._draws.append(_Draw(scoreboard, voided_after(then.audit), dealt_by))
            past.follow(entry)

    def add(self, match: Match, voided: bool) -> None:
        if not voided:
            self._scoreboard.add(match.log)
        for draw in self._draws:
            if match.id not in draw.void and match.deal.at <= draw.dealt_by:
                draw.scoreboard.add(match.log)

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
        chosen = dict.fromkeys(name for draw in self._draws for name in draw.scoreboard.qualifiers())
        require_same(self._state.finalists, list(chosen), "finalists")


def _own_figures(standings: Iterable[Standing], name: str) -> dict[str, object] | None:
    row = next((row for row in standings if row.name == name), None)
    if row is None:
        return None
    figures = {field: getattr(row, field) for field in ("matches", "deals", "forfeits", "faults", "by_seat")}
    return figures | {"mean": row.plain_mean}
