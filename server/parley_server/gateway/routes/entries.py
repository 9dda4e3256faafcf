"""Entrants hand in a prompt or a program, and they and the host read it back."""

import hashlib
import secrets
import time
from urllib.parse import quote

from msgspec.structs import replace
from starlette.responses import Response

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.prompts import Prompt, Prompts, Submission, clean_prompt
from parley_protocol.uploads import Upload, UploadLogs, Uploads, check_upload
from parley_server.accounts.identities import Caller
from parley_server.accounts.submissions import (
    Document,
    StoredFile,
    StoredPlayLog,
    StoredPrompt,
    StoredTrialLog,
)
from parley_server.gateway.routing import Call, NameQuery, Router
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import entries
from parley_server.referee.state import HostedEntry

router = Router()


class FileQuery(NameQuery, kw_only=True):
    filename: str
    """Its ending says what the body is."""


@router.route("PUT", "/api/tournaments/{id}/upload", body_bytes=limits.UPLOAD_BYTES)
async def submit(call: Call, query: FileQuery, body: bytes) -> Upload:
    """Enter with a program, or replace it. The body is the file or the zip. Takes the entrant's token."""
    # These come first, so that a mistyped id or a wrong file claims no name.
    await call.ask(HostedEntries.require_taken, "upload")
    check_upload(query.filename, body)
    sha256 = hashlib.sha256(body).hexdigest()
    entry = HostedEntry("upload", "", sha256, query.filename, len(body), time.time())
    _, key = await _hand_in(call, query.name, entry, StoredFile(body))
    return await call.ask(HostedEntries.find, key)


@router.route("GET", "/api/tournaments/{id}/upload")
async def read(call: Call, id: str, caller: Caller) -> Upload:
    """One's own latest upload, and how its trial went. Takes the entrant's token."""
    await call.ask(HostedEntries.require_taken, "upload")
    versions = await call.ask(entries.get_versions, caller.name, caller.since)
    if versions and versions[-1].kind == "upload":
        return versions[-1]
    raise Refusal("not_found", f"{caller.name} has no upload in {id}")


@router.route("DELETE", "/api/tournaments/{id}/upload")
async def withdraw(call: Call, caller: Caller) -> NameQuery:
    """Take one's upload back before the start. The name stays entered, for a bot of one's own."""
    return await _withdraw(call, caller.name, "upload")


@router.route("GET", "/api/tournaments/{id}/uploads", host_only=True)
async def read_all(call: Call) -> Uploads:
    """Every entrant's upload, and how its trial went."""
    return Uploads(await call.ask(HostedEntries.uploads))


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


async def _readable(call: Call, id: str, key: str, query: NameQuery) -> Upload:
    if call.is_host:
        return await call.ask(HostedEntries.find, key)
    caller = await call.entrant(query.name)
    for own in await call.ask(entries.get_versions, caller.name, caller.since):
        if own.key == key:
            return own
    raise Refusal("not_found", f"{caller.name} has no such upload in {id}; it may have been replaced")


def _shown(name: str, stored: StoredPrompt, prompted: entries.Prompted) -> Prompt:
    return Prompt(
        name, stored.prompt, stored.submitted_at, name in prompted.frozen, name in prompted.admitted
    )


@router.route("PUT", "/api/tournaments/{id}/prompt")
async def submit_prompt(call: Call, body: Submission) -> Prompt:
    """Enter with a strategy prompt, or replace it. Takes the entrant's token."""
    # Asked first, so that a mistyped id claims no name.
    limit = (await call.ask(entries.get_prompted)).prompt_length
    stored = StoredPrompt(clean_prompt(body.prompt, "the prompt", limit), time.time())
    entry = HostedEntry("prompt", submitted_at=stored.submitted_at)
    name, _ = await _hand_in(call, body.name, entry, stored)
    return _shown(name, stored, await call.ask(entries.get_prompted))


@router.route("GET", "/api/tournaments/{id}/prompt")
async def read_prompt(call: Call, id: str, caller: Caller) -> Prompt:
    """One's own prompt. Takes the entrant's token."""
    prompted = await call.ask(entries.get_prompted)
    key = prompted.keys.get(caller.name)
    stored = await call.services.submissions(id).read(StoredPrompt, key) if key else None
    # An older prompt belongs to whoever held the name before a roster took it.
    if stored is None or stored.submitted_at < caller.since:
        raise Refusal("not_found", f"{caller.name} has no prompt in {id}")
    return _shown(caller.name, stored, prompted)


@router.route("DELETE", "/api/tournaments/{id}/prompt")
async def withdraw_prompt(call: Call, caller: Caller) -> NameQuery:
    """Take one's prompt back before the start. The name stays entered, for a bot of one's own."""
    return await _withdraw(call, caller.name, "prompt")


async def _hand_in(call: Call, name: str | None, entry: HostedEntry, document: Document) -> tuple[str, str]:
    """Returns the entrant's name, which is claimed if it is free, and the key that the entry is given."""
    identities, submissions = call.services.identities, call.services.submissions(call.tournament)
    caller, key = await identities.claim_in(call.tournament, call.token, name), secrets.token_hex(12)
    credentials = await identities.credentials(call.tournament, caller)
    async with submissions.keeping(key, document):
        unused = await call.ask(entries.hand_in, caller.name, credentials, replace(entry, key=key))
    await submissions.discard(unused)
    return caller.name, key


async def _withdraw(call: Call, name: str, kind: str) -> NameQuery:
    invited = await call.services.identities.listing(call.tournament, name) == "listed"
    unused = await call.ask(HostedEntries.withdraw, name, kind, invited)
    await call.services.submissions(call.tournament).discard(unused)
    return NameQuery(name)


@router.route("GET", "/api/tournaments/{id}/prompts", host_only=True)
async def read_prompts(call: Call, id: str) -> Prompts:
    """Every entrant's prompt."""
    prompted = await call.ask(entries.get_prompted)
    return Prompts(
        [
            _shown(name, stored, prompted)
            for name, key in prompted.keys.items()
            if (stored := await call.services.submissions(id).read(StoredPrompt, key))
        ]
    )
