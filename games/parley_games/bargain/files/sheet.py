"""A point sheet: a row for each option, with a column of points for each role."""

import re
from collections.abc import Sequence
from math import isclose
from typing import Any

from parley_games.bargain.state import SEATS
from parley_protocol.bargain import BargainScenario, Points
from parley_protocol.helpers.numerals import Numerals, readings
from parley_protocol.helpers.tables import Row, read_table

_SHAPE = "its columns are Issue, Option, and the points of each of two roles"
# A row with one of these labels and no option sets that field of the scenario.
_LABELS = {
    "reserve": re.compile(
        r"no[ -]?(deal|agreement)|reserve|reservation( value)?|batna|impasse|walk[ -]?away"
    ),
    "discount": re.compile(r"discount( factor)?"),
    "briefs": re.compile(r"briefs?"),
}
_SUM = re.compile(r"(grand |sub[ -]?|joint )?totals?( points)?|sum")
_NOTES = re.compile(r"\b(note|comment|remark|description|explanation)s?\b")
_NO_ROLE = re.compile(
    r"#|no\.?|nr\.?|id|row|line|number|order|rank|(issue )?(weight|priority|importance)s?( \W+)?"
)
_TOTAL = re.compile(rf"{_SUM.pattern}|(max|min)(imum)?( points)?")
# A figure for a setting, in a row that would otherwise be passed over as a title or a note.
_STRAY = {
    "reserve": re.compile(rf"\b({_LABELS['reserve'].pattern})s?\b\D{{0,30}}\d"),
    "discount": re.compile(rf"\b({_LABELS['discount'].pattern})\W*\d"),
}
_ROUNDS = re.compile(r"(rounds|round limit)\W*\d+|\d+( rounds)?")


def read_sheet(data: bytes, source: str) -> BargainScenario:
    rows = read_table(data, source)
    try:
        return _Sheet(rows).scenario()
    except ValueError as error:
        raise ValueError(f"{source}, {error}") from None


