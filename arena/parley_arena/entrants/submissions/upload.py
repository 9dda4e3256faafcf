"""Making one upload of a file, a folder or a zip."""

import tempfile
import zipfile
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from parley_arena.entrants.submissions.entry import unpack
from parley_arena.entrants.submissions.files import files_at, unwrapped
from parley_protocol.errors import Refusal
from parley_protocol.uploads import SUFFIXES, check_upload


class Packed(NamedTuple):
    filename: str
    content: bytes
    is_prompt: bool
    """The entry is only a strategy prompt, and this is its file."""


def pack(source: Path) -> Packed:
    """Raises `Refusal` for what no worker could unpack, so that it replaces no earlier upload."""
    if not source.exists():
        raise Refusal("not_found", f"there is no file {source}")
    with tempfile.TemporaryDirectory(prefix="parley-") as folder:
        try:
            entry = unpack(source, Path(folder, "entry"))
        except Refusal as refusal:
            raise Refusal(refusal.code, f"{source} was not sent: {refusal.message}") from None
        if entry.kind == "prompt":
            return Packed(entry.main, (entry.folder / entry.main).read_bytes(), is_prompt=True)
    if source.is_file() and source.suffix.lower() in SUFFIXES:
        filename, content = source.name, source.read_bytes()
    else:
        filename, content = f"{source.resolve().name.lstrip('.')}.zip", _zipped(source.resolve())
    check_upload(filename, content)
    return Packed(filename, content, is_prompt=False)


def _zipped(source: Path) -> bytes:
    """Without dates, so that the same files have the same hash."""
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in unwrapped(files_at(source)):
            info = zipfile.ZipInfo(str(file.path))
            info.external_attr = file.mode << 16
            archive.writestr(info, file.read(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
