"""Who may use which name."""

import hashlib
import hmac

import msgspec
from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import HOUSE_PREFIX, clean_name, name_key
from parley_server.store import Store

_IDENTITIES = "identities"


class Identity(Struct):
    """A stored format."""

    name: str
    """As first spelled. The referee knows the bot by this."""
    token_hashes: list[str]


class Caller(Struct, frozen=True):
    name: str
    run_by_host: bool = False


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def stand_in_token(host_token: str, name: str) -> str:
    """Lets a process of the host's play under one name: a house bot's, or a prompt-only entrant's."""
    return hmac.new(host_token.encode(), f"stand-in {name_key(name)}".encode(), "sha256").hexdigest()


class Identities:
    def __init__(self, store: Store, host_token: str) -> None:
        self._store = store
        self._host_token = host_token

    def is_host(self, token: str) -> bool:
        return hmac.compare_digest(hash_token(token), hash_token(self._host_token))

    async def find(self, name: str) -> Identity | None:
        stored = await self._store.document(_IDENTITIES, name_key(name))
        return None if stored is None else msgspec.json.decode(stored, type=Identity)

    async def sign_in(self, name: str, token: str) -> Caller:
        """Check a `hello`. The first with a free name claims it."""
        name = clean_name(name)
        if not limits.TOKEN_MIN_LENGTH <= len(token) <= limits.TOKEN_MAX_LENGTH:
            bounds = f"{limits.TOKEN_MIN_LENGTH} to {limits.TOKEN_MAX_LENGTH}"
            raise Refusal("unauthorized", f"a token has {bounds} characters, not {len(token)}")
        identity, presented = await self.find(name), hash_token(token)
        if hmac.compare_digest(presented, hash_token(stand_in_token(self._host_token, name))):
            return Caller(identity.name if identity else name, run_by_host=True)
        if name_key(name).startswith(HOUSE_PREFIX):
            raise Refusal("unauthorized", f"names that start with {HOUSE_PREFIX!r} are kept for house bots")
        if identity is None:
            claim = msgspec.json.encode(Identity(name, [presented]))
            standing = await self._store.add_document(_IDENTITIES, name_key(name), claim)
            identity = msgspec.json.decode(standing, type=Identity)
        if not any(hmac.compare_digest(presented, known) for known in identity.token_hashes):
            raise Refusal(
                "unauthorized",
                f"the name {identity.name!r} belongs to another token; use that, or another name",
            )
        return Caller(identity.name)

    async def is_on_roster(self, tournament: str, name: str) -> bool:
        return await self._store.document(f"roster/{tournament}", name_key(name)) is not None
