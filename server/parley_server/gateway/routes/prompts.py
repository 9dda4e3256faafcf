"""Prompt-only entrants submit a strategy, and the host's worker fetches it."""

import time
from functools import partial

from parley_protocol.errors import Refusal
from parley_protocol.prompts import Prompt, Prompts, Submission, clean_prompt
from parley_server.accounts.submissions import StoredPrompt
from parley_server.gateway.routes.entrants import NameQuery
from parley_server.gateway.routing import Call, Router
from parley_server.referee.requests.entries import GetPrompted, Prompted, SetPrompt, Withdraw

router = Router()


def _shown(name: str, stored: StoredPrompt, prompted: Prompted) -> Prompt:
    frozen = name in prompted.frozen
    return Prompt(name, stored.prompt, stored.submitted_at, frozen, frozen or prompted.status == "open")


@router.route("PUT", "/api/tournaments/{id}/prompt")
async def submit(call: Call, id: str, body: Submission) -> Prompt:
    """Enter with a strategy prompt, or replace it. Takes the entrant's token."""
    tournaments, identities = call.services.tournaments, call.services.identities
    # Asked first, so that a mistyped id claims no name.
    limit = (await tournaments.ask(id, GetPrompted())).prompt_length
    stored = StoredPrompt(clean_prompt(body.prompt, "the prompt", limit), time.time())
    caller = await identities.claim_in(id, call.token, body.name)
    invited = await identities.is_on_roster(id, caller.name)
    await call.services.submissions(id).hand_in(stored, partial(SetPrompt, caller.name, invited))
    return _shown(caller.name, stored, await tournaments.ask(id, GetPrompted()))


@router.route("GET", "/api/tournaments/{id}/prompt")
async def read(call: Call, id: str, query: NameQuery) -> Prompt:
    """One's own prompt. Takes the entrant's token."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    prompted = await call.services.tournaments.ask(id, GetPrompted())
    key = prompted.keys.get(caller.name)
    stored = await call.services.submissions(id).read(StoredPrompt, key) if key else None
    # An older prompt belongs to whoever held the name before a roster took it.
    if stored is None or stored.submitted_at < caller.since:
        raise Refusal("not_found", f"{caller.name} has no prompt in {id}")
    return _shown(caller.name, stored, prompted)


@router.route("DELETE", "/api/tournaments/{id}/prompt")
async def withdraw(call: Call, id: str, query: NameQuery) -> NameQuery:
    """Take one's prompt back before the start. The name stays entered, for a bot of one's own."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    invited = await call.services.identities.is_on_roster(id, caller.name)
    unused = await call.services.tournaments.ask(id, Withdraw(caller.name, "prompt", invited))
    await call.services.submissions(id).discard(unused)
    return NameQuery(caller.name)


@router.route("GET", "/api/tournaments/{id}/prompts", host_only=True)
async def read_all(call: Call, id: str) -> Prompts:
    """Every entrant's prompt."""
    prompted = await call.services.tournaments.ask(id, GetPrompted())
    return Prompts(
        [
            _shown(name, stored, prompted)
            for name, key in prompted.keys.items()
            if (stored := await call.services.submissions(id).read(StoredPrompt, key))
        ]
    )
