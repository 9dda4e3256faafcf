"""Requests that change a tournament. Each leaves a line in its audit log."""

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Joined
from parley_protocol.names import house_name, match_id, name_key
from parley_protocol.tournaments import Status
from parley_server.referee.charter import EVERYONE
from parley_server.referee.log import MatchLog, Stop
from parley_server.referee.match import Match
from parley_server.referee.requests import Request
from parley_server.referee.scoreboard import FINAL
from parley_server.referee.tournament import Tournament


class Enter(Request[None]):
    """A bot's own `join`. The answer goes by mail, so that it comes before the first turn."""

    name: str
    role: str | None = None
    invited: bool = False
    """The name is on the roster, or the host vouches for it."""

    def apply(self, tournament: Tournament) -> None:
        charter, identifier = tournament.charter, tournament.settings.id
        tournament.floor.heard_from(self.name)
        if charter.status == "finished":
            tournament.announce_end([self.name])
            return
        if self.name in charter.disqualified:
            raise Refusal("closed", f"{self.name} was disqualified from {identifier}")
        if self.name not in charter.entrants:
            if tournament.settings.closed and not self.invited:
                raise Refusal("closed", f"{identifier} is closed to a roster, and {self.name} is not on it")
            if charter.status != "open" and not tournament.rulebook.format.endless:
                raise Refusal("closed", f"{identifier} has started; its host can still admit {self.name}")
            _add_entrant(tournament, self.name, self.role)
            tournament.amend("join", self.name)
        tournament.tables.mail[self.name].append(Joined(identifier))


class Admit(Request[None]):
    """Enter a name, late or not, or reinstate one that was disqualified."""

    name: str
    role: str | None = None
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "admit anyone to", "open", "running", "paused")
        charter = tournament.charter
        if tournament.stage == FINAL:
            raise Refusal("conflict", f"{tournament.settings.id} is in its final, so it is too late to admit")
        if self.name in charter.disqualified:
            charter.disqualified.remove(self.name)
            tournament.scoreboard.recount()
            if charter.status != "open":
                tournament.plan()
        elif self.name not in charter.entrants:
            _add_entrant(tournament, self.name, self.role)
        tournament.amend("admit", self.name, self.reason)


class Start(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        _require(tournament, "start", "open")
        tournament.plan()
        tournament.charter.started_at = tournament.floor.wall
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
        if name in tournament.charter.disqualified:
            raise Refusal("conflict", f"{name} is already disqualified")
        tournament.charter.disqualified.append(name)
        tournament.schedule.cancel(lambda lineup: name in lineup)
        for match in list(tournament.tables.live.values()):
            if name in match.deal.lineup:
                tournament.tables.stop(match, Stop("void", "an entrant was disqualified"))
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
        if self.number in tournament.tables.live:
            tournament.tables.stop(tournament.tables.live[self.number], Stop("void", reason))
        elif self.number >= tournament.schedule.dealt:
            raise Refusal("not_found", f"there is no match {identifier!r}")
        elif self.stored is None:
            raise Refusal("conflict", f"{identifier} ended this very moment; void it again")
        elif self.stored.ending == "void" or self.number in tournament.charter.voided:
            raise Refusal("conflict", f"{identifier} is already void")
        else:
            tournament.scoreboard.add(Match.replay(tournament.rulebook, self.stored), sign=-1)
            tournament.charter.voided[self.number] = reason
        tournament.amend("void", identifier, self.reason)


class Mute(Request[None]):
    """Hide one entrant's messages, or everyone's, from opponents and spectators."""

    name: str | None = None
    muted: bool = True
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        subject = EVERYONE if self.name is None else _entrant(tournament, self.name)
        others = [name for name in tournament.charter.muted if name != subject]
        if self.muted:
            tournament.charter.muted = [*others, subject]
        else:
            tournament.charter.muted = [] if subject == EVERYONE else others
        tournament.amend("mute" if self.muted else "unmute", subject, self.reason)


class Note(Request[None]):
    """An audit line for something that the host did outside the referee, such as issuing tokens."""

    action: str
    subject: str = ""
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.amend(self.action, self.subject, self.reason)


def _require(tournament: Tournament, verb: str, *allowed: Status) -> None:
    if tournament.charter.status not in allowed:
        raise Refusal("conflict", f"can't {verb} {tournament.settings.id}: it is {tournament.charter.status}")


def _entrant(tournament: Tournament, name: str) -> str:
    for entrant in tournament.charter.entrants:
        if name_key(entrant) == name_key(name):
            return entrant
    hint = f"; the house bot is {house_name(name)}" if house_name(name) in tournament.charter.entrants else ""
    raise Refusal("not_found", f"{name!r} has not entered {tournament.settings.id}{hint}")


def _add_entrant(tournament: Tournament, name: str, role: str | None) -> None:
    charter, roles = tournament.charter, list(dict.fromkeys(tournament.rulebook.roles.values()))
    if role is not None and role not in roles:
        raise Refusal(
            "not_found", f"{tournament.settings.game} has no role {role!r}, only {', '.join(roles)}"
        )
    if len(charter.entrants) >= limits.ENTRANTS:
        raise Refusal("closed", f"{tournament.settings.id} is full, with {limits.ENTRANTS} entrants")
    charter.entrants[name] = role or roles[0]
    if charter.status != "open":
        try:
            tournament.plan()
        except Refusal:
            del charter.entrants[name]
            raise
