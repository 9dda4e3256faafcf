"""`parley submit`."""

import time
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from parley_arena.entrants.submissions.entry import pack
from parley_arena.entrants.submissions.main_file import EXECUTABLE, is_code_saved_as_text
from parley_arena.hosting.api import Api, route
from parley_bots.prompted import EXAMPLES, read_strategy
from parley_cli.entrant import CodeOption, NameOption, TokenOption, as_entrant, sign_up
from parley_cli.options import ServerOption
from parley_cli.output.terminal import plain, say
from parley_protocol.errors import Refusal
from parley_protocol.hosted import SUFFIXES, Prompt, Submission, Upload, UploadLogs
from parley_protocol.rosters import MyStatus
from parley_sdk.address import DEFAULT_SERVER

POLL_SECONDS = 0.5
WORKER_START_SECONDS = 15


def submit(
    entry: Annotated[str, typer.Argument(help="A strategy prompt's file, or a bot's file, folder or zip.")],
    tournament: Annotated[str, typer.Option(help="The tournament to enter.")],
    server: ServerOption = DEFAULT_SERVER,
    name: NameOption = None,
    token: TokenOption = None,
    code: CodeOption = None,
    wait: Annotated[bool, typer.Option(help="Wait for a program's trial, and fail if it does.")] = True,
) -> None:
    """Hand in a prompt or a program, for the host to play. Submit again to replace it."""
    packed = pack(Path(entry)) if _may_be_a_program(entry) else read_strategy(entry, limit=None)
    sign_up(server, tournament, name, token, code)
    api = as_entrant(server, name, token)
    if isinstance(packed, str):
        _submit_prompt(api, tournament, Submission(packed, name), entry)
    else:
        upload = _submit_program(api, tournament, *packed, name)
        if wait:
            _show_trial(api, tournament, upload)


def _may_be_a_program(entry: str) -> bool:
    path = Path(entry)
    if path.is_dir():
        return entry not in EXAMPLES
    return path.suffix.lower() in SUFFIXES or path.name == EXECUTABLE or is_code_saved_as_text(path)


def _submit_prompt(api: Api, tournament: str, submission: Submission, source: str) -> None:
    try:
        entry = api.call("PUT", route("tournaments", tournament, "prompt"), Prompt, submission)
    except Refusal as refusal:
        if refusal.code != "forbidden":
            raise
        advice = f"{source} was read as a prompt; a program is a .py or .js file, a folder or a zip"
        raise Refusal(refusal.code, f"{refusal.message}. {advice}") from None
    if entry.admitted:
        fate = "is final" if entry.frozen else "can still be replaced"
        say(f"{entry.name} has entered {tournament}. The prompt {fate}.")
    else:
        say(f"{tournament} has started. The prompt is kept, and plays once the host admits {entry.name}.")


def _submit_program(api: Api, tournament: str, filename: str, content: bytes, name: str | None) -> Upload:
    query = urlencode({"filename": filename, "name": name or ""})
    upload = api.call("PUT", f"{route('tournaments', tournament, 'upload')}?{query}", Upload, content)
    status = _status(api, tournament, upload)
    if status.versions:
        say(f"This is version {upload.version} of {upload.name}. It plays once its trial works.")
    elif status.joined:
        fate = "is final, unless it cannot start" if upload.in_play else "can be replaced until the start"
        say(f"{upload.name} has entered {tournament}. The upload {fate}.")
    else:
        say(f"{tournament} has started. The upload is kept, and plays once the host admits {upload.name}.")
    say(f"{upload.filename}: {upload.size:,} bytes, SHA-256 {upload.sha256}")
    return upload


def _show_trial(api: Api, tournament: str, upload: Upload) -> None:
    say("Waiting for its trial…")
    worker_due = time.monotonic() + WORKER_START_SECONDS
    while True:
        status = _status(api, tournament, upload)
        if status.upload is None or status.upload.key != upload.key:
            raise Refusal("conflict", f"{upload.filename} was replaced or withdrawn before its trial ended")
        if trial := status.upload.trial:
            break
        if status.obstacle != "no worker":
            worker_due = time.monotonic() + WORKER_START_SECONDS
        elif time.monotonic() >= worker_due:
            say(f"It has had no trial: the host's worker is not running. Look at {api.url}/enter later.")
            return
        time.sleep(POLL_SECONDS)
    if trial.verdict != "works":
        path = route("tournaments", tournament, "uploads", upload.key, "logs", name=upload.name)
        print(plain(api.get(path, UploadLogs).trial.expandtabs().replace("\r\n", "\n"), keep_lines=True))
        raise Refusal("bad_file", trial.describe(upload.filename))
    say(f"{upload.filename} works: it played its trial and lost no turn.")


def _status(api: Api, tournament: str, upload: Upload) -> MyStatus:
    return api.get(route("tournaments", tournament, "me", name=upload.name), MyStatus)
