"""One entry: unpacking a private copy of its files, and packing them as an upload."""

import errno
import hashlib
import re
import stat
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Literal

from parley_arena.entrants.sandbox.program import JAVASCRIPT
from parley_arena.entrants.submissions.files import File, files_at, files_in_zip, require_plain, unwrapped
from parley_arena.entrants.submissions.main_file import EXECUTABLE, PACKAGE, PROMPT, is_document, main_file
from parley_protocol.errors import ErrorCode, Refusal
from parley_protocol.helpers.text import decode_text
from parley_protocol.hosted import SUFFIXES, check_upload

ENTRY_MB = 50
ENTRY_FILES = 2_000
_WRAPPINGS = 4
_JAVASCRIPT_MODULE = re.compile(rb"^(\xef\xbb\xbf)?[ \t]*(export|import)\s", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    folder: Path
    main: str
    """The path of the bot's file, in the folder."""
    sha256: str
    """Of what was handed in, before any zip was opened."""
    size: int

    @property
    def kind(self) -> Literal["python", "javascript", "executable", "prompt"]:
        if self.main == EXECUTABLE:
            return "executable"
        if self.main.endswith(PROMPT):
            return "prompt"
        return "javascript" if self.main.endswith(JAVASCRIPT) else "python"


def unpack(source: Path, into: Path) -> Entry:
    """Copy a file, a folder or a zip into a new folder. Raises `Refusal` with a cause for its author."""
    return unpack_files(files_at(source.resolve()), into)


def unpack_files(handed_in: Iterable[File], into: Path) -> Entry:
    outermost = unwrapped(_within_limits(handed_in))
    files = _innermost(outermost)
    main = main_file(files)
    # A package keeps its own folder, by whose name it may import itself.
    package = f"{main.folder}/" if str(main.path) == PACKAGE and main.folder.isidentifier() else ""
    _write(main, package + _loadable_name(main), main.read(), into)
    for file in (file for file in files if file is not main):
        _write(file, package + str(file.path), file.read(), into)
    entry = Entry(into, package + _loadable_name(main), _sha256(outermost), sum(file.size for file in files))
    _declare_module_type(entry)
    # The sandbox may run as another user. The folder above keeps everybody else out.
    for path in (into, *into.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)
    return entry


def pack(source: Path) -> tuple[str, bytes] | str:
    """An upload's file name and content, or the text if the entry is only a strategy prompt.

    Raises `Refusal` for what no worker could unpack, so that it replaces no earlier upload.
    """
    if not source.exists():
        raise Refusal("not_found", f"there is no file {source}")
    with tempfile.TemporaryDirectory(prefix="parley-") as folder:
        try:
            entry = unpack(source, Path(folder, "entry"))
            if entry.kind == "prompt":
                return decode_text((entry.folder / entry.main).read_bytes(), entry.main)
        except (Refusal, ValueError) as error:
            raise Refusal("bad_file", f"{source} was not sent: {error}") from None
    if source.is_file() and source.suffix.lower() in SUFFIXES:
        filename, content = source.name, source.read_bytes()
    else:
        filename, content = f"{source.resolve().name.lstrip('.')}.zip", _zipped(source.resolve())
    check_upload(filename, content)
    return filename, content


def _zipped(source: Path) -> bytes:
    """Without dates, so that the same files have the same hash."""
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in unwrapped(files_at(source)):
            info = zipfile.ZipInfo(str(file.path))
            info.external_attr = file.mode << 16
            archive.writestr(info, file.read(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _innermost(files: list[File]) -> list[File]:
    """Looks into a zip or a folder that has only documents beside it."""
    for _ in range(_WRAPPINGS):
        rest = [file for file in files if file.path.parts[1:] or not is_document(file.path)]
        if len(rest) == 1 and rest[0].is_zip:
            files = unwrapped(_within_limits(files_in_zip(rest[0].read(), rest[0].path.name)))
        elif (inner := unwrapped(rest)) != rest:
            files = inner
        else:
            break
    return files


def _sha256(files: list[File]) -> str:
    """Of one file, as sha256sum and an upload give it. Of several, that of sha256sum's lines, by path."""
    digests = sorted((str(file.path), hashlib.sha256(file.read()).hexdigest()) for file in files)
    listing = "".join(f"{digest}  {path}\n" for path, digest in digests)
    return digests[0][1] if len(files) == 1 else hashlib.sha256(listing.encode(errors="replace")).hexdigest()


def _within_limits(files: Iterable[File]) -> list[File]:
    listed, size = [], 0
    for file in files:
        require_plain(file)
        listed.append(file)
        size += file.size
        if size > ENTRY_MB << 20:
            raise Refusal("too_large", f"it is larger than {ENTRY_MB} MB, unpacked")
        if len(listed) > ENTRY_FILES:
            raise Refusal("too_large", f"it has more than {ENTRY_FILES:,} files")
    return listed


def _loadable_name(main: File) -> str:
    """A module must be importable by its name, or its pickles and worker processes fail."""
    stem, suffix = main.path.stem, main.path.suffix.lower()
    is_unimportable = suffix == ".py" and ("." in stem or stem in {*sys.stdlib_module_names, "__main__"})
    return f"bot{suffix}" if is_unimportable else str(main.path.with_name(stem + suffix))


def _write(file: File, name: str, data: bytes, into: Path) -> None:
    if name == EXECUTABLE and re.match(rb"(\xef\xbb\xbf)?#![^\n]*\r\n", data):
        # A script saved on Windows.
        data = data[data.index(b"#!") :].replace(b"\r\n", b"\n")
    path = into / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o700 if name == EXECUTABLE or file.mode & stat.S_IXUSR else 0o600, exist_ok=False)
        path.write_bytes(data)
    except (FileExistsError, NotADirectoryError):
        raise Refusal("bad_file", f"it holds {name} twice") from None
    except OSError as error:
        code: ErrorCode = "unavailable" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "bad_file"
        raise Refusal(code, f"{name} can't be unpacked: {error.strerror}") from None


def _declare_module_type(entry: Entry) -> None:
    """Node.js before 20.19 takes `export` in a .js file only if a package.json says so."""
    package = entry.folder / "package.json"
    if entry.main.endswith(".js") and not package.exists():
        is_module = _JAVASCRIPT_MODULE.search((entry.folder / entry.main).read_bytes())
        package.write_text('{"type": "module"}' if is_module else "{}")
