"""One tournament's roster, and its tokens."""

import re
import secrets
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import set_apart, write_csv
from parley_protocol.names import is_house, name_key
from parley_protocol.rosters import Attendance, Handout, IssuedToken, RosterPreview
from parley_server.accounts.identities import (
    REVOCATIONS,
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
from parley_server.referee import controls
from parley_server.referee.entrants import Entrants, suggestion
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import entries, queries
from parley_server.referee.state import TournamentState
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import Address, Store

_ID_HEADING = re.compile(r"(\b|_|student|user)id\b|e-?mail|student (no|number)|username", re.IGNORECASE)


class _Matched(NamedTuple):
    """Both tables go by the name as the file has it."""

    listed: dict[str, Place]
    new: dict[str, str]
    """With the name to list, which the host may have corrected."""
    notices: list[str]


def _match_rows(file: RosterFile, places: Mapping[str, Place], corrections: Mapping[str, str]) -> _Matched:
    """A row is matched by its name, else by a name that the host corrected, else by an id."""
    listed = {typed: places[name_key(typed)] for typed in file.rows if name_key(typed) in places}
    taken, notices = {name_key(typed) for typed in listed}, list(file.notices)
    for typed, place in _same_people(file, places):
        if typed not in listed and name_key(place.name) not in taken:
            listed[typed] = place
            taken.add(name_key(place.name))
            notices.append(f"{typed} is on the roster as {place.name}, and keeps that name.")
    new, taken = {}, set(places)
    for typed in file.rows:
        if typed not in listed:
            new[typed] = name = roster_name(corrections.get(typed, typed))
            if name_key(name) in taken:
                raise Refusal("conflict", f"that makes two people called {name!r}")
            taken.add(name_key(name))
    return _Matched(listed, new, notices)


def _same_people(file: RosterFile, places: Mapping[str, Place]) -> Iterator[tuple[str, Place]]:
    by_former = {key: place for place in places.values() for key in place.former}
    yield from ((typed, by_former[name_key(typed)]) for typed in file.rows if name_key(typed) in by_former)
    for heading in filter(_ID_HEADING.search, next(iter(file.rows.values()), ())):
        in_file = {row[heading]: typed for typed, row in file.rows.items() if row.get(heading)}
        known = {each.columns[heading]: each for each in places.values() if each.columns.get(heading)}
        # A section's id is shared, and a row number is somebody else's in the next file.
        is_shared = len(in_file) < sum(bool(row.get(heading)) for row in file.rows.values())
        is_shared |= len(known) < sum(bool(each.columns.get(heading)) for each in places.values())
        if not (is_shared or "1" in in_file or "1" in known):
            yield from ((typed, known[value]) for value, typed in in_file.items() if value in known)


class _Edit:
    """Changes to a roster that are stored together, or not at all."""

    def __init__(self, tournament: str) -> None:
        self.documents: dict[Address, Struct | None] = {}
        self.revocations: list[Revocation] = []
        self.issued: list[tuple[Place, str]] = []
        self.unused: list[str] = []
        """The keys of the prompts and uploads that go with it."""
        self._tournament = tournament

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
        self.issued.append((place, token))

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
            self.documents[identity_address(name)] = replace(holder, claim_hash=None, since=time.time())
            message = f"{holder.name} is now on a roster, so it needs the token that the host issued for it"
            self.revocations.append(Revocation(holder.name, holder.claim_hash, message))
            return True
        return False


class Roster:
    def __init__(
        self, tournament: str, store: Store, bus: Bus, tournaments: TournamentService, identities: Identities
    ) -> None:
        self._store = store
        self._bus = bus
        self._tournaments = tournaments
        self._identities = identities
        self._submissions = Submissions(tournament, store)
        self._tournament = tournament

    async def places(self) -> dict[str, Place]:
        """By `name_key`, in the order of the host's file."""
        places = await self._store.read_all(place_address(self._tournament, "")[0], Place)
        return dict(sorted(places.items(), key=lambda item: item[1].order))

    async def upload(self, file: RosterFile, corrections: Mapping[str, str]) -> Handout:
        """New people get tokens. Those already listed keep their names and tokens, and take the columns."""
        async with self._editing() as edit:
            places = await self.places()
            matched = _match_rows(file, places, corrections)
            if (total := len(places) + len(matched.new)) > limits.ENTRANTS:
                raise Refusal("too_large", f"that makes {total} names, and the limit is {limits.ENTRANTS}")
            last, displaced = max((place.order for place in places.values()), default=-1), []
            for typed, place in matched.listed.items():
                edit.keep(replace(place, columns=place.columns | file.rows[typed], separator=file.separator))
                del places[name_key(place.name)]
            for order, (typed, name) in enumerate(matched.new.items(), last + 1):
                former = list({name_key(typed)} - {name_key(name)})
                edit.issue(Place(name, file.rows[typed], order, file.separator, None, former=former))
                if edit.take_name(name, await self._identities.find(name)):
                    displaced.append(name)
            edit.unused = await self._tournaments.ask(
                self._tournament, HostedEntries.close_to_roster, len(matched.new), displaced
            )
        omitted, kept = [place.name for place in places.values()], list(matched.listed)
        return replace(
            _handout(edit.issued), kept=kept, omitted=omitted, displaced=displaced, notices=matched.notices
        )

    async def preview(self, file: RosterFile) -> RosterPreview:
        await self._listed([])
        matched = _match_rows(file, await self.places(), {})
        return RosterPreview(file.rows, list(matched.new), matched.notices)

    async def handout_of(self, tokens: Iterable[str]) -> Handout:
        """Those of the tokens that still work, with the names and the columns as they are now."""
        by_hash, places = {hash_token(token): token for token in tokens}, (await self.places()).values()
        return _handout([(each, by_hash[each.token_hash]) for each in places if each.token_hash in by_hash])

    async def revoked(self) -> list[str]:
        places = (await self.places()).values()
        return [await self._as_known(place.name) for place in places if not place.token_hash]

    async def remove(self, names: Sequence[str], reason: str) -> None:
        async with self._editing() as edit:
            places = await self._listed(names, or_entered=True)
            for place in places:
                edit.remove(place, f"took {place.name} off the roster")
            entered_as = [await self._as_known(place.name) for place in places]
            edit.unused = await self._tournaments.ask(self._tournament, Entrants.remove, entered_as, reason)

    async def rename(self, name: str, to: str) -> None:
        """The token, the columns and the entry go with the name."""
        async with self._editing() as edit:
            (place,), to = await self._listed([name]), roster_name(to)
            if name_key(to) == name_key(place.name):
                await self._respell(place, to, edit)
            elif name_key(to) in await self.places():
                raise Refusal("conflict", f"{to!r} is on the roster already, whatever its case")
            else:
                edit.remove(place, f"changed this name to {to!r}; connect again, with the same token")
                edit.add(replace(place, name=to, former=[*place.former, name_key(place.name)]))
                if edit.take_name(to, await self._identities.find(to)):
                    raise Refusal("conflict", f"a bot has already claimed the name {to!r}; choose another")
                old, new = await self._as_known(place.name), await self._as_known(to)
                await self._tournaments.ask(self._tournament, Entrants.rename, old, new)

    async def _respell(self, place: Place, to: str, edit: _Edit) -> None:
        """A name has one spelling on the server, so each open tournament that it has entered follows."""
        identity = await self._identities.find(place.name) or Identity(place.name, None)
        others = await self._others_in_use()
        entered = [each for each, state in others.items() if identity.name in state.entrants]
        if started := [each for each in entered if others[each].status != "open"]:
            raise Refusal("conflict", f"{identity.name} is playing in {started[0]}; correct it after that")
        for tournament in (self._tournament, *entered) if to != identity.name else ():
            await self._tournaments.ask(tournament, Entrants.rename, identity.name, to)
        over = [each.id for each in await self._tournaments.summaries() if each.status == "finished"]
        spellings = dict.fromkeys(over, identity.name) | identity.spellings
        edit.documents[identity_address(to)] = replace(identity, name=to, spellings=spellings)
        edit.keep(replace(place, name=to))
        message = f"the host changed this name to {to!r}; connect again, with the same token"
        edit.revocations.append(Revocation(identity.name, place.token_hash, message))

    async def delete_with_tournament(self) -> None:
        """Its tokens stop working, unless their names are in a tournament that is not over.

        The names stay reserved, since they may hold notes elsewhere.
        """
        async with self._editing() as edit:
            in_use: set[str] = set()
            for other, state in (await self._others_in_use()).items():
                in_use.update(map(name_key, state.entrants))
                in_use.update(await self._store.documents(place_address(other, "")[0]))
            for key, place in (await self.places()).items():
                if place.token_hash and key in in_use:
                    edit.documents[pointer_address(place.token_hash, key)] = Pointer(is_kept=True)
                    place = replace(place, token_hash=None)
                edit.remove(place, f"deleted {self._tournament}")
            await self._tournaments.delete(self._tournament)

    async def _others_in_use(self) -> dict[str, TournamentState]:
        unfinished = [each.id for each in await self._tournaments.summaries() if each.status != "finished"]
        others = [each for each in unfinished if each != self._tournament]
        return {each: state for each in others if (state := await self._tournaments.state_of(each))}

    async def revoke(self, name: str, reason: str) -> None:
        async with self._editing() as edit:
            (place,) = await self._listed([name])
            edit.revoke(place, "revoked this token")
            await self._tournaments.ask(self._tournament, controls.note, "revoke", place.name, reason)

    async def reissue(self, names: Sequence[str], reason: str) -> Handout:
        """An entrant who is not on the roster is added to it, and keeps their entry and their notes."""
        async with self._editing() as edit:
            places = await self._listed(names, or_entered=True)
            for place in places:
                if (identity := await self._identities.find(place.name)) and identity.claim_hash:
                    edit.documents[identity_address(place.name)] = replace(identity, claim_hash=None)
                    place = replace(place, token_hash=identity.claim_hash)
                edit.revoke(place, "replaced this token with a new one")
                edit.issue(place)
            subject = "; ".join(place.name for place in places)
            await self._tournaments.ask(self._tournament, controls.note, "reissue", subject, reason)
        return _handout(edit.issued)

    async def attendance(self) -> Attendance:
        places = await self.places()
        known = [await self._as_known(place.name) for place in places.values()]
        attendees = await self._tournaments.ask(self._tournament, entries.get_attendees, known)
        for attendee in attendees:
            if place := places.get(name_key(attendee.name)):
                attendee.name, attendee.columns = place.name, place.columns
                attendee.roster = place.listing
        return Attendance(_headings(place.columns for place in places.values()), attendees)

    async def _as_known(self, name: str) -> str:
        """The referee and connections go by a name as it was first spelled on this server."""
        identity = await self._identities.find(name)
        return identity.name if identity else name

    async def _listed(self, names: Sequence[str], or_entered: bool = False) -> list[Place]:
        # A tournament that doesn't exist is the likelier mistake, and is refused here.
        info = await self._tournaments.ask(self._tournament, queries.get_info)
        places = await self.places()
        for name in info.entrants if or_entered else ():
            if not is_house(name):
                places.setdefault(name_key(name), Place(name, {}, len(places), ",", None))
        for name in names:
            if name_key(name) not in places:
                hint = suggestion(name, (place.name for place in places.values()))
                raise Refusal("not_found", f"{name[:80]!r} is not on the roster of {self._tournament}{hint}")
        return [places[key] for key in dict.fromkeys(map(name_key, names))]

    @asynccontextmanager
    async def _editing(self) -> AsyncIterator[_Edit]:
        """The edit is stored, and then announced, unless the body raises."""
        async with self._identities.editing_rosters:
            yield (edit := _Edit(self._tournament))
            # First, since the edit may change a spelling by which a bot is connected.
            revocations = [replace(each, name=await self._as_known(each.name)) for each in edit.revocations]
            await self._store.write(edit.documents)
            for revocation in revocations:
                self._bus.publish(REVOCATIONS, msgspec.json.encode(revocation))
            await self._submissions.discard(edit.unused)


def _handout(tokens: Sequence[tuple[Place, str]]) -> Handout:
    columns = _headings(place.columns for place, _ in tokens)
    rows = [[place.name, *map(place.columns.get, columns), token] for place, token in tokens]
    headings = ["name", *set_apart(columns, ["name"]), "token"]
    csv = write_csv([headings, *rows], tokens[-1][0].separator if tokens else ",")
    return Handout(issued=[IssuedToken(place.name, token, place.columns) for place, token in tokens], csv=csv)


def _headings(rows: Iterable[dict[str, str]]) -> list[str]:
    return list(dict.fromkeys(heading for row in rows for heading in row))