class _Sheet:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._header = header = _find_header(rows)
        self._rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        self._passed_over = [row for row in rows if row.line < header.line]
        self._first_rows: dict[str, Row] = {}
        headings = [_plain(cell).removesuffix("s") for cell in header.cells]
        is_named = {"issue", "option"} <= set(headings)
        used = [column for column, heading in enumerate(header.cells) if heading or self._is_filled(column)]
        self._issue, self._option = (
            (headings.index("issue"), headings.index("option")) if is_named else used[:2]
        )
        self._refuse_empty_columns()
        self._columns = dict(zip(SEATS, self._point_columns(), strict=True))
        figures = (_cell(row, column) for row in self._rows for column in self._columns.values())
        self._numerals = Numerals(figures, header.separator)
        self._points: dict[str, Points] = {seat: {} for seat in SEATS}
        self._settings: dict[str, Any] = {}

    def scenario(self) -> BargainScenario:
        issue, spellings = "", dict[str, str]()
        for row in self._rows:
            named, option = _cell(row, self._issue), _cell(row, self._option)
            if not named and self._is_setting(row, option):
                raise _problem(row, f"put {option!r} in the column of issues, and leave the option empty")
            if not named and self._is_total(row, issue, option):
                continue
            has_figures = any(_cell(row, column) for column in self._columns.values())
            if has_figures and not option:
                self._read_setting(row, named)
                issue = ""
                continue
            if named:
                issue = spellings.setdefault(_plain(named), named)
            if option:
                self._read_option(row, issue, option)
            else:
                self._passed_over.append(row)
        self._refuse_lone_options()
        self._refuse_stray_settings()
        return BargainScenario(
            {issue: tuple(options) for issue, options in self._points["A"].items()},
            self._points,
            roles={seat: _role(self._header.cells[column]) for seat, column in self._columns.items()},
            **self._settings,
        )

    def _is_filled(self, column: int) -> bool:
        return any(_cell(row, column) for row in self._rows)

    def _refuse_empty_columns(self) -> None:
        """If a role's were passed over, a column of weights or row numbers would be taken for its points."""
        if not self._rows:
            raise _problem(self._header, "there are no rows below the headings")
        for column, heading in enumerate(self._header.cells):
            is_optional = _NOTES.search(_plain(heading)) or _SUM.fullmatch(_plain(heading))
            if heading and not is_optional and not self._is_filled(column):
                raise _problem(self._header, f"the column {heading!r} is empty; fill it in, or delete it")

    def _point_columns(self) -> list[int]:
        """A's and then B's. Columns without a number, such as one of notes, are passed over."""
        header = self._header
        for row in self._rows:
            if len(row.cells) > len(header.cells):
                raise _problem(
                    row, "there are more cells than headings; add one, or put a name with a comma in quotes"
                )
        columns = [
            column
            for column in range(len(header.cells))
            if column not in (self._issue, self._option)
            and any(readings(_cell(row, column)) for row in self._rows)
            and not _SUM.fullmatch(_plain(header.cells[column]))
        ]
        for column in columns:
            if not header.cells[column]:
                raise _problem(header, f"column {column + 1} has numbers but no heading; name its role")
            if _NO_ROLE.fullmatch(_plain(header.cells[column])):
                raise _problem(
                    header, f"the column {header.cells[column]!r} is not a role's points; delete it"
                )
        if len(columns) != 2:
            found = ", ".join(repr(header.cells[column]) for column in columns) or "none"
            raise _problem(header, f"a point sheet has two columns of points, and this has {found}")
        labels = [_plain(header.cells[column]).split()[-1:] for column in columns]
        return columns[::-1] if labels == [["b"], ["a"]] else columns

    def _is_setting(self, row: Row, option: str) -> bool:
        """An option may be called Discount, but it would hardly be worth a fraction to both."""
        if _LABELS["discount"].fullmatch(_plain(option)):
            return all(0 < number <= 1 for number in self._numbers(row, repr(option)).values())
        return bool(_LABELS["reserve"].fullmatch(_plain(option)))

    def _is_total(self, row: Row, issue: str, option: str) -> bool:
        """Options are called Total and Maximum too, so it is the figures that tell."""
        if not _TOTAL.fullmatch(_plain(option)) or len(self._points["A"].get(issue, ())) < 2:
            return False
        numbers = self._numbers(row, f"the points for {option!r}")
        above = {seat: self._points[seat][issue].values() for seat in SEATS}
        for pick in (sum, max, min):
            of_issue = {seat: pick(above[seat]) for seat in SEATS}
            of_sheet = {
                seat: sum(pick(options.values()) for options in self._points[seat].values()) for seat in SEATS
            }
            for total in (of_issue, of_sheet):
                if all(isclose(numbers[seat], total[seat], abs_tol=1e-9) for seat in SEATS):
                    return True
        if _SUM.fullmatch(_plain(option)) and all(numbers[seat] >= max(above[seat]) for seat in SEATS):
            raise _problem(
                row,
                f"{option!r} looks like a total, but doesn't add up; "
                f"delete the row, or if it is an option, write {issue!r} before it",
            )
        return False

    def _refuse_lone_options(self) -> None:
        """Such an issue is a misspelling of another, or no issue, and would add its points to every deal."""
        for issue, options in self._points["A"].items():
            if len(options) == 1:
                raise _problem(
                    self._first_rows[issue],
                    f"the issue {issue!r} has only the option {next(iter(options))!r}; "
                    "check its spelling, add another option, or delete the row",
                )

    def _refuse_stray_settings(self) -> None:
        for row in self._passed_over:
            text = _plain(" ".join(row.cells))
            if _ROUNDS.fullmatch(text):
                raise _problem(row, "a point sheet has no round limit; set rounds under [rules]")
            for name, pattern in _STRAY.items():
                if name not in self._settings and (found := pattern.search(text)):
                    raise _problem(
                        row,
                        f"this seems to give the {name}; that takes a row {found[1]!r} below the headings, "
                        "with a figure in each column of points",
                    )

    def _read_option(self, row: Row, issue: str, option: str) -> None:
        if not issue:
            raise _problem(row, f"the option {option!r} has no issue")
        if _LABELS["reserve"].fullmatch(_plain(issue)):
            raise _problem(row, f"leave the option empty on the row {issue!r}")
        if option in self._points["A"].get(issue, ()):
            raise _problem(row, f"the issue {issue!r} has the option {option!r} twice")
        self._first_rows.setdefault(issue, row)
        for seat, points in self._numbers(row, f"the points for {option!r}").items():
            self._points[seat].setdefault(issue, {})[option] = points

    def _read_setting(self, row: Row, label: str) -> None:
        words = _plain(label.partition("(")[0])
        if _TOTAL.fullmatch(words):
            return
        name = next((name for name, pattern in _LABELS.items() if pattern.fullmatch(words)), None)
        if name is None:
            raise _problem(row, "there are points but no option; such a row is No deal, Discount or Brief")
        if name in self._settings:
            raise _problem(row, f"{label!r} is given for the second time")
        texts = {seat: _cell(row, column) for seat, column in self._columns.items()}
        if name == "discount" and any("%" in text for text in texts.values()):
            raise _problem(row, "write a discount as the share that is left at the deadline: 0.9 loses 10%")
        self._settings[name] = texts if name == "briefs" else self._numbers(row, repr(label))

    def _numbers(self, row: Row, what: str) -> dict[str, int | float]:
        numbers = {}
        for seat, column in self._columns.items():
            try:
                numbers[seat] = self._numerals.read(_cell(row, column))
            except ValueError as error:
                raise _problem(row, f"the cell of {self._header.cells[column]} with {what} {error}") from None
        return numbers


def _find_header(rows: Sequence[Row]) -> Row:
    """The row that names the issue and option columns, or else the first with four cells."""
    wide = [row for row in rows if sum(map(bool, row.cells)) >= 4]
    for row in (*wide, *rows):
        if {"issue", "option"} <= {_plain(cell).removesuffix("s") for cell in row.cells}:
            return row
    if not wide:
        raise ValueError(f"line 1: this is not a point sheet; {_SHAPE}")
    if any(map(readings, wide[0].cells[2:])):
        raise _problem(wide[0], f"a point sheet starts with a row of headings; {_SHAPE}")
    return wide[0]


def _role(heading: str) -> str:
    return re.sub(r"(?i)(?<=\w\w)(['’]s)? \(?points\)?$", "", heading)


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _plain(label: str) -> str:
    return " ".join(label.casefold().split()).rstrip(":")


def _problem(row: Row, cause: str) -> ValueError:
    return ValueError(f"line {row.line}: {cause}")
