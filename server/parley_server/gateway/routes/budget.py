"""Which worker plays a tournament, and what its prompts may cost. The count outlives a worker."""

import secrets
from typing import Any

import msgspec
from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.prompts import Budget, CallCount, Cap, Clearance, WorkerClaim, WorkerStatus
from parley_protocol.rosters import Obstacle
from parley_server.gateway.routing import Call, Router
from parley_server.referee import controls
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import entries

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
    prompted = await call.services.tournaments.ask(id, entries.get_prompted)
    most_calls = await call.services.tournaments.ask_slow(id, entries.get_most_calls)
    ledger = await _ledger(call, id)
    return Budget(list(prompted.keys), most_calls, ledger.cap, ledger.calls)


@router.route("PUT", "/api/tournaments/{id}/budget", host_only=True)
async def set_cap(call: Call, id: str, body: Cap) -> Budget:
    """Cap the model calls of the whole event. At the cap, prompted matches wait until it is raised."""
    await call.services.tournaments.ask(id, entries.get_prompted)
    await _record(call, id, cap=body.cap)
    await call.services.tournaments.ask(id, controls.note, "cap model calls", str(body.cap))
    return await budget(call, id)


@router.route("POST", "/api/tournaments/{id}/worker", host_only=True)
async def take_over(call: Call, id: str, body: WorkerClaim) -> CallCount:
    """Become the tournament's one worker, in place of any other."""
    await call.services.tournaments.ask(id, HostedEntries.require_taken)
    # The server's own never steps in for another, which may have had another model or other packages.
    worker = "" if body.is_servers_own else secrets.token_hex(8)
    if worker:
        await _record(call, id, worker=worker)
    return CallCount(worker, (await _ledger_of_worker(call, id, worker)).calls)


@router.route("GET", "/api/tournaments/{id}/worker", host_only=True)
async def get_worker(call: Call, id: str) -> WorkerStatus:
    """Whether it is left to the server's own worker."""
    await call.services.tournaments.ask(id, HostedEntries.require_taken)
    return WorkerStatus((await _ledger(call, id)).worker is None)


@router.route("DELETE", "/api/tournaments/{id}/worker", host_only=True)
async def hand_back(call: Call, id: str) -> WorkerStatus:
    """Give the tournament back to the server's own worker."""
    await call.services.tournaments.ask(id, HostedEntries.require_taken)
    await _record(call, id, worker=None)
    return WorkerStatus(True)


async def _ledger_of_worker(call: Call, tournament: str, worker: str) -> Ledger:
    ledger = await _ledger(call, tournament)
    if worker != (ledger.worker or ""):
        raise Refusal("conflict", f"another worker has taken {tournament} over")
    return ledger


@router.route("PUT", "/api/tournaments/{id}/worker", host_only=True)
async def report(call: Call, id: str, body: CallCount) -> Clearance:
    """Raise the count of calls, unless that would pass the cap. This also shows that the worker is there."""
    await call.services.tournaments.ask(id, HostedEntries.require_taken)
    ledger = await _ledger_of_worker(call, id, body.worker)
    within_cap = body.calls <= (ledger.cap or 0)
    if within_cap and body.calls > ledger.calls:
        await _record(call, id, calls=body.calls)
    obstacle: Obstacle | None = "model failing" if body.model_failing else None
    if ledger.calls >= (ledger.cap or 0):
        obstacle = "no calls left"
    return Clearance(
        await call.services.tournaments.ask(id, entries.hear_from_worker, obstacle, body.runs_uploads),
        within_cap,
    )
