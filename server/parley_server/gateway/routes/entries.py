"""Entrants hand in a prompt or a program, and the host's worker fetches it and reports on it."""

import hashlib
import time
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.prompts import Prompt, Prompts, Submission, clean_prompt
from parley_protocol.uploads import PlayLog, TrialReport, Upload, UploadLogs, Uploads, check_upload
from parley_server.accounts.submissions import StoredFile, StoredPlayLog, StoredPrompt, StoredTrialLog
from parley_server.gateway.routes.entrants import NameQuery, versions_of
from parley_server.gateway.routing import Call, Router
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import entries
from parley_server.referee.state import HostedEntry

router = Router()


class FileQuery(NameQuery, kw_only=True):
    filename: str
    """Its ending says what the body is."""


@router.route("PUT", "/api/tournaments/{id}/upload", body_bytes=limits.UPLOAD_BYTES)
async def submit(call: Call, id: str, query: FileQuery, body: bytes) -> Upload:
    """Enter with a program, or replace it. The body is the file or the zip. Takes the entrant's token."""
    tournaments, identities = call.services.tournaments, call.services.identities
    # These come first, so that a mistyped id or a wrong file claims no name.
    await tournaments.ask(id, HostedEntries.require_taken, "upload")
    check_upload(query.filename, body)
    caller = await identities.claim_in(id, call.token, query.name)
    credentials = await identities.credentials(id, caller)
    sha256 = hashlib.sha256(body).hexdigest()
    entry = HostedEntry("upload", "", sha256, query.filename, len(body), time.time())
    key = await call.services.submissions(id).hand_in(caller.name, credentials, entry, StoredFile(body))
    return await tournaments.ask(id, HostedEntries.find, key)


@router.route("GET", "/api/tournaments/{id}/upload")
async def read(call: Call, id: str, query: NameQuery) -> Upload:
    """One's own latest upload, and how its trial went. Takes the entrant's token."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    await call.services.tournaments.ask(id, HostedEntries.require_taken, "upload")
    if (versions := await versions_of(call, id, caller)) and versions[-1].kind == "upload":
        return versions[-1]
    raise Refusal("not_found", f"{caller.name} has no upload in {id}")


@router.route("DELETE", "/api/tournaments/{id}/upload")
async def withdraw(call: Call, id: str, query: NameQuery) -> NameQuery:
    """Take one's upload back before the start. The name stays entered, for a bot of one's own."""
    return await _withdraw(call, id, query, "upload")


@router.route("GET", "/api/tournaments/{id}/uploads", host_only=True)
async def read_all(call: Call, id: str) -> Uploads:
    """Every entrant's upload, and how its trial went."""
    return Uploads(await call.services.tournaments.ask(id, HostedEntries.uploads))


@router.route("GET", "/api/tournaments/{id}/worker/entries", host_only=True)
async def read_for_worker(call: Call, id: str) -> Uploads:
    """Each name's prompt or upload, and any newer version that has not taken over."""
    return Uploads(await call.services.tournaments.ask(id, HostedEntries.for_worker))


@router.route("GET", "/api/tournaments/{id}/worker/trial-scenario", host_only=True)
async def read_trial_scenario(call: Call, id: str) -> Any:
    """The host's own scenario with made-up secrets, or null where each match draws its own."""
    return await call.services.tournaments.ask(id, entries.get_trial_scenario)


@router.route("GET", "/api/tournaments/{id}/uploads/{key}/file")
async def download(call: Call, id: str, key: str, query: NameQuery) -> Response:
    """An upload as it was sent, or a prompt's text. Takes its author's token or the host's."""
    upload = await _readable(call, id, key, query)
    submissions = call.services.submissions(id)
    stored = await submissions.read(StoredFile, key) or await submissions.read(StoredPrompt, key)
    if not stored:
        raise Refusal("not_found", f"the upload of {upload.name} has just been replaced")
    disposition = f"attachment; filename*=UTF-8''{quote(upload.filename or 'prompt.md')}"
    content = stored.content if isinstance(stored, StoredFile) else stored.prompt.encode()
    headers = {"content-disposition": disposition, "cache-control": "no-store"}
    return Response(content, headers=headers, media_type="application/octet-stream")


@router.route("GET", "/api/tournaments/{id}/uploads/{key}/logs")
async def read_logs(call: Call, id: str, key: str, query: NameQuery) -> UploadLogs:
    """What an upload printed in its trial and in play. Takes its author's token or the host's."""
    await _readable(call, id, key, query)
    submissions = call.services.submissions(id)
    trial, play = await submissions.read(StoredTrialLog, key), await submissions.read(StoredPlayLog, key)
    return UploadLogs(trial.log if trial else "", play.log if play else "")


