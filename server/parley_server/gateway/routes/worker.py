"""The host's worker: which one plays a tournament, what it fetches and reports, and what it may spend."""

import secrets
from typing import Any

import msgspec
from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.hosted import (
    Budget,
    CallCount,
    Cap,
    Clearance,
    PlayLog,
    TrialReport,
    Upload,
    Uploads,
    WorkerClaim,
)
from parley_protocol.rosters import Obstacle
from parley_server.accounts.submissions import StoredPlayLog, StoredTrialLog
from parley_server.gateway.routing import Call, Router
from parley_server.referee import controls
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import entries
from parley_server.referee.scheduling.presence import Availability

router = Router()


class Ledger(Struct):
    """A stored format. Each field is a document, so that the host and a worker never undo each other."""

    cap: int | None = None
    calls: int = 0
    worker: str | None = None
    version: int = 1


async def _ledger(call: Call) -> Ledger:
    return msgspec.convert(await call.services.store.read_all(f"budget/{call.tournament}", object), Ledger)


async def _record(call: Call, **fields: object) -> None:
    fields["version"] = Ledger().version
    await call.services.store.write({(f"budget/{call.tournament}", name): fields[name] for name in fields})


@router.route("GET", "/api/tournaments/{id}/budget", host_only=True)
async def budget(call: Call, id: str) -> Budget:
    """The most model calls that the prompts entered so far can make, the cap, and the calls made."""
    names = [prompt.name for prompt in (await call.ask(HostedEntries.prompts)).values()]
    most_calls = await call.services.tournaments.ask_slow(id, entries.get_most_calls)
    ledger = await _ledger(call)
    return Budget(names, most_calls, ledger.cap, ledger.calls)


@router.route("PUT", "/api/tournaments/{id}/budget", host_only=True)
async def set_cap(call: Call, id: str, body: Cap) -> Budget:
    """Cap the model calls of the whole event. At the cap, prompted matches wait until it is raised."""
    await call.ask(HostedEntries.require_taken, "prompt")
    await _record(call, cap=body.cap)
    await call.ask(controls.note, "cap model calls", str(body.cap))
    return await budget(call, id)


@router.route("POST", "/api/tournaments/{id}/worker", host_only=True)
async def take_over(call: Call, body: WorkerClaim) -> CallCount:
    """Become the tournament's one worker, in place of any other."""
    await call.ask(HostedEntries.require_taken)
    # The server's own never steps in for another, which may have had another model or other packages.
    worker = "" if body.is_servers_own else secrets.token_hex(8)
    if worker:
        await _record(call, worker=worker)
    return CallCount(worker, (await _ledger_of_worker(call, worker)).calls)


@router.route("GET", "/api/tournaments/{id}/worker", host_only=True)
async def get_worker(call: Call) -> WorkerClaim:
    """Whether it is left to the server's own worker."""
    await call.ask(HostedEntries.require_taken)
    return WorkerClaim((await _ledger(call)).worker is None)


@router.route("DELETE", "/api/tournaments/{id}/worker", host_only=True)
async def hand_back(call: Call) -> WorkerClaim:
    """Give the tournament back to the server's own worker."""
    await call.ask(HostedEntries.require_taken)
    await _record(call, worker=None)
    return WorkerClaim(True)


async def _ledger_of_worker(call: Call, worker: str) -> Ledger:
    ledger = await _ledger(call)
    if worker != (ledger.worker or ""):
        raise Refusal("conflict", f"another worker has taken {call.tournament} over")
    return ledger


@router.route("PUT", "/api/tournaments/{id}/worker", host_only=True)
async def report(call: Call, body: CallCount) -> Clearance:
    """Raise the count of calls, unless that would pass the cap. This also shows that the worker is there."""
    await call.ask(HostedEntries.require_taken)
    ledger = await _ledger_of_worker(call, body.worker)
    within_cap = body.calls <= (ledger.cap or 0)
    if within_cap and body.calls > ledger.calls:
        await _record(call, calls=body.calls)
    obstacle: Obstacle | None = "model failing" if body.model_failing else None
    if ledger.calls >= (ledger.cap or 0):
        obstacle = "no calls left"
    return Clearance(await call.ask(Availability.hear_from_worker, obstacle, body.runs_uploads), within_cap)


@router.route("GET", "/api/tournaments/{id}/worker/entries", host_only=True)
async def read_for_worker(call: Call) -> Uploads:
    """Each name's prompt or upload, and any newer version that has not taken over."""
    return Uploads(await call.ask(HostedEntries.for_worker))


@router.route("GET", "/api/tournaments/{id}/worker/trial-scenario", host_only=True)
async def read_trial_scenario(call: Call) -> Any:
    """The host's own scenario with made-up secrets, or null where each match draws its own."""
    return await call.ask(entries.get_trial_scenario)


@router.route("PUT", "/api/tournaments/{id}/uploads/{key}/trial", host_only=True)
async def report_trial(call: Call, id: str, key: str, body: TrialReport) -> Upload:
    """A worker says how an upload's trial went."""
    await call.ask(HostedEntries.find, key)
    async with call.services.submissions(id).keeping(key, StoredTrialLog(body.log)):
        await call.ask(HostedEntries.record_trial, key, body.trial, body.role)
    return await call.ask(HostedEntries.find, key)


@router.route("PUT", "/api/tournaments/{id}/uploads/{key}/log", host_only=True)
async def report_log(call: Call, id: str, key: str, body: PlayLog) -> Upload:
    """A worker replaces an upload's log of play."""
    await call.ask(HostedEntries.find, key)
    async with call.services.submissions(id).keeping(key, StoredPlayLog(body.log)):
        return await call.ask(HostedEntries.find, key)
