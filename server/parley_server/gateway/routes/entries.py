"""Entrants hand in a prompt or a program, and they and the host read it back."""

import hashlib
import secrets
import time
from urllib.parse import quote

from msgspec.structs import replace
from starlette.responses import Response

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.hosted import (
    Prompt,
    Prompts,
    Submission,
    Upload,
    UploadLogs,
    Uploads,
    check_upload,
    clean_prompt,
)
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


@router.route("PUT", "/api/tournaments/{id}/prompt")
async def submit_prompt(call: Call, body: Submission) -> Prompt:
    """Enter with a strategy prompt, or replace it. Takes the entrant's token."""
    # Asked first, so that a mistyped id claims no name.
    text = clean_prompt(body.prompt, "the prompt", await call.ask(entries.get_prompt_length))
    entry = HostedEntry("prompt", submitted_at=time.time())
    caller, _ = await _hand_in(call, body.name, entry, StoredPrompt(text, entry.submitted_at))
    return await read_prompt(call, call.tournament, caller)


@router.route("GET", "/api/tournaments/{id}/prompt")
async def read_prompt(call: Call, id: str, caller: Caller) -> Prompt:
    """One's own prompt. Takes the entrant's token."""
    for prompt in await _prompts(call, caller.name):
        # An older prompt belongs to whoever held the name before a roster took it.
        if prompt.submitted_at >= caller.since:
            return prompt
    raise Refusal("not_found", f"{caller.name} has no prompt in {id}")


@router.route("DELETE", "/api/tournaments/{id}/prompt")
async def withdraw_prompt(call: Call, caller: Caller) -> NameQuery:
    """Take one's prompt back before the start. The name stays entered, for a bot of one's own."""
    return await _withdraw(call, caller.name, "prompt")


@router.route("GET", "/api/tournaments/{id}/prompts", host_only=True)
async def read_prompts(call: Call) -> Prompts:
    """Every entrant's prompt."""
    return Prompts(await _prompts(call))


async def _prompts(call: Call, name: str | None = None) -> list[Prompt]:
    submissions = call.services.submissions(call.tournament)
    return [
        replace(prompt, prompt=stored.prompt, submitted_at=stored.submitted_at)
        for key, prompt in (await call.ask(HostedEntries.prompts)).items()
        if name in (None, prompt.name) and (stored := await submissions.read(StoredPrompt, key))
    ]


async def _hand_in(call: Call, name: str | None, entry: HostedEntry, stored: Document) -> tuple[Caller, str]:
    """Returns the entrant, whose name is claimed if it is free, and the key that the entry is given."""
    identities, submissions = call.services.identities, call.services.submissions(call.tournament)
    caller, key = await identities.claim_in(call.tournament, call.token, name), secrets.token_hex(12)
    credentials = await identities.credentials(call.tournament, caller)
    async with submissions.keeping(key, stored):
        unused = await call.ask(HostedEntries.hand_in, caller.name, replace(entry, key=key), credentials)
    await submissions.discard(unused)
    return caller, key


async def _withdraw(call: Call, name: str, kind: str) -> NameQuery:
    invited = await call.services.identities.listing(call.tournament, name) == "listed"
    unused = await call.ask(HostedEntries.withdraw, name, kind, invited)
    await call.services.submissions(call.tournament).discard(unused)
    return NameQuery(name)
