"""Who may use which name.

A name is proved by the token that first claimed it, or by one that a roster issued. Only hashes are stored.
"""

import asyncio
import hashlib
import hmac
import secrets
import time

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import HOUSE_PREFIX, clean_name, is_house, name_key
from parley_protocol.rosters import Listing
from parley_server.referee.entrants import Credentials
from parley_server.store import Address, Store

_SIGN_IN_SECONDS = 3_600
REVOCATIONS = "revocations"
"""The bus subject of `Revocation`."""


class Identity(Struct):
    """A stored format."""

    name: str
    """As first spelled. The referee knows the bot by this."""
    claim_hash: str | None
    """Of the token that claimed the name. Null once the name is on any roster."""
    since: float = 0
    """When a roster took the name from its claimant, whose notes stay theirs."""
    version: int = 1
    spellings: dict[str, str] = {}
    """By tournament, for those that had finished when its spelling was corrected."""


class Place(Struct):
    """A name's row on one roster. A stored format."""

    name: str
    columns: dict[str, str]
    order: int
    separator: str
    """That of the host's file, which tells how their spreadsheet reads one."""
    token_hash: str | None
    """Null while revoked."""
    version: int = 1
    former: list[str] = []
    """The `name_key` of each name that the host has corrected to this one."""

    @property
    def listing(self) -> Listing:
        return "listed" if self.token_hash else "revoked"


class Pointer(Struct):
    """Leads from a token to the `Place`, or else the `Identity`, that may hold it. A stored format."""

    roster: str | None = None
    version: int = 1
    is_kept: bool = False
    """Its roster was deleted while the name was in another tournament, so the token stands by itself."""


class Bar(Struct):
    """A tournament takes no token for this name but the one on its own roster. A stored format."""

    version: int = 1


class Revocation(Struct):
    """Whoever is connected under this name with this token must go."""

    name: str
    token_hash: str | None
    message: str
    tournament: str | None = None
    """Where the name's tokens from other rosters stop working too."""


class Caller(Struct, frozen=True):
    name: str
    barred: frozenset[str] = frozenset()
    """The tournaments that no longer take its token."""
    token_hash: str = ""
    roster: str | None = None
    """The tournament for which the token was issued."""
    since: float = 0
    """Matches dealt before this were played by an earlier holder of the name."""

    def require_access(self, tournament: str) -> None:
        if tournament in self.barred:
            raise Refusal(
                "unauthorized",
                f"the host of {tournament} revoked or replaced the token of {self.name!r}, so only the "
                f"newest one issued for {tournament} works there",
            )


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def stand_in_token(host_token: str, name: str) -> str:
    """Lets a process of the host's connect as one house bot, or as one hosted entry."""
    return hmac.new(host_token.encode(), f"stand-in {name_key(name)}".encode(), "sha256").hexdigest()


def identity_address(name: str) -> Address:
    return "identities", name_key(name)


def place_address(tournament: str, name: str) -> Address:
    return f"roster/{tournament}", name_key(name)


def pointer_address(token_hash: str, name: str) -> Address:
    return f"token/{token_hash}", name_key(name)


def bar_address(tournament: str, name: str) -> Address:
    # Without the last slash, deleting a tournament whose id is this name would take the collection.
    return f"barred/{name_key(name)}/", tournament


