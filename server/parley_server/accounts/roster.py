"""One tournament's roster, and its tokens."""

import secrets
import time
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import set_apart, write_csv
from parley_protocol.names import name_key
from parley_protocol.rosters import Attendance, Handout, IssuedToken, RosterPreview
from parley_server.accounts.identities import (
    REVOCATIONS,
    Address,
    Bar,
    Identities,
    Identity,
    Place,
    Pointer,
    Revocation,
    bar_address,
    hash_token,
    identity_address,
    place_address,
    pointer_address,
)
from parley_server.accounts.roster_file import RosterFile, roster_name
from parley_server.accounts.submissions import Submissions
from parley_server.bus import Bus
from parley_server.referee.entrants import suggestion
from parley_server.referee.requests.controls import Note
from parley_server.referee.requests.queries import GetInfo
from parley_server.referee.requests.roster import CloseToRoster, GetAttendees, Remove, Rename
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import Store


class _Edit:
    """Changes to a roster that are stored together, or not at all."""

    def __init__(self, tournament: str) -> None:
        self.documents: dict[Address, Struct | None] = {}
        self.revocations: list[Revocation] = []
        self._tournament = tournament
        self._issued: list[IssuedToken] = []
        self._separator = ","

    def keep(self, place: Place) -> None:
        self.documents[place_address(self._tournament, place.name)] = place

    def add(self, place: Place) -> None:
        self.keep(place)
        if place.token_hash:
            self.documents[pointer_address(place.token_hash, place.name)] = Pointer(self._tournament)

    def remove(self, place: Place, what_the_host_did: str) -> None:
        self.documents[place_address(self._tournament, place.name)] = None
        self.documents[bar_address(self._tournament, place.name)] = None
        if place.token_hash:
            self.revocations.append(Revocation(place.name, place.token_hash, f"the host {what_the_host_did}"))

    def issue(self, place: Place) -> None:
        # The prefix keeps a spreadsheet from taking a token for a number.
        token = f"parley_{secrets.token_hex(16)}"
        self.add(replace(place, token_hash=hash_token(token)))
        self._issued.append(IssuedToken(place.name, token, place.columns))
        self._separator = place.separator

    def revoke(self, place: Place, what_the_host_did: str) -> None:
        """The name's tokens from other rosters stop working in this tournament too."""
        message = f"the host {what_the_host_did}"
        self.revocations.append(Revocation(place.name, place.token_hash, message, self._tournament))
        self.documents[bar_address(self._tournament, place.name)] = Bar()
        self.keep(replace(place, token_hash=None))

    def take_name(self, name: str, holder: Identity | None) -> bool:
        """Keep a name for the roster, and say whether somebody had claimed it."""
        if holder is None:
            self.documents[identity_address(name)] = Identity(name, None)
        elif holder.claim_hash:
            self.documents[identity_address(name)] = Identity(holder.name, None, since=time.time())
            message = f"{holder.name} is now on a roster, so it needs the token that the host issued for it"
            self.revocations.append(Revocation(holder.name, holder.claim_hash, message))
            return True
        return False

    def handout(self) -> Handout:
        columns = _headings(each.columns for each in self._issued)
        rows = [[each.name, *map(each.columns.get, columns), each.token] for each in self._issued]
        headings = ["name", *set_apart(columns, ["name"]), "token"]
        return Handout(issued=self._issued, csv=write_csv([headings, *rows], self._separator))


