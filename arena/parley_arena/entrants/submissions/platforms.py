"""How learning platforms name the files and folders in a download of a whole class's work."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from os.path import commonprefix
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec
from dateutil.parser import parse as parse_date

from parley_arena.entrants.submissions.files import Author, File, Submission
from parley_arena.entrants.submissions.main_file import is_document
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import Cell

_Named = list[tuple[Submission, dict[str, str]]]
_Students = dict[str, tuple[str, str]]
"""A name and an id, by the id in the filenames."""

_LONGEST_METADATA = 20 << 20
_RECEIPT = re.compile(r"\W*Name: (?P<name>.+) \((?P<id>[^()\n]+)\)")
_GRADESCOPE_METADATA = "submission_metadata.yml"


class _Submitter(msgspec.Struct, rename={"name": ":name", "sid": ":sid", "email": ":email"}):
    name: str
    sid: str = ""
    email: str = ""


class _Metadata(msgspec.Struct, rename={"submitters": ":submitters"}):
    submitters: list[_Submitter]


def _as_named(by_id: dict[str, _Named], others: Sequence[Submission]) -> _Students:
    return {id: (named[0][1].get("name") or id, id) for id, named in by_id.items()}


def _from_receipts(by_id: dict[str, _Named], others: Sequence[Submission]) -> _Students:
    """Blackboard puts the assignment's title before a username, and the student's name only in a receipt."""
    title = commonprefix(list(by_id)).rpartition("_")[0]  # noqa: RUF071 (these are no paths)
    authors = {}
    for id, named in by_id.items():
        username = id.removeprefix(f"{title}_")
        texts = (_text(each, 1 << 20) for each, parts in named if not parts["file"])
        found = [
            match for text in texts if (match := _RECEIPT.match(text)) and id.endswith(f"_{match['id']}")
        ]
        authors[id] = (found[0]["name"], found[0]["id"]) if found else (username, username)
    return authors


def _from_metadata(by_id: dict[str, _Named], others: Sequence[Submission]) -> _Students:
    """Gradescope's folders have only numbers."""
    import yaml

    authors = _as_named(by_id, others)
    for each in (each for each in others if each.filename == _GRADESCOPE_METADATA):
        try:
            # This loader makes only text, lists and mappings, and passes over Ruby's tags.
            document = yaml.load(_text(each, _LONGEST_METADATA), yaml.BaseLoader)
            listed = msgspec.convert(document, dict[str, _Metadata])
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
            raise Refusal(
                "bad_file", f"{each.filename}, which has the names, can't be read: {error}"
            ) from None
        for id in by_id:
            if team := listed.get(id, _Metadata([])).submitters:
                ids = ", ".join(one.sid or one.email for one in team)
                authors[id] = ", ".join(one.name for one in team), ids
    return authors


class _Platform(NamedTuple):
    pattern: str
    """Of a file or a folder, with its author's `id`, and any `name`, `attempt` and original `file`."""
    authors: Callable[[dict[str, _Named], Sequence[Submission]], _Students] = _as_named
    own_file: str = ""
    """It is the platform's, and no entry."""
    added: str = ""
    """What the platform adds to the name of a file that its author has handed in before."""


_CANVAS_END = r"_(\d+_(?P<file>[^.].*)|(text|link)\.html)"
_CANVAS_ADDED = r"-(\d{1,3}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.\w+)*$)"
_PLATFORMS = {
    "Moodle": _Platform(
        r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(file(_(?P<file>[^.].*)?)?|(?!file)[a-z]+.*)"
    ),
    "Blackboard": _Platform(
        r"(?P<id>.+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<file>[^.].*)|\.txt)", _from_receipts
    ),
    "Brightspace": _Platform(
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<attempt>[^_]*?\d{4}.*?)( - (?P<file>[^.].*))?",
        own_file="index.html",
    ),
    "Gradescope": _Platform(r"(?P<id>submission_\d+)", _from_metadata, own_file=_GRADESCOPE_METADATA),
    "Canvas, anonymously": _Platform(
        rf"(LATE_)?(?P<name>anon_(?P<id>[^\W_]+)){_CANVAS_END}", added=_CANVAS_ADDED
    ),
    # A group may be called team_2, and a file 2026_bot.py.
    "Canvas": _Platform(
        rf"(?P<name>.+?(_\d\d?(?=(_LATE)?_\d{{3,}}_\d{{3,}}_))?)(_LATE|_late)?_(?P<id>\d+){_CANVAS_END}",
        added=_CANVAS_ADDED,
    ),
}


