"""Uploaded programs, and the routes by which a host's worker runs them for their authors."""

import zipfile
from io import BytesIO
from typing import Annotated, Literal

from msgspec import Meta, Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Standing

SUFFIXES = (".py", ".ipynb", ".js", ".mjs", ".cjs", ".zip")
CAUSE_LENGTH = 500
_FILENAME_BYTES = 200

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
