"""The prompts and programs that entrants hand in, and how a host's worker plays them for their authors."""

import zipfile
from io import BytesIO
from typing import Annotated, Literal

from msgspec import Meta, Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Standing, Status

SUFFIXES = (".py", ".ipynb", ".js", ".mjs", ".cjs", ".zip")
CAUSE_LENGTH = 500
_FILENAME_BYTES = 200
CALLS_PER_TURN = 2
"""A question and one repair."""

Calls = Annotated[int, Meta(ge=0, le=10**12)]
Verdict = Literal["works", "loses turns", "cannot start"]
"""A ladder plays only what works. Elsewhere, one that cannot start counts as a bot that is away."""


def check_upload(filename: str, content: bytes) -> None:
    """Refuse what is plainly no program, so that it replaces none. Only a worker ever opens one."""
    is_plain = filename.isprintable() and not set(filename) & set("/\\")
    if not is_plain or filename.startswith(".") or len(filename.encode()) > _FILENAME_BYTES:
        raise Refusal("bad_file", f"{filename[:80]!r} is not a plain file name; rename the file")
    if not filename.lower().endswith(SUFFIXES):
        raise Refusal(
            "bad_file", f"{filename} is no program: send a .py, .ipynb or .js file, a folder or a zip"
        )
    if not content:
        raise Refusal("bad_file", f"{filename} is empty")
    if len(content) > limits.UPLOAD_BYTES:
        raise too_large(filename)
    if filename.lower().endswith(".zip") and not zipfile.is_zipfile(BytesIO(content)):
        raise Refusal("bad_file", f"{filename} is not a zip file, or is cut short; make it again")


def too_large(filename: str) -> Refusal:
    return Refusal("too_large", f"{filename} is over the limit of {limits.UPLOAD_BYTES >> 20} MiB")


class Trial(Struct):
    """How an upload did against a house bot, on scenarios that are not the tournament's."""

    verdict: Verdict
    cause: Annotated[str, Meta(max_length=CAUSE_LENGTH)] = ""

    def describe(self, filename: str) -> str:
        return f"{filename} {self.verdict}" + (self.cause and f": {self.cause}")


class Upload(Struct, kw_only=True):
    """One version of what an entrant handed in. A prompt has no file name, hash or trial."""

    name: str
    kind: Literal["prompt", "upload"] = "upload"
    version: int = 1
    """It counts up only in a ladder."""
    key: str
    """It leads to its file and its logs. Empty once those are discarded."""
    filename: str
    size: int
    sha256: str
    submitted_at: float
    trial: Trial | None = None
    """Null until a worker has tried it."""
    in_play: bool = False
    """It is the version that plays for an entrant of a tournament that has started."""
    standing: Standing | None = None
    """In a ladder, its own record, with no rank. Only `versions` of an entrant's status has it."""


class Uploads(Struct):
    uploads: list[Upload]


class TrialReport(Struct):
    trial: Trial
    log: str
    role: str | None = None
    """The role that the program declares."""


class PlayLog(Struct):
    log: str


class UploadLogs(Struct):
    """What a program printed, with its tracebacks."""

    trial: str
    play: str


def clean_prompt(text: str, source: str, limit: int | None) -> str:
    """The same strategy whichever editor or form it came from, or a refusal that names `source`."""
    prompt = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not prompt:
        raise Refusal("bad_message", f"{source} is empty; write a strategy in it")
    if limit is not None and len(prompt) > limit:
        raise Refusal(
            "bad_message",
            f"{source} has {len(prompt):,} characters, and the limit is {limit:,} (see prompt_length)",
        )
    return prompt


class Submission(Struct):
    prompt: str
    name: str | None = None
    """Needed only to claim a free name, or if several names share the token."""


class Prompt(Struct):
    name: str
    prompt: str
    submitted_at: float
    frozen: bool
    admitted: bool = True
    """False while a latecomer's prompt waits for the host to admit them."""


class Prompts(Struct):
    prompts: list[Prompt]


class Cap(Struct):
    cap: Calls


class Budget(Struct):
    entrants: list[str]
    """Those who play by prompt."""
    most_calls: int | None
    """If every match runs its full length and every answer needs a repair. Null if nothing bounds it."""
    cap: int | None
    """Null until the host sets one, and no call is made till then."""
    calls: int


class WorkerClaim(Struct):
    is_servers_own: bool = False
    """It plays only what no other worker has ever taken, or what the host has handed back."""


class CallCount(Struct):
    """A worker's count, which it reports before each call. A total, so that reporting twice is harmless."""

    worker: str
    """Empty for the server's own."""
    calls: Calls
    model_failing: bool = False
    runs_uploads: bool = True


class Clearance(Struct):
    status: Status
    within_cap: bool
