"""The bots connected to this node."""

from collections.abc import Callable
from typing import Protocol

import msgspec

from parley_protocol.errors import Refusal
from parley_server.accounts.identities import REVOCATIONS, Caller, Revocation
from parley_server.bus import Bus
from parley_server.referee.scheduling.presence import Presence


class Session(Protocol):
    """A bot's connection, once it has signed in."""

    presence: Presence
    closing: bool

    def close(self, refusal: Refusal) -> None: ...

    def on_revocation(self, revocation: Revocation) -> None: ...

    async def catch_up(self) -> None: ...


class BotSessions:
    def __init__(self, bus: Bus, on_presence: Callable[[Presence], None]) -> None:
        self.by_name: dict[str, Session] = {}
        self.on_presence = on_presence
        self.turning_away: Refusal | None = None
        """Set while this node is of no use to bots, so that they try another."""
        bus.subscribe(REVOCATIONS, self._on_revocation)

    def check_may_replace(self, caller: Caller) -> None:
        """A token that was revoked in one tournament must not cut off the bot that plays there."""
        older = self.by_name.get(caller.name)
        if older and (barred := caller.barred - older.presence.barred):
            problem = f"this one no longer works in {', '.join(sorted(barred))}"
            raise Refusal("unauthorized", f"{caller.name!r} is connected with a newer token; {problem}")

    def enter(self, session: Session) -> None:
        self.replace(session.presence)
        self.by_name[session.presence.name] = session
        self.on_presence(session.presence)

    def leave(self, ended: Presence) -> None:
        if (current := self.by_name.get(ended.name)) and current.presence.session == ended.session:
            del self.by_name[ended.name]
            self.on_presence(Presence(ended.name, ended.session))

    def replace(self, by: Presence) -> None:
        """Close any other connection that has this name."""
        if (older := self.by_name.get(by.name)) and older.presence.session != by.session:
            older.close(Refusal("replaced", f"a newer connection signed in as {by.name}"))

    def _on_revocation(self, payload: bytes) -> None:
        revocation = msgspec.json.decode(payload, type=Revocation)
        if session := self.by_name.get(revocation.name):
            session.on_revocation(revocation)
