"""The matches that were due in a format that plays in rounds."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from parley_protocol.names import house_name
from parley_protocol.tournaments import AuditAction
from parley_server.export.lines import Header
from parley_server.export.verify.schedule import Pairing
from parley_server.referee.matches.log import Lineup
from parley_server.referee.scheduling.rounds import Seating
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import Rulebook, TournamentState


class RoundsPlan:
    """Every seating, drawn again from the secret by going through the audit log."""

    def __init__(self, header: Header, state: TournamentState, rulebook: Rulebook) -> None:
        self.allowed = Counter[Pairing]()
        self.owed = Counter[Pairing]()
        """`allowed`, less what the host may have cancelled before it was dealt."""
        self._roles = header.roles
        self._state = replace(state, entrants={}, disqualified=[], sitting_out=[], rounds=[])
        self._seating = Seating(self._state, rulebook)
        self._owed_this_round: list[Lineup] = []
        for bot in state.settings.house:
            self._follow("admit", house_name(bot))
        for entry in header.audit:
            self._follow(entry.action, entry.subject)

    def _follow(self, action: AuditAction, name: str) -> None:
        state, seating = self._state, self._seating
        if action in ("join", "admit"):
            # A name that was removed before the start has no role on record, and is never seated.
            state.entrants[name] = self._roles.get(name, "")
            state.disqualified = [each for each in state.disqualified if each != name]
        elif action == "remove":
            state.entrants.pop(name, None)
            state.sitting_out = [each for each in state.sitting_out if each != name]
        elif action in ("start", "pair again"):
            self._owed_this_round = []
            self._add(seating.begin_round(first_match=0))
        elif action == "seat":
            self._add(seating.add_to_round([name] if name else seating.latecomers))
        elif action == "bring back":
            state.sitting_out.remove(name)
        elif action in ("disqualify", "replace"):
            (state.disqualified if action == "disqualify" else state.sitting_out).append(name)
            self._cancel([lineup for lineup in self._owed_this_round if name in lineup])
        elif action in ("call time", "end"):
            self._cancel(list(self._owed_this_round))

    def _add(self, lineups: Iterable[Lineup]) -> None:
        for lineup in lineups:
            self.allowed[MAIN, lineup] += 1
            self.owed[MAIN, lineup] += 1
            self._owed_this_round.append(lineup)

    def _cancel(self, lineups: Iterable[Lineup]) -> None:
        for lineup in lineups:
            self.owed[MAIN, lineup] -= 1
            self._owed_this_round.remove(lineup)
