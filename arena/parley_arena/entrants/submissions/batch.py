"""Dividing a folder of submissions, or a learning platform's download, into its entries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath

from parley_arena.entrants.submissions.files import (
    Submission,
    as_text,
    files_at,
    files_in_zip,
    is_clutter,
    unwrapped,
)
from parley_arena.entrants.submissions.main_file import PACKAGE, USUAL_NAMES, is_extra, names_its_agent
from parley_arena.entrants.submissions.notebooks import NOTEBOOK
from parley_arena.entrants.submissions.platforms import by_author
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import name_key


def submissions_in(source: Path, without: Collection[Path] = ()) -> list[Submission]:
    """Each file, folder and zip in a folder or a zip. A folder or zip around them all is looked into."""
    if source.suffix.lower() == NOTEBOOK and source.is_file():
        return [_on_disk(source)]
    found = by_author(_in_folder(source, without) if source.is_dir() else _in_zip(source))
    if not found:
        raise Refusal("not_found", f"{source} holds no entries")
    if len(found) > limits.ENTRANTS:
        raise Refusal("too_large", f"{source} holds {len(found):,} entries; the most is {limits.ENTRANTS}")
    return sorted(found, key=lambda each: (name_key(each.stem), each.filename))


def usual_bot(submissions: Iterable[Submission]) -> str | None:
    """The `bot.py` or the like that makes them look like the files of one bot, and not like a class's."""
    for each in submissions:
        if not each.is_folder and (each.filename in USUAL_NAMES or any(map(names_its_agent, each.files))):
            return each.filename
    return None


def may_be_a_class(submissions: Collection[Submission]) -> bool:
    is_package = usual_bot(submissions) == PACKAGE
    return not is_package and sum(not is_extra(PurePath(each.filename)) for each in submissions) > 1


def names_of(submissions: Collection[Submission]) -> list[str]:
    """`ada.py` is `ada`, unless there is also an `ada.zip`. Namesakes are told apart by their ids."""
    stems = Counter(name_key(each.stem) for each in submissions)
    return [
        each.stem
        if stems[name_key(each.stem)] == 1
        else each.filename + (f" {each.author.id}" if each.author else "")
        for each in submissions
    ]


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
    return list(map(_on_disk, paths))


def _on_disk(path: Path) -> Submission:
    files = files_at(path)
    return Submission(as_text(path.name), path.is_dir(), files if path.is_dir() else list(files))


def _in_zip(path: Path) -> list[Submission]:
    grouped = defaultdict(list)
    for file in unwrapped(files_in_zip(path, path.name)):
        grouped[file.path.parts[0], len(file.path.parts) > 1].append(file)
    return [Submission(name, is_folder, files) for (name, is_folder), files in grouped.items()]


def is_container(path: Path) -> bool:
    """Whether a bot has to be unpacked from it."""
    return path.is_dir() or (path.suffix.lower() in (".zip", NOTEBOOK) and path.is_file())