def by_author(submissions: Sequence[Submission]) -> list[Submission]:
    """One for each author, if one platform named most of them: a few names may fit a pattern by chance."""
    for title, platform in _PLATFORMS.items():
        by_id, others = defaultdict[str, _Named](list), []
        for each in submissions:
            if found := re.fullmatch(platform.pattern, each.filename[:500]):
                by_id[found["id"]].append((each, {"file": "", "attempt": ""} | found.groupdict("")))
            else:
                others.append(each)
        unnamed = [each for each in others if each.filename != platform.own_file]
        if sum(map(len, by_id.values())) > len(unnamed):
            return unnamed + [
                Submission(name, True, _handed_in(by_id[key], platform), Author(name, id, title))
                for key, (name, id) in platform.authors(by_id, others).items()
            ]
    return list(submissions)


def with_authors(grades: list[list[Cell]], authors: Mapping[str, Author]) -> list[list[Cell]]:
    """The gradebook with each student's name and id. `authors` are by entry."""
    if not authors:
        return grades
    headings, *rows = grades
    students = [authors.get(str(row[0]), (None, None))[:2] for row in rows]
    paired = list(zip(students, rows, strict=True))
    if all(author.platform == "Canvas" for author in authors.values()):
        # It imports only a file that starts with these, and finds each student by the id.
        return [["Student", "ID", "Section", *headings], *([*student, None, *row] for student, row in paired)]
    paired.insert(0, (("student", "id"), headings))
    return [[name, *student, *rest] for student, (name, *rest) in paired]


def _handed_in(named: _Named, platform: _Platform) -> Iterator[File]:
    """The files of the last attempt, under the names that their author gave them."""
    attempts = {parts["attempt"] for _, parts in named}
    last = max(attempts, key=_moment) if len(attempts) > 1 else attempts.pop()
    files = list(_files(each for each in named if each[1]["attempt"] == last))
    yield from _without_added(files, platform.added) if platform.added else files


def _without_added(files: list[File], added: str) -> Iterator[File]:
    names = [re.sub(added, "", str(file.path)) for file in files]
    times, given = Counter(names), {str(file.path) for file in files}
    for file, name in zip(files, names, strict=True):
        if name != str(file.path) and name in given and not is_document(file.path):
            raise Refusal("bad_file", f"{name} and {file.path} may be two attempts; delete the older one")
        # The numbers of part-1.csv and part-2.csv are the author's own.
        yield replace(file, path=PurePosixPath(name)) if times[name] == 1 and name.strip(".") else file


def _files(named: Iterable[tuple[Submission, dict[str, str]]]) -> Iterator[File]:
    for each, parts in named:
        if each.is_folder and "_assignsubmission_onlinetext" not in each.filename:
            yield from (file.moved_up() for file in each.files)
        elif parts["file"]:
            yield from (replace(file, path=PurePosixPath(parts["file"])) for file in each.files)


def _moment(attempt: str) -> datetime:
    try:
        if re.fullmatch(r"[\d-]+", attempt):
            return datetime.strptime(attempt, "%Y-%m-%d-%H-%M-%S")
        # A file's name can't hold the colon of 9:15 PM. A month in figures could be a day.
        if re.search("[A-Za-z]{3}", attempt):
            return parse_date(re.sub(r"(\d{4},? \d\d?)[_.]?(\d\d)\b", r"\1:\2", attempt), ignoretz=True)
    except (ValueError, OverflowError):
        pass
    raise Refusal("bad_file", f"it has several attempts, and {attempt!r} is no date; delete all but the last")


def _text(submission: Submission, most_bytes: int) -> str:
    file = next(iter(submission.files), None)
    if file and file.size > most_bytes:
        raise Refusal("too_large", f"{submission.filename} is larger than {most_bytes >> 20} MB")
    return file.read().decode(errors="replace") if file and file.is_plain else ""