class Identities:
    def __init__(self, store: Store, host_token: str) -> None:
        self.editing_rosters = asyncio.Lock()
        """Without it, a double click on "upload" would issue two sets of tokens and void the first."""
        self._store = store
        self._host_token = host_token
        self.sign_in_code = secrets.token_urlsafe(18)
        """It is printed, so it may end up in a log. That is why it is short-lived, unlike the token."""
        self._code_expires = time.monotonic() + _SIGN_IN_SECONDS

    def host_token_for(self, code: str) -> str:
        """The sign-in code works once."""
        is_right = hmac.compare_digest(code.encode(), self.sign_in_code.encode())
        if not is_right or time.monotonic() >= self._code_expires:
            raise Refusal("unauthorized", "that link was used already, or is over an hour old")
        self._code_expires = 0
        return self._host_token

    def is_host(self, token: str) -> bool:
        return hmac.compare_digest(hash_token(token), hash_token(self._host_token))

    async def find(self, name: str) -> Identity | None:
        return await self._store.read(identity_address(name), Identity)

    async def listing(self, tournament: str, name: str) -> Listing:
        place = await self._store.read(place_address(tournament, name), Place)
        return place.listing if place else "unlisted"

    async def credentials(self, tournament: str, caller: Caller, code: str | None = None) -> Credentials:
        if is_house(caller.name) or await self.listing(tournament, caller.name) == "listed":
            return Credentials(invited=True)
        return Credentials(False, frozenset(await self._pointers(caller.token_hash)), code)

    async def sign_in(self, name: str, token: str) -> Caller:
        """Check a `hello`. The first with a free name claims it."""
        name = clean_name(name)
        _check_length(token)
        presented, house_token = hash_token(token), stand_in_token(self._host_token, name)
        if is_house(name) and hmac.compare_digest(presented, hash_token(house_token)):
            return Caller(name)
        return await self._prove(name, presented, may_claim=True)

    async def claim_in(self, tournament: str, token: str, name: str | None) -> Caller:
        """As `identify_in`, but a free name is claimed."""
        caller = await (self.sign_in(name, token) if name else self.identify(token))
        caller.require_access(tournament)
        return caller

    async def identify_in(self, tournament: str, token: str, name: str | None = None) -> Caller:
        """As `identify`, for whatever belongs to one tournament."""
        caller = await self.identify(token, name)
        caller.require_access(tournament)
        return await self._as_spelled_in(tournament, caller)

    async def holders_in(self, tournament: str, token: str) -> list[Caller]:
        """Every name that the token proves in that tournament. An unknown token has none."""
        return [
            await self._as_spelled_in(tournament, each)
            for each in (await self._holders(hash_token(token)) if token else ())
            if tournament not in each.barred
        ]

    async def identify(self, token: str, name: str | None = None) -> Caller:
        """Whose token this is. It claims nothing. Only a token that several names share needs `name`."""
        if not token:
            raise Refusal("unauthorized", "this needs an entrant's token, as `Authorization: Bearer TOKEN`")
        _check_length(token)
        presented = hash_token(token)
        if name is not None:
            return await self._prove(clean_name(name), presented, may_claim=False)
        holders = await self._holders(presented)
        if not holders:
            raise Refusal("unauthorized", "this token belongs to no name: it is mistyped, revoked or unused")
        if len(holders) > 1:
            names = "; ".join(holder.name for holder in holders)
            raise Refusal("bad_message", f"several names use this token, so give the name too: {names}")
        return holders[0]

    async def _pointers(self, token_hash: str) -> dict[str, Pointer]:
        return await self._store.read_all(pointer_address(token_hash, "")[0], Pointer)

    async def _as_spelled_in(self, tournament: str, caller: Caller) -> Caller:
        identity = await self.find(caller.name)
        return replace(caller, name=identity.spellings.get(tournament, caller.name)) if identity else caller

    async def _claim(self, name: str, presented: str) -> Identity:
        # The pointer first: one that leads nowhere is harmless, and a claim without one can't be found.
        await self._store.add_document(*pointer_address(presented, name), msgspec.json.encode(Pointer()))
        claim = msgspec.json.encode(Identity(name, presented))
        standing = await self._store.add_document(*identity_address(name), claim)
        return msgspec.json.decode(standing, type=Identity)

    async def _prove(self, name: str, presented: str, may_claim: bool) -> Caller:
        if name_key(name).startswith(HOUSE_PREFIX):
            raise Refusal("unauthorized", f"names that start with {HOUSE_PREFIX!r} are kept for house bots")
        identity = await self.find(name)
        caller = await self._holder(identity, presented) if identity else None
        if caller := caller or await self._renamed_holder(name, presented):
            return caller
        if not (identity or may_claim):
            raise Refusal("not_found", f"the name {name!r} is on no roster, and no bot has used it")
        # Another connection may claim it first.
        identity = identity or await self._claim(name, presented)
        if caller := await self._holder(identity, presented):
            return caller
        if identity.claim_hash:
            problem = "belongs to another token; use that, or another name"
        elif await self._store.read(pointer_address(presented, identity.name), Pointer):
            problem = "no longer takes this token, which the host revoked or replaced; ask for a new one"
        else:
            problem = "is on a roster, so it needs the token that the host issued for it"
        raise Refusal("unauthorized", f"the name {identity.name!r} {problem}")

    async def _renamed_holder(self, name: str, presented: str) -> Caller | None:
        """A roster's token works under a name that was since corrected. Any other name is refused.

        So a student who mistypes their name learns so, and claims no name by accident.
        """
        for key, pointer in (await self._pointers(presented)).items():
            roster = pointer.roster
            place = await self._store.read(place_address(roster, key), Place) if roster else None
            if place and place.token_hash == presented and key != name_key(name):
                if name_key(name) not in place.former:
                    raise Refusal("unauthorized", f"this token is for the name {place.name!r}, not {name!r}")
                identity = await self.find(key)
                return await self._holder(identity, presented) if identity else None
        return None

    async def _holders(self, presented: str) -> list[Caller]:
        return [
            caller
            for key in await self._pointers(presented)
            if (identity := await self.find(key)) and (caller := await self._holder(identity, presented))
        ]

    async def _holder(self, identity: Identity, presented: str) -> Caller | None:
        known, roster = identity.claim_hash, None
        if known is None:
            pointer = await self._store.read(pointer_address(presented, identity.name), Pointer)
            if pointer and (roster := pointer.roster):
                place = await self._store.read(place_address(roster, identity.name), Place)
                known = place.token_hash if place else None
            elif pointer and pointer.is_kept:
                known = presented
        if known is None or not hmac.compare_digest(presented, known):
            return None
        bars = {} if identity.claim_hash else await self._store.documents(bar_address("", identity.name)[0])
        return Caller(identity.name, frozenset(bars.keys() - {roster}), presented, roster, identity.since)


def _check_length(token: str) -> None:
    if not limits.TOKEN_MIN_LENGTH <= len(token) <= limits.TOKEN_MAX_LENGTH:
        bounds = f"{limits.TOKEN_MIN_LENGTH} to {limits.TOKEN_MAX_LENGTH}"
        raise Refusal("unauthorized", f"a token has {bounds} characters, not {len(token)}")
