"""Writing what the server hands out, without losing a file that is already there."""

import os
import re
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

from parley_arena.hosting.api import Api
from parley_cli.terminal import say
from parley_protocol.errors import Refusal
from parley_protocol.rosters import Handout
from parley_server.export.lines import version_of

# A gradebook to which the host has added a column no longer ends like this.
_LAST_GRADEBOOK_HEADING = re.compile(rb"[,;]mean_as_[^,;]+$")


def save_tokens(id: str, out: Path | None, issue: Callable[[], Handout]) -> Handout:
    """The file is made first, since tokens that can't be written down are lost."""
    names = (f"{id}-tokens{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    path = out or next(path for path in map(Path, names) if not path.exists())
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise Refusal("conflict", f"can't create {path}: {error.strerror}; choose another --out") from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            handout = issue()
            if handout.issued:
                file.write(handout.csv)
    finally:
        if not path.stat().st_size:
            path.unlink()
    if handout.issued:
        say(
            f"Tokens issued: {len(handout.issued)}. They are in {path}, and the server can't show them again."
        )
    return handout


def save_download(api: Api, path: str, out: Path | None) -> None:
    """An earlier file is replaced only by a whole one."""
    try:
        if out and out.exists() and not _is_replaceable(out):
            raise Refusal(
                "conflict", f"{out} exists and is no earlier export, so it stays; choose another --out"
            )
        with api.open("GET", path) as response:
            if out is None:
                for chunk in response.iter_bytes():
                    sys.stdout.buffer.write(chunk)
                return
            draft = out.with_name(f"{out.name}.part")
            try:
                with draft.open("wb") as file:
                    file.writelines(response.iter_bytes())
                draft.replace(out)
            finally:
                draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise

    except OSError as error:
        raise Refusal("conflict", f"can't write {out or 'the output'}: {error.strerror}") from None
    say(f"Saved {out}.")


def _is_replaceable(path: Path) -> bool:
    """The roster and the tokens are CSV files in the same folder, one slip of the Tab key away."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.readline()
    return not first or version_of(first) is not None or bool(_LAST_GRADEBOOK_HEADING.search(first))
