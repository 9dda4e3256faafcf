"""Prompt-only entrants submit a strategy, and the host's worker fetches it."""

import secrets
import time

import msgspec
from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.prompts import Prompt, Prompts, Submission, clean_prompt
from parley_server.gateway.routes.entrants import NameQuery
from parley_server.gateway.routing import Call, Router
from parley_server.referee.prompts import GetPrompted, Prompted, SetPrompt

router = Router()


class StoredPrompt(Struct):
    """A stored format."""

    prompt: str
    submitted_at: float
    version: int = 1


def _collection(tournament: str) -> str:
    return f"prompts/{tournament}"


async def _read(call: Call, tournament: str, key: str | None) -> StoredPrompt | None:
    stored = key and await call.services.store.document(_collection(tournament), key)
    return msgspec.json.decode(stored, type=StoredPrompt) if stored else None


def _shown(name: str, stored: StoredPrompt, prompted: Prompted) -> Prompt:
    frozen = name in prompted.frozen
    return Prompt(name, stored.prompt, stored.submitted_at, frozen, frozen or prompted.status == "open")


async def _discard(call: Call, tournament: str, key: str | None) -> None:
    if key:
        await call.services.store.put_documents({(_collection(tournament), key): None})


@router.route("PUT", "/api/tournaments/{id}/prompt")
async def submit(call: Call, id: str, body: Submission) -> Prompt:
    """Enter with a strategy prompt, or replace it. Takes the entrant's token."""
    tournaments, identities = call.services.tournaments, call.services.identities
    # Asked first, so that a mistyped id claims no name.
    limit = (await tournaments.ask(id, GetPrompted())).prompt_length
    stored = StoredPrompt(clean_prompt(body.prompt, "the prompt", limit), time.time())
    caller = await (
        identities.sign_in(body.name, call.token) if body.name else identities.identify(call.token)
    )
    caller.require_access(id)
    invited = await identities.is_on_roster(id, caller.name)
    key = secrets.token_hex(12)
    await call.services.store.add_document(_collection(id), key, msgspec.json.encode(stored))
    try:
        replaced = await tournaments.ask(id, SetPrompt(caller.name, key, invited))
    except Refusal as refusal:
        # After an outage the referee may have the key all the same.
        await _discard(call, id, None if refusal.code == "unavailable" else key)
        raise
    await _discard(call, id, replaced)
    return _shown(caller.name, stored, await tournaments.ask(id, GetPrompted()))


@router.route("GET", "/api/tournaments/{id}/prompt")
async def read(call: Call, id: str, query: NameQuery) -> Prompt:
    """One's own prompt. Takes the entrant's token."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    prompted = await call.services.tournaments.ask(id, GetPrompted())
    stored = await _read(call, id, prompted.keys.get(caller.name))
    # An older prompt belongs to whoever held the name before a roster took it.
    if stored is None or stored.submitted_at < caller.since:
        raise Refusal("not_found", f"{caller.name} has no prompt in {id}")
    return _shown(caller.name, stored, prompted)


@router.route("DELETE", "/api/tournaments/{id}/prompt")
async def withdraw(call: Call, id: str, query: NameQuery) -> NameQuery:
    """Take one's prompt back before the start. The name stays entered, for a bot of one's own."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    invited = await call.services.identities.is_on_roster(id, caller.name)
    await _discard(call, id, await call.services.tournaments.ask(id, SetPrompt(caller.name, None, invited)))
    return NameQuery(caller.name)


@router.route("GET", "/api/tournaments/{id}/prompts", host_only=True)
async def read_all(call: Call, id: str) -> Prompts:
    """Every entrant's prompt."""
    prompted = await call.services.tournaments.ask(id, GetPrompted())
    return Prompts(
        [
            _shown(name, stored, prompted)
            for name, key in prompted.keys.items()
            if (stored := await _read(call, id, key))
        ]
    )