@router.route("PUT", "/api/tournaments/{id}/uploads/{key}/trial", host_only=True)
async def report_trial(call: Call, id: str, key: str, body: TrialReport) -> Upload:
    """A worker says how an upload's trial went."""
    await call.services.tournaments.ask(id, HostedEntries.find, key)
    async with call.services.submissions(id).keeping(key, StoredTrialLog(body.log)):
        await call.services.tournaments.ask(id, HostedEntries.record_trial, key, body.trial, body.role)
    return await call.services.tournaments.ask(id, HostedEntries.find, key)


@router.route("PUT", "/api/tournaments/{id}/uploads/{key}/log", host_only=True)
async def report_log(call: Call, id: str, key: str, body: PlayLog) -> Upload:
    """A worker replaces an upload's log of play."""
    await call.services.tournaments.ask(id, HostedEntries.find, key)
    async with call.services.submissions(id).keeping(key, StoredPlayLog(body.log)):
        return await call.services.tournaments.ask(id, HostedEntries.find, key)


async def _readable(call: Call, id: str, key: str, query: NameQuery) -> Upload:
    if call.is_host:
        return await call.services.tournaments.ask(id, HostedEntries.find, key)
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    for own in await versions_of(call, id, caller):
        if own.key == key:
            return own
    raise Refusal("not_found", f"{caller.name} has no such upload in {id}; it may have been replaced")


def _shown(name: str, stored: StoredPrompt, prompted: entries.Prompted) -> Prompt:
    return Prompt(
        name, stored.prompt, stored.submitted_at, name in prompted.frozen, name in prompted.admitted
    )


@router.route("PUT", "/api/tournaments/{id}/prompt")
async def submit_prompt(call: Call, id: str, body: Submission) -> Prompt:
    """Enter with a strategy prompt, or replace it. Takes the entrant's token."""
    tournaments, identities = call.services.tournaments, call.services.identities
    # Asked first, so that a mistyped id claims no name.
    limit = (await tournaments.ask(id, entries.get_prompted)).prompt_length
    stored = StoredPrompt(clean_prompt(body.prompt, "the prompt", limit), time.time())
    caller = await identities.claim_in(id, call.token, body.name)
    credentials = await identities.credentials(id, caller)
    entry = HostedEntry("prompt", submitted_at=stored.submitted_at)
    await call.services.submissions(id).hand_in(caller.name, credentials, entry, stored)
    return _shown(caller.name, stored, await tournaments.ask(id, entries.get_prompted))


@router.route("GET", "/api/tournaments/{id}/prompt")
async def read_prompt(call: Call, id: str, query: NameQuery) -> Prompt:
    """One's own prompt. Takes the entrant's token."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    prompted = await call.services.tournaments.ask(id, entries.get_prompted)
    key = prompted.keys.get(caller.name)
    stored = await call.services.submissions(id).read(StoredPrompt, key) if key else None
    # An older prompt belongs to whoever held the name before a roster took it.
    if stored is None or stored.submitted_at < caller.since:
        raise Refusal("not_found", f"{caller.name} has no prompt in {id}")
    return _shown(caller.name, stored, prompted)


@router.route("DELETE", "/api/tournaments/{id}/prompt")
async def withdraw_prompt(call: Call, id: str, query: NameQuery) -> NameQuery:
    """Take one's prompt back before the start. The name stays entered, for a bot of one's own."""
    return await _withdraw(call, id, query, "prompt")


async def _withdraw(call: Call, id: str, query: NameQuery, kind: str) -> NameQuery:
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    invited = await call.services.identities.listing(id, caller.name) == "listed"
    unused = await call.services.tournaments.ask(id, HostedEntries.withdraw, caller.name, kind, invited)
    await call.services.submissions(id).discard(unused)
    return NameQuery(caller.name)


@router.route("GET", "/api/tournaments/{id}/prompts", host_only=True)
async def read_prompts(call: Call, id: str) -> Prompts:
    """Every entrant's prompt."""
    prompted = await call.services.tournaments.ask(id, entries.get_prompted)
    return Prompts(
        [
            _shown(name, stored, prompted)
            for name, key in prompted.keys.items()
            if (stored := await call.services.submissions(id).read(StoredPrompt, key))
        ]
    )
