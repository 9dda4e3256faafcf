"""Requests that change a tournament. Each leaves a line in its audit log."""

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Joined
from parley_protocol.names import house_name, match_id, name_key
from parley_protocol.tournaments import AuditAction, Status
from parley_server.referee.log import MatchLog, Stop
from parley_server.referee.match import Match
from parley_server.referee.requests import Request
from parley_server.referee.scoreboard import FINAL
from parley_server.referee.state import EVERYONE
from parley_server.referee.tournament import Tournament


class Enter(Request[None]):
    """A bot's own `join`. The answer goes by mail, so that it comes before the first turn."""

    name: str
    role: str | None = None
    invited: bool = False
    """The name is on the roster, or the host vouches for it."""

    def apply(self, tournament: Tournament) -> None:
        tournament.presence.heard_from(self.name)
        if tournament.state.status == "finished":
            tournament.announce_end([self.name])
        else:
            enter(tournament, self.name, self.role, self.invited)
            tournament.tell(self.name, Joined(tournament.settings.id))


class RemindOfEnd(Request[None]):
    """Repeat `finished` for a bot that may have missed it."""

    name: str

    def apply(self, tournament: Tournament) -> None:
        if tournament.state.status == "finished" and self.name in tournament.state.entrants:
            tournament.announce_end([self.name])


class Admit(Request[None]):
    """Enter a name, late or not, or reinstate one that was disqualified."""

    name: str
    role: str | None = None
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "admit anyone to", "open", "running", "paused")
        state = tournament.state
        if tournament.stage == FINAL:
            raise Refusal("conflict", f"{tournament.settings.id} is in its final, so it is too late to admit")
        if self.name in state.disqualified:
            state.disqualified.remove(self.name)
            tournament.scoreboard.recount()
            if state.status != "open":
                tournament.plan()
        elif self.name not in state.entrants:
            _add_entrant(tournament, self.name, self.role)
        tournament.amend("admit", self.name, self.reason)


class Start(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "start", "open")
        tournament.plan()
        tournament.state.started_at = tournament.presence.wall
        tournament.set_status("running")
        tournament.amend("start")


class Pause(Request[None]):
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "pause", "running")
        tournament.set_status("paused")
        tournament.amend("pause", reason=self.reason)


class Resume(Request[None]):
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "resume", "paused")
        tournament.set_status("running")
        tournament.amend("resume", reason=self.reason)


class End(Request[None]):
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "end", "open", "running", "paused")
        tournament.amend("end", reason=self.reason)
        tournament.finish()


class Disqualify(Request[None]):
    name: str
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        name = _entrant(tournament, self.name)
        if name in tournament.state.disqualified:
            raise Refusal("conflict", f"{name} is already disqualified")
        tournament.state.disqualified.append(name)
        tournament.schedule.cancel(lambda lineup: name in lineup)
        for match in list(tournament.matches.live.values()):
            if name in match.deal.lineup:
                tournament.matches.stop(match, Stop("void", "an entrant was disqualified"))
        tournament.scoreboard.recount()
        tournament.amend("disqualify", name, self.reason)


class Void(Request[None]):
    number: int
    stored: MatchLog | None
    """The match's log, if the store had it as finished."""
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        identifier, reason = (
            match_id(tournament.settings.id, self.number),
            self.reason or "voided by the host",
        )
        if self.number in tournament.matches.live:
            tournament.matches.stop(tournament.matches.live[self.number], Stop("void", reason))
        elif self.number >= tournament.schedule.dealt:
            raise Refusal("not_found", f"there is no match {identifier!r}")
        elif self.stored is None:
            raise Refusal("conflict", f"{identifier} ended this very moment; void it again")
        elif self.stored.ending == "void" or self.number in tournament.state.voided:
            raise Refusal("conflict", f"{identifier} is already void")
        else:
            tournament.scoreboard.add(Match.replay(tournament.rulebook, self.stored), sign=-1)
            tournament.state.voided[self.number] = reason
        tournament.amend("void", identifier, self.reason)


class Mute(Request[None]):
    """Hide one entrant's messages, or everyone's, from opponents and spectators."""

    name: str | None = None
    muted: bool = True
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        subject = EVERYONE if self.name is None else _entrant(tournament, self.name)
        others = [name for name in tournament.state.muted if name != subject]
        if self.muted:
            tournament.state.muted = [*others, subject]
        else:
            tournament.state.muted = [] if subject == EVERYONE else others
        tournament.amend("mute" if self.muted else "unmute", subject, self.reason)


class Note(Request[None]):
    """An audit line for something that the host did outside the referee, such as issuing tokens."""

    action: AuditAction
    subject: str = ""
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.amend(self.action, self.subject, self.reason)


def enter(tournament: Tournament, name: str, role: str | None, invited: bool) -> None:
    """Enter a name at its own request, unless it is in already."""
    state, identifier = tournament.state, tournament.settings.id
    if name in state.disqualified:
        raise Refusal("closed", f"{name} was disqualified from {identifier}")
    if name not in state.entrants:
        if tournament.settings.closed and not invited:
            raise Refusal("closed", f"{identifier} is closed to a roster, and {name} is not on it")
        if state.status != "open" and not tournament.rulebook.format.endless:
            raise Refusal("closed", f"{identifier} has started; its host can still admit {name}")
        _add_entrant(tournament, name, role)
        tournament.amend("join", name)


def _require(tournament: Tournament, verb: str, *allowed: Status) -> None:
    if tournament.state.status not in allowed:
        raise Refusal("conflict", f"can't {verb} {tournament.settings.id}: it is {tournament.state.status}")


def _entrant(tournament: Tournament, name: str) -> str:
    for entrant in tournament.state.entrants:
        if name_key(entrant) == name_key(name):
            return entrant
    hint = f"; the house bot is {house_name(name)}" if house_name(name) in tournament.state.entrants else ""
    raise Refusal("not_found", f"{name!r} has not entered {tournament.settings.id}{hint}")


def _add_entrant(tournament: Tournament, name: str, role: str | None) -> None:
    state, roles = tournament.state, list(dict.fromkeys(tournament.rulebook.roles.values()))
    if role is not None and role not in roles:
        raise Refusal(
            "not_found", f"{tournament.settings.game} has no role {role!r}, only {', '.join(roles)}"
        )
    if len(state.entrants) >= limits.ENTRANTS:
        raise Refusal("closed", f"{tournament.settings.id} is full, with {limits.ENTRANTS} entrants")
    state.entrants[name] = role or roles[0]
    if state.status != "open":
        try:
            tournament.plan()
        except Refusal:
            del state.entrants[name]
            raise
