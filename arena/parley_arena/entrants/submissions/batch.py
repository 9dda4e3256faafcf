"""Dividing a folder of submissions, or a learning platform's download, into its entries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath

from parley_arena.entrants.submissions.files import (
    File,
    as_text,
    files_at,
    files_in_zip,
    is_clutter,
    unwrapped,
)
from parley_arena.entrants.submissions.main_file import USUAL_NAMES, is_extra
from parley_arena.entrants.submissions.platforms import origins_of
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import name_key


@dataclass(frozen=True)
class Submission:
    filename: str
    is_folder: bool
    files: Iterable[File]
    """To be read once."""
    is_gathered: bool = False
    """It is the files of one author, which a learning platform had laid among the others'."""

    @property
    def stem(self) -> str:
        return self.filename if self.is_folder else PurePath(self.filename).stem


def submissions_in(source: Path, without: Collection[Path] = ()) -> list[Submission]:
    """Each file, folder and zip in a folder or a zip. A folder or zip around them all is looked into."""
    found = _by_author(_in_folder(source, without) if source.is_dir() else _in_zip(source))
    if not found:
        raise Refusal("not_found", f"{source} holds no entries")
    if len(found) > limits.ENTRANTS:
        raise Refusal("too_large", f"{source} holds {len(found):,} entries; the most is {limits.ENTRANTS}")
    return sorted(found, key=lambda each: (name_key(each.stem), each.filename))


def usual_bot(submissions: Iterable[Submission]) -> str | None:
    """The `bot.py` or the like that makes them look like the files of one bot, and not like a class's."""
    return next(
        (each.filename for each in submissions if each.filename in USUAL_NAMES and not each.is_folder), None
    )


def may_be_a_class(submissions: Iterable[Submission]) -> bool:
    return sum(not is_extra(PurePath(each.filename)) for each in submissions) > 1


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
        if not usual_bot(inner):
            return inner
    return [Submission(as_text(path.name), path.is_dir(), files_at(path)) for path in paths]


def _in_zip(path: Path) -> list[Submission]:
    grouped = defaultdict(list)
    for file in unwrapped(files_in_zip(path, path.name)):
        grouped[file.path.parts[0], len(file.path.parts) > 1].append(file)
    return [Submission(name, is_folder, files) for (name, is_folder), files in grouped.items()]


def _by_author(submissions: list[Submission]) -> list[Submission]:
    origins = origins_of([each.filename for each in submissions if not each.is_folder])
    others, by_author = [], defaultdict[str, list[tuple[Submission, str | None]]](list)
    for each in submissions:
        if not each.is_folder and (origin := origins.get(each.filename)):
            by_author[origin.author].append((each, origin.filename))
        else:
            others.append(each)
    for author, own in by_author.items():
        (first, filename), *more = own
        is_whole = filename and not more
        others.append(first if is_whole else Submission(author, True, _renamed(own), is_gathered=True))
    return others


def _renamed(submissions: list[tuple[Submission, str | None]]) -> Iterator[File]:
    for submission, filename in submissions:
        if filename:
            for file in submission.files:
                yield replace(file, path=PurePosixPath(filename))


def is_container(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())
