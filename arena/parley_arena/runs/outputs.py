"""The files that a command leaves. None replaces a file that is there, unless the user forces it."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from string import ascii_lowercase

import msgspec

from parley_arena.entrants.loader import Loader
from parley_arena.entrants.submissions.platforms import with_authors
from parley_arena.results.files import EXPORT, export_lines, grade_rows, is_saved_run
from parley_arena.results.record import Results
from parley_arena.results.report import report_of
from parley_arena.results.saved_run import encoded_run
from parley_arena.results.tables import Row, with_same_columns
from parley_arena.runs.field import Field
from parley_arena.runs.plan import Plan
from parley_arena.runs.progress import Progress, digest, facts_of
from parley_protocol.errors import Refusal
from parley_protocol.helpers.files import require_free, write_whole
from parley_protocol.helpers.spreadsheets import Cell, write_csv
from parley_protocol.names import clean_name
from parley_server.referee.scheduling.formats import COMPARISON

GRADES, MATCHES, REPORT, LOGS = "grades.csv", "matches.csv", "report.html", "logs"
_NOT_IN_A_FILENAME = re.compile(r'[<>:"/\\|?*%]|^\.')
_FILENAME_BYTES = 240

_IN_THE_FOLDER: dict[str, Callable[[Results, Loader], Iterable[bytes]]] = {
    EXPORT: lambda results, _: export_lines(results),
    GRADES: lambda results, loader: [_csv(with_authors(grade_rows(results), loader.authors))],
    MATCHES: lambda results, _: [_table(results.match_rows())],
    REPORT: lambda results, _: [report_of({results.info.game: results})],
}


@dataclass(frozen=True)
class Outputs:
    out: Path | None = None
    save: Path | None = None
    """A folder, unless there is one entrant and one game."""
    matches_csv: Path | None = None
    moves_csv: Path | None = None
    resume: Path | None = None
    force: bool = False

    @property
    def folders(self) -> list[Path]:
        return [path for path in (self.out, self.save, self.resume) if path]

    @contextmanager
    def begin(
        self, plan: Plan, fields: Mapping[str, Field], progress: Progress, warn: Callable[[str], None]
    ) -> Iterator[None]:
        """Refuse what can't be written. A run that calls a model for a file keeps its progress unasked."""
        if self.save and _is_one_run(fields):
            require_free(self.save, may_replace=True)
        if self.resume or (plan.models.usage and (self.save or self.out)):
            facts, beside = facts_of(plan, fields), self._beside_progress(fields)
            name = f"{beside.name}.{digest(msgspec.json.encode(facts, order='sorted'))[:8]}.progress"
            progress.read(self.resume or beside.with_name(name), facts, fields)
        saved_runs = [path for game in fields for path in self._saved_runs(game, fields).values()]
        paths = [*self._files_of_out(fields), *saved_runs, *filter(None, (self.matches_csv, self.moves_csv))]
        whole_paths = [str(path.resolve()) for path in paths]
        for path, whole in zip(paths, whole_paths, strict=True):
            require_free(
                path,
                self.force or whole in progress.kept.outputs or (path in saved_runs and is_saved_run(path)),
            )
        if twice := [path for path, times in Counter(whole_paths).items() if times > 1]:
            raise Refusal("bad_setting", f"two of the outputs would both be {twice[0]}")
        if progress.is_resumed:
            warn(f"Carrying on from {progress.folder}.")
        with progress.keeping(whole_paths):
            yield
        if progress.folder and not self.resume and progress.is_spent:
            shutil.rmtree(progress.folder)

    def write(
        self,
        results: Mapping[str, Results],
        fields: Mapping[str, Field],
        progress: Progress,
        warn: Callable[[str], None],
    ) -> None:
        """A run that never got going replaces nothing."""
        played = {game: each for game, each in results.items() if each.info.played}
        for game, each in played.items():
            if self.out:
                folder = _place_of(game, self.out, fields)
                for name, content in _IN_THE_FOLDER.items():
                    write_whole(folder / name, content(each, fields[game].loader))
                _write_logs(folder / LOGS, fields[game].loader, progress.is_resumed)
            for name, path in self._saved_runs(game, fields).items():
                if name in each.info.entrants:
                    write_whole(path, [encoded_run(each, name)])
        if self.out and played and len(fields) > 1:
            write_whole(self.out / REPORT, [report_of(played)])
        for table, rows_of in ((self.matches_csv, Results.match_rows), (self.moves_csv, Results.move_rows)):
            if table and played:
                rows = [
                    ({"game": game} if len(fields) > 1 else {}) | row
                    for game in played
                    for row in rows_of(played[game])
                ]
                write_whole(table, [_table(with_same_columns(rows))])
        is_stopped = any(each.stopped for each in results.values())
        progress.is_spent = not is_stopped
        for path in filter(None, (self.out, self.save) if played else ()):
            warn(f"{'What was played is' if is_stopped else 'The results are'} in {path}.")
        if progress.folder and is_stopped:
            warn(f"The same command carries on from {progress.folder}.")

    def _files_of_out(self, fields: Mapping[str, Field]) -> Iterator[Path]:
        if self.out and len(fields) > 1:
            yield self.out / REPORT
        for game, field in fields.items():
            if self.out:
                folder = _place_of(game, self.out, fields)
                yield from (folder / name for name in _IN_THE_FOLDER)
                yield from (_log_of(name, folder / LOGS) for name in field.loader.logs)

    def _saved_runs(self, game: str, fields: Mapping[str, Field]) -> dict[str, Path]:
        """By entrant."""
        if not self.save:
            return {}
        field = fields[game]
        names = (
            field.settings.challengers
            if field.settings.format == COMPARISON
            else [each.name for each in field.entrants]
        )
        if _is_one_run(fields):
            return {clean_name(names[0]): self.save}
        stems = chain(ascii_lowercase, map(str, count(len(ascii_lowercase) + 1)))
        folder = _place_of(game, self.save, fields)
        return {clean_name(name): folder / f"{stem}.json" for name, stem in zip(names, stems, strict=False)}

    def _beside_progress(self, fields: Mapping[str, Field]) -> Path:
        return self.save if self.save and _is_one_run(fields) else (self.save or self.out or Path()) / "run"


def filename_for(name: str) -> str:
    """It is neither hidden nor a path."""
    escaped = _NOT_IN_A_FILENAME.sub(lambda found: f"%{ord(found[0]):02X}", name)
    return escaped.encode()[:_FILENAME_BYTES].decode(errors="ignore")


def _is_one_run(fields: Mapping[str, Field]) -> bool:
    first, *others = (field.settings for field in fields.values())
    return not others and first.format == COMPARISON and len(first.challengers) == 1


def _place_of(game: str, folder: Path, fields: Mapping[str, Field]) -> Path:
    return folder / filename_for(game.replace(":", "-")) if len(fields) > 1 else folder


def _log_of(name: str, folder: Path) -> Path:
    return folder / f"{filename_for(name)}.log"


def _write_logs(folder: Path, loader: Loader, append: bool) -> None:
    folder.mkdir(exist_ok=True)
    for name, log in loader.logs.items():
        if cause := loader.left_out.get(name):
            log.note(f"left out: {cause}")
        path = _log_of(name, folder)
        write_whole(path, [path.read_bytes() if append and path.exists() else b"", log.text.encode()])


def _table(rows: Sequence[Row]) -> bytes:
    return _csv([list(rows[0]), *(list(row.values()) for row in rows)] if rows else [])


def _csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    return write_csv(rows).encode(errors="replace")
