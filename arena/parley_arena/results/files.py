"""Reading a record from a file or a folder, and writing it as an export and as a gradebook."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from msgspec.structs import replace

from parley_arena.results.conversion import SAVED_RUN, converted
from parley_arena.results.match import Match, without_notes
from parley_arena.results.record import Results
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import Cell
from parley_protocol.helpers.text import decode_text
from parley_protocol.names import name_key
from parley_protocol.records import TurnRecord
from parley_protocol.rosters import Attendance, Attendee
from parley_server.export.gradebook import gradebook
from parley_server.export.lines import UNREADABLE, MatchLine, decode_match, encoded, read_export, version_of

EXPORT = "export.jsonl"
_CAUSES_SHOWN = 3
_CAUSE_LENGTH = 500


def load(source: str | PathLike[str]) -> Results:
    """The results in a folder from `--out`, an export, a saved run or a file of the Negotiation Challenge."""
    results = open_results(Path(source))
    lines = list(results.lines())
    results.lines = lambda: lines
    return results


def open_results(source: Path) -> Results:
    """As `load`, but an export's matches stay in the file until they are asked for."""
    path, *others = files_in(source)
    if others:
        listed = ", ".join(str(each.parent) for each in (path, *others))
        raise Refusal("bad_file", f"{source} holds several games; name one: {listed}")
    with reading(path) as file:
        if version_of(file.readline()) is None and path.suffix != ".jsonl":
            return converted(decode_text(path.read_bytes(), str(path)), str(path))
        file.seek(0)
        return Results(read_export(file, str(path)).header, partial(_lines_in, path))


def files_in(source: Path) -> list[Path]:
    """The file itself, or the export of each game in a folder from `--out`."""
    if not source.is_dir():
        return [source]
    if exports := sorted(source.glob(EXPORT)) or sorted(source.glob(f"*/{EXPORT}")):
        return exports
    saved = min(source.glob("a.json"), default=None) or min(source.glob("*/a.json"), default=None)
    advice = f"name one saved run, such as {saved}" if saved else f"it has no {EXPORT}"
    raise Refusal("bad_file", f"{source} is a folder; {advice}")


def find_match(results: Results, wanted: str, source: Path) -> Match:
    """`wanted` is an id, or the number that ends one."""
    for line in results.lines():
        if wanted in (line.id, line.id.rpartition(".")[2]):
            return Match(line, results)
    has = f"games 0 to {results.info.played - 1}" if results.info.played else "no games"
    raise Refusal(
        "not_found", f"{source} has no match {wanted!r}" + f": it has {has}" * results.is_comparison
    )


def is_saved_run(path: Path) -> bool:
    try:
        with reading(path) as file:
            return converted(decode_text(file.read(), str(path)), str(path)).info.id == SAVED_RUN
    except Refusal:
        return False


def export_lines(results: Results) -> Iterator[bytes]:
    """It may be shown to a whole class, so it has no notes or prompts of an entry that was handed in."""
    header, handed_in = results.header, results.handed_in
    if run := header.run:
        origins = dict(run.entrants)
        for name in handed_in & results.models.keys():
            origins[name] = replace(origins[name], model=replace(results.models[name], strategy=""))
        header = replace(header, run=replace(run, entrants=origins, left_out=dict.fromkeys(run.left_out, "")))
    yield encoded(header)
    for line in (match.line for match in results.matches):
        if seats := {seat for seat, name in line.seats.items() if name in handed_in}:
            prompts = [asked for asked in line.prompts if line.turns[asked.turn].seat not in seats]
            line = replace(line, turns=without_notes(line.turns, seats), prompts=prompts)
        yield encoded(line)


def grade_rows(results: Results) -> list[list[Cell]]:
    """The gradebook, with a row for every entry, and why it was left out or lost turns."""
    info, run = replace(results.info, standings=results.standings), results.header.run
    blank: dict[str, Any] = dict.fromkeys(("connected", "ready", "prompted", "disqualified"), False)
    entrants = [
        Attendee(name=row.name, roster="unlisted", joined=True, playing=0, **blank) for row in info.standings
    ]
    headings, *played = gradebook(info, Attendance([], entrants))
    causes = {row.name: _causes_of_loss(results.turns_of(row.name)) for row in info.standings}
    causes |= results.let_down
    rows: list[list[Cell]] = [
        [name, "unfinished" if results.stopped else status, *figures, causes.get(str(name))]
        for name, status, *figures in played
    ]
    for name, cause in run.left_out.items() if run else ():
        rows.append([name, "left out", *[None] * (len(headings) - 2), cause])
    return [[*headings, "cause"], *sorted(rows, key=lambda row: name_key(str(row[0])))]


def _causes_of_loss(turns: Iterable[TurnRecord]) -> str | None:
    """The commonest. They come from the matches, so a resumed run has its earlier ones too."""
    causes = Counter(_cause_of(turn) for turn in turns if turn.fault).most_common(_CAUSES_SHOWN)
    return "; ".join(f"{cause} ({count:,} turn{'s' * (count > 1)})" for cause, count in causes) or None


def _cause_of(turn: TurnRecord) -> str:
    """A lost turn's note is a sentence, or the name of the bot's exception."""
    if turn.fault == "illegal":
        return "its moves were illegal"
    note = (turn.note or "")[:_CAUSE_LENGTH]
    return f"it crashed: {note}" if note.isidentifier() else note or str(turn.fault)


def _lines_in(path: Path) -> Iterator[MatchLine]:
    with reading(path) as file:
        for _, text in read_export(file, str(path)).lines:
            yield decode_match(text)


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    except UNREADABLE as error:
        raise Refusal("bad_file", f"{path} is damaged ({error}); `parley verify` says where") from None
    except ValueError as error:
        raise Refusal("bad_file", str(error)) from None
