"""What prompt-only entrants may cost the host. The count is kept here, so that it outlives a worker."""

import secrets
from typing import Any

import msgspec
from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.prompts import Budget, CallCount, Cap, Clearance
from parley_protocol.rosters import Obstacle
from parley_server.gateway.routing import Call, Router
from parley_server.referee.requests.controls import Note
from parley_server.referee.requests.entries import CheckNeedsWorker, GetMostCalls, GetPrompted, HearFromWorker

router = Router()


class Ledger(Struct):
    """A stored format. Each field is a document, so that the host and a worker never undo each other."""

    cap: int | None = None
    calls: int = 0
    worker: str | None = None
    version: int = 1


async def _ledger(call: Call, tournament: str) -> Ledger:
    fields = await call.services.store.documents(f"budget/{tournament}")
    return msgspec.convert({name: msgspec.json.decode(value) for name, value in fields.items()}, Ledger)


async def _record(call: Call, tournament: str, **fields: Any) -> None:
    fields["version"] = Ledger().version
    await call.services.store.put_documents(
        {(f"budget/{tournament}", name): msgspec.json.encode(value) for name, value in fields.items()}
    )


@router.route("GET", "/api/tournaments/{id}/budget", host_only=True)
async def budget(call: Call, id: str) -> Budget:
    """The most model calls that the prompts entered so far can make, the cap, and the calls made."""
    prompted = await call.services.tournaments.ask(id, GetPrompted())
    most_calls = await call.services.tournaments.ask(id, GetMostCalls())
    ledger = await _ledger(call, id)
    return Budget(list(prompted.keys), most_calls, ledger.cap, ledger.calls)


@router.route("PUT", "/api/tournaments/{id}/budget", host_only=True)
async def set_cap(call: Call, id: str, body: Cap) -> Budget:
    """Cap the model calls of the whole event. At the cap, prompted matches wait until it is raised."""
    await call.services.tournaments.ask(id, GetPrompted())
    await _record(call, id, cap=body.cap)
    await call.services.tournaments.ask(id, Note("cap model calls", str(body.cap)))
    return await budget(call, id)


@router.route("POST", "/api/tournaments/{id}/worker", host_only=True)
async def take_over(call: Call, id: str) -> CallCount:
    """Become the tournament's one worker, in place of any other."""
    await call.services.tournaments.ask(id, CheckNeedsWorker())
    worker = secrets.token_hex(8)
    await _record(call, id, worker=worker)
    return CallCount(worker, (await _ledger(call, id)).calls)


@router.route("PUT", "/api/tournaments/{id}/worker", host_only=True)
async def report(call: Call, id: str, body: CallCount) -> Clearance:
    """Raise the count of calls, unless that would pass the cap. This also shows that the worker is there."""
    await call.services.tournaments.ask(id, CheckNeedsWorker())
    ledger = await _ledger(call, id)
    if body.worker != ledger.worker:
        raise Refusal("conflict", f"another worker has taken {id} over")
    within_cap = body.calls <= (ledger.cap or 0)
    if within_cap and body.calls > ledger.calls:
        await _record(call, id, calls=body.calls)
    obstacle: Obstacle | None = "model failing" if body.model_failing else None
    if ledger.calls >= (ledger.cap or 0):
        obstacle = "no calls left"
    return Clearance(await call.services.tournaments.ask(id, HearFromWorker(obstacle)), within_cap)
