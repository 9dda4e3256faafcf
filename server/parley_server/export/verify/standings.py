"""Standings, counted afresh from the matches in an export."""

from collections.abc import Iterable, Sequence
from math import inf

from msgspec.structs import asdict, replace

from parley_protocol.names import house_name
from parley_protocol.tournaments import Standing
from parley_server.export.verify.mismatches import Mismatch, require_same
from parley_server.referee.audit import disqualified_after, has_happened, voided_after
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.standings.scoreboard import Scoreboard
from parley_server.referee.state import TournamentState


class _Draw:
    """The standings when the final was drawn, whatever the host ruled or whoever came afterwards."""

    def __init__(self, state: TournamentState, rulebook: Rulebook, position: int) -> None:
        before, after = state.audit[:position], state.audit[position:]
        entered = {entry.subject for entry in before if entry.action in ("join", "admit")}
        entered.update(map(house_name, state.settings.house))
        late = {entry.subject for entry in after if entry.action == "admit"} - entered
        then = replace(
            state,
            entrants={name: role for name, role in state.entrants.items() if name not in late},
            disqualified=disqualified_after(before),
            audit=before,
        )
        self.scoreboard = Scoreboard(then, rulebook)
        self._void = voided_after(before)
        self._time = round(after[0].at, 3) if has_happened(after, "admit") else inf

    def add(self, match: Match) -> None:
        if match.id not in self._void and match.deal.at <= self._time:
            self.scoreboard.add(match)


class Recount:
    def __init__(self, state: TournamentState, rulebook: Rulebook) -> None:
        self._state = state
        self._scoreboard = Scoreboard(state, rulebook)
        self._draws = [
            _Draw(state, rulebook, at) for at, entry in enumerate(state.audit) if entry.action == "final"
        ]

    def add(self, match: Match, voided: bool) -> None:
        if not voided:
            self._scoreboard.add(match)
        for draw in self._draws:
            draw.add(match)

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
