"""Listing the files of a folder or a zip in one way, without trusting either."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import composed

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_VIRTUAL_ENVIRONMENT = "pyvenv.cfg"
_DEEPEST = 32
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    mode: int
    read: Callable[[], bytes]
    """Raises `Refusal`."""
    folder: str = ""
    """The last one that was taken off its path."""

    @property
    def is_zip(self) -> bool:
        return self.path.suffix.lower() == ".zip"

    @property
    def is_plain(self) -> bool:
        return stat.S_IFMT(self.mode) in (0, stat.S_IFREG)

    def moved_up(self) -> "File":
        return replace(self, path=PurePosixPath(*self.path.parts[1:]), folder=self.path.parts[0])


class Author(NamedTuple):
    name: str
    id: str
    """As the learning platform has it."""
    platform: str


@dataclass(frozen=True)
class Submission:
    filename: str
    is_folder: bool
    files: Iterable[File]
    """Those of a folder can be gone through only once."""
    author: Author | None = None

    @property
    def stem(self) -> str:
        return self.filename if self.is_folder else PurePosixPath(self.filename).stem


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def as_text(filename: str) -> str:
    """A name on disk may not be UTF-8, and macOS keeps its accents apart from their letters."""
    return composed(os.fsencode(filename).decode(errors="replace"))


def files_at(path: Path) -> Iterator[File]:
    """The file itself, or all within the folder. Each path begins with this one's name."""
    return _walk(path, PurePosixPath(as_text(path.name)))


def files_in_zip(source: Path | bytes, name: str) -> list[File]:
    def opened(encoding: str) -> zipfile.ZipFile:
        file = BytesIO(source) if isinstance(source, bytes) else source
        return zipfile.ZipFile(file, metadata_encoding=encoding)

    try:
        try:
            # macOS writes UTF-8 without saying so.
            archive = opened("utf-8")
        except UnicodeDecodeError:
            archive = opened("cp437")
    except _DAMAGE as error:
        raise Refusal("bad_file", f"{name} can't be read as a zip: {error}") from None
    files = [
        File(
            _inner_path(info, name), info.file_size, info.external_attr >> 16, partial(_unzip, archive, info)
        )
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\"))
    ]
    environments = {file.path.parent for file in files if file.path.name == _VIRTUAL_ENVIRONMENT}
    return [
        file
        for file in files
        if not any(map(is_clutter, file.path.parts)) and environments.isdisjoint(file.path.parents[:-1])
    ]


def unwrapped(files: Iterable[File]) -> list[File]:
    """Without the folders that hold everything."""
    files = list(files)
    while len({file.path.parts[0] for file in files}) == 1 and all(file.path.parts[1:] for file in files):
        files = [file.moved_up() for file in files]
    return files


def require_plain(file: File) -> None:
    if not file.is_plain:
        kind = "a link" if stat.S_ISLNK(file.mode) else "not a plain file"
        raise Refusal("bad_file", f"{file.path} is {kind}; hand in the file itself")


def _walk(path: Path, shown: PurePosixPath) -> Iterator[File]:
    _require_shallow(shown)
    try:
        status = path.lstat()
        names = sorted(os.listdir(path)) if stat.S_ISDIR(status.st_mode) else None  # noqa: PTH208
    except OSError as error:
        raise Refusal("bad_file", f"can't read {shown}: {error.strerror}") from None
    if names is None:
        yield File(shown, status.st_size, status.st_mode, partial(_read, path))
    elif _VIRTUAL_ENVIRONMENT not in names or not shown.parts[1:]:
        for name in names:
            if not is_clutter(name):
                yield from _walk(path / name, shown / as_text(name))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal("bad_file", f"can't read {as_text(path.name)}: {error.strerror}") from None


def _inner_path(info: zipfile.ZipInfo, archive: str) -> PurePosixPath:
    # Windows' rules, which take either slash and know of drives.
    path = PureWindowsPath(composed(info.filename))
    if not path.parts or ".." in path.parts or any(PureWindowsPath(part).anchor for part in path.parts):
        raise Refusal("bad_file", f"{archive} holds the path {info.filename!r}, which leads out of it")
    _require_shallow(inner := PurePosixPath(*path.parts))
    return inner


def _require_shallow(path: PurePosixPath) -> None:
    if len(path.parts) > _DEEPEST:
        raise Refusal("too_large", f"{path.parts[0]} has folders more than {_DEEPEST} deep")


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise Refusal("bad_file", f"{info.filename} is locked with a password")
    # Only these are unpacked a piece at a time, and so can't outgrow the size that they state.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("bad_file", f"{info.filename} is compressed in an unusual way; zip it with Deflate")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)
    except _DAMAGE as error:
        raise Refusal("bad_file", f"{info.filename} is damaged in its zip: {error}") from None
