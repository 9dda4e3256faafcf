"""Dividing a folder of submissions, or a learning platform's download, into its entries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from parley_arena.entries.handed_in.files import File, as_text, files_at, files_in_zip, is_clutter, unwrapped
from parley_arena.entries.handed_in.main_file import USUAL_NAMES
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import name_key


@dataclass(frozen=True)
class Submission:
    filename: str
    is_folder: bool
    files: Iterable[File]
    """To be read once."""

    @property
    def stem(self) -> str:
        return self.filename if self.is_folder else PurePath(self.filename).stem


def submissions_in(source: Path, without: Collection[Path] = ()) -> list[Submission]:
    """Each file, folder and zip in a folder or a zip. A folder or zip around them all is looked into."""
    found = _in_folder(source, without) if source.is_dir() else _in_zip(source)
    if not found:
        raise Refusal("not_found", f"{source} holds no entries")
    if len(found) > limits.ENTRANTS:
        raise Refusal("too_large", f"{source} holds {len(found):,} entries; the most is {limits.ENTRANTS}")
    return sorted(found, key=lambda each: (name_key(each.stem), each.filename))


def are_one_entry(submissions: Iterable[Submission]) -> bool:
    """Whether they look like the files of one bot, and not like a class's."""
    return any(each.filename in USUAL_NAMES and not each.is_folder for each in submissions)


def names_of(submissions: Collection[Submission]) -> list[str]:
    """`ada.py` is `ada`, unless there is also an `ada.zip`: nothing says which of them should count."""
    stems = Counter(name_key(each.stem) for each in submissions)
    return [each.stem if stems[name_key(each.stem)] == 1 else each.filename for each in submissions]


def _in_folder(folder: Path, without: Collection[Path]) -> list[Submission]:
    try:
        paths = [path for path in folder.iterdir() if not is_clutter(path.name)]
    except OSError as error:
        raise Refusal("bad_file", f"can't read {folder}: {error.strerror}") from None
    paths = [path for path in paths if path.resolve() not in without]
    if len(paths) == 1 and is_container(paths[0]) and not paths[0].is_symlink():
        inner = submissions_in(paths[0], without)
        if not are_one_entry(inner):
            return inner
    return [Submission(as_text(path.name), path.is_dir(), files_at(path)) for path in paths]


def _in_zip(path: Path) -> list[Submission]:
    grouped = defaultdict(list)
    for file in unwrapped(files_in_zip(path, path.name)):
        grouped[file.path.parts[0], len(file.path.parts) > 1].append(file)
    return [Submission(name, is_folder, files) for (name, is_folder), files in grouped.items()]


def is_container(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())
