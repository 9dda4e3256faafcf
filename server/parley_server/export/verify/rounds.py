"""The matches that were due in a format that plays in rounds."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from parley_protocol.names import house_name
from parley_protocol.tournaments import AuditAction
from parley_server.export.lines import Header
from parley_server.export.verify.schedule import Pairing
from parley_server.referee.matches.log import Lineup
from parley_server.referee.owner import SWAPPED, StateOwner
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.rounds import Seating
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import TournamentState


class RoundsPlan:
    """Every seating, drawn again from the secret by going through the audit log."""

    def __init__(self, header: Header, state: TournamentState, rulebook: Rulebook) -> None:
        self.allowed = Counter[Pairing]()
        self.owed = Counter[Pairing]()
        """`allowed`, less what the host may have cancelled before it was dealt."""
        self._roles = header.roles
        unplayed = replace(state, entrants={}, disqualified=[], sitting_out=[], rounds=[], audit=[])
        self._owner = StateOwner(unplayed, wall=float)
        self._seating = Seating(unplayed, rulebook)
        self._owed_this_round: list[Lineup] = []
        for bot in state.settings.house:
            self._follow("admit", house_name(bot))
        for entry in header.audit:
            self._follow(entry.action, entry.subject)

    def _follow(self, action: AuditAction, name: str) -> None:
        owner, seating = self._owner, self._seating
        if action in ("join", "admit"):
            # A name that was removed before the start has no role on record, and is never seated.
            owner.enter(name, self._roles.get(name, ""), action)
        elif action == "remove":
            owner.remove(name)
        elif action in ("start", "pair again"):
            self._owed_this_round = []
            swap = name == SWAPPED
            owner.begin_round(0, self._owe(seating.draw(seating.present, swap=swap)), swap, None)
        elif action in ("seat", "seat late"):
            classmates = seating.present if action == "seat late" else ()
            lineups = seating.draw([name] if name else seating.latecomers, classmates=classmates)
            owner.add_to_round(action, name, self._owe(lineups))
        elif action == "bring back":
            owner.bring_back(name)
        elif action in ("disqualify", "replace"):
            (owner.disqualify if action == "disqualify" else owner.sit_out)(name)
            self._cancel([lineup for lineup in self._owed_this_round if name in lineup])
        elif action in ("call time", "end"):
            self._cancel(list(self._owed_this_round))

    def _owe(self, lineups: list[Lineup]) -> list[Lineup]:
        for lineup in lineups:
            self.allowed[MAIN, lineup] += 1
            self.owed[MAIN, lineup] += 1
        self._owed_this_round += lineups
        return lineups

    def _cancel(self, lineups: Iterable[Lineup]) -> None:
        for lineup in lineups:
            self.owed[MAIN, lineup] -= 1
            self._owed_this_round.remove(lineup)