class Roster:
    def __init__(
        self, tournament: str, store: Store, bus: Bus, tournaments: TournamentService, identities: Identities
    ) -> None:
        self._store = store
        self._bus = bus
        self._tournaments = tournaments
        self._identities = identities
        self._submissions = Submissions(tournament, store, tournaments)
        self._tournament = tournament

    async def places(self) -> dict[str, Place]:
        """By `name_key`, in the order of the host's file."""
        stored = await self._store.documents(place_address(self._tournament, "")[0])
        places = {key: msgspec.json.decode(value, type=Place) for key, value in stored.items()}
        return dict(sorted(places.items(), key=lambda item: item[1].order))

    async def upload(self, file: RosterFile) -> Handout:
        """New names get tokens. Names already listed keep theirs, and take the file's columns."""
        async with self._identities.editing_rosters:
            places, edit = await self.places(), _Edit(self._tournament)
            new = [name for name in file.rows if name_key(name) not in places]
            if (total := len(places) + len(new)) > limits.ENTRANTS:
                raise Refusal("too_large", f"that makes {total} names, and the limit is {limits.ENTRANTS}")
            kept, displaced = [], []
            last = max((place.order for place in places.values()), default=-1)
            for name, columns in file.rows.items():
                if place := places.pop(name_key(name), None):
                    edit.keep(replace(place, columns=place.columns | columns, separator=file.separator))
                    kept.append(name)
            for order, name in enumerate(new, last + 1):
                edit.issue(Place(name, file.rows[name], order, file.separator, None))
                if edit.take_name(name, await self._identities.find(name)):
                    displaced.append(name)
            unused = await self._tournaments.ask(self._tournament, CloseToRoster(len(new), displaced))
            await self._apply(edit)
            await self._submissions.discard(unused)
        omitted = [place.name for place in places.values()]
        return replace(edit.handout(), kept=kept, omitted=omitted, displaced=displaced, notices=file.notices)

    async def preview(self, file: RosterFile) -> RosterPreview:
        await self._listed([])
        places = await self.places()
        return RosterPreview(
            file.rows, [name for name in file.rows if name_key(name) not in places], file.notices
        )

    async def remove(self, names: Sequence[str], reason: str) -> None:
        async with self._identities.editing_rosters:
            places, edit = await self._listed(names), _Edit(self._tournament)
            for place in places:
                edit.remove(place, f"took {place.name} off the roster")
            entered_as = [await self._as_known(place.name) for place in places]
            unused = await self._tournaments.ask(self._tournament, Remove(entered_as, reason))
            await self._apply(edit)
            await self._submissions.discard(unused)

    async def rename(self, name: str, to: str) -> None:
        """The token, the columns and the entry go with the name."""
        async with self._identities.editing_rosters:
            (place,), edit, to = await self._listed([name]), _Edit(self._tournament), roster_name(to)
            if name_key(to) in await self.places():
                raise Refusal("conflict", f"{to!r} is on the roster already, whatever its case")
            edit.remove(place, f"changed this name to {to!r}; use that, with the same token")
            edit.add(replace(place, name=to))
            if edit.take_name(to, await self._identities.find(to)):
                raise Refusal("conflict", f"a bot has already claimed the name {to!r}; choose another")
            rename = Rename(await self._as_known(place.name), await self._as_known(to))
            await self._tournaments.ask(self._tournament, rename)
            await self._apply(edit)

    async def delete_with_tournament(self) -> None:
        """Its tokens stop working. The names stay reserved, since they may hold notes elsewhere."""
        async with self._identities.editing_rosters:
            edit = _Edit(self._tournament)
            for place in (await self.places()).values():
                edit.remove(place, f"deleted {self._tournament}")
            await self._tournaments.delete(self._tournament)
            await self._apply(edit)

    async def revoke(self, name: str, reason: str) -> None:
        async with self._identities.editing_rosters:
            (place,), edit = await self._listed([name]), _Edit(self._tournament)
            edit.revoke(place, "revoked this token")
            await self._tournaments.ask(self._tournament, Note("revoke", place.name, reason))
            await self._apply(edit)

    async def reissue(self, names: Sequence[str], reason: str) -> Handout:
        async with self._identities.editing_rosters:
            places, edit = await self._listed(names), _Edit(self._tournament)
            for place in places:
                edit.revoke(place, "replaced this token with a new one")
                edit.issue(place)
            subject = "; ".join(place.name for place in places)
            await self._tournaments.ask(self._tournament, Note("reissue", subject, reason))
            await self._apply(edit)
        return edit.handout()

    async def attendance(self) -> Attendance:
        places = await self.places()
        known = [await self._as_known(place.name) for place in places.values()]
        attendees = await self._tournaments.ask(self._tournament, GetAttendees(known))
        for attendee in attendees:
            if place := places.get(name_key(attendee.name)):
                attendee.name, attendee.columns = place.name, place.columns
                attendee.roster = place.listing
        return Attendance(_headings(place.columns for place in places.values()), attendees)

    async def _as_known(self, name: str) -> str:
        """The referee and connections go by a name as it was first spelled on this server."""
        identity = await self._identities.find(name)
        return identity.name if identity else name

    async def _listed(self, names: Sequence[str]) -> list[Place]:
        # A tournament that doesn't exist is the likelier mistake, and is refused here.
        await self._tournaments.ask(self._tournament, GetInfo())
        places = await self.places()
        for name in names:
            if name_key(name) not in places:
                hint = suggestion(name, (place.name for place in places.values()))
                raise Refusal("not_found", f"{name[:80]!r} is not on the roster of {self._tournament}{hint}")
        return [places[key] for key in dict.fromkeys(map(name_key, names))]

    async def _apply(self, edit: _Edit) -> None:
        encode = msgspec.json.encode
        await self._store.put_documents(
            {at: None if value is None else encode(value) for at, value in edit.documents.items()}
        )
        for revocation in edit.revocations:
            revocation.name = await self._as_known(revocation.name)
            self._bus.publish(REVOCATIONS, encode(revocation))


def _headings(rows: Iterable[dict[str, str]]) -> list[str]:
    return list(dict.fromkeys(heading for row in rows for heading in row))
