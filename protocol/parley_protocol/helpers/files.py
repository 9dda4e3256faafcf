"""Writing a file without ever losing one."""

import os
from collections.abc import Iterable
from pathlib import Path

from parley_protocol.errors import Refusal


def require_free(path: Path, may_replace: bool) -> None:
    """Call before the work that the file is to hold. Raises `Refusal` if it can't or mustn't be written."""
    if path.exists() and not path.is_file():
        raise Refusal("bad_setting", f"can't save to {path}: it is not a file")
    if path.exists() and not may_replace:
        raise Refusal(
            "conflict", f"{path} is already there; choose another name, or give --force to replace it"
        )
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Refusal(
            "bad_setting", f"can't save to {path}: {nearest} is not a folder that can be written to"
        )


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """An earlier file is replaced only by a whole one. Raises `Refusal`."""
    draft = path.with_name(f".{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines(chunks)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal("unavailable", f"can't save to {path}: {error.strerror}") from None
