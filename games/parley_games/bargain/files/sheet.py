"""Reads each role's points from one sheet, and accounts for the sheet's other cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, product, takewhile
from math import isclose
from operator import itemgetter
from typing import NamedTuple

from parley_games.bargain.files.sheet_layout import Block, find_blocks, find_header, is_sum, plain, role_in
from parley_games.bargain.scenarios import MOST_ISSUES, MOST_OPTIONS
from parley_protocol.helpers.numerals import Figure, Numerals, readings
from parley_protocol.helpers.spreadsheets import unguarded
from parley_protocol.helpers.tables import Row
from parley_protocol.helpers.text import naming

Value = int | float | str
"""A number, or a cell's text where it is a brief or can't be read."""

_FALLBACK = (
    r"no[ -]?(deal|agreement)|batna|impasse|walk[ -]?away|fall-?back|outside option|best alternative"
    r"|bottom line|minimum acceptable"
    r"|(reservation|reserve|resistance) (price|value|point)"
)
_SETTINGS = {
    "reserve": re.compile(
        rf"(your |my )?(points (for|if|with) )?({_FALLBACK}|reserve|reservation)"
        r"( (value|price|points?|score|payoff))?"
    ),
    "discount": re.compile(r"discount( factor)?"),
    "briefs": re.compile(r"briefs?"),
}
_LIKE_A_SETTING = re.compile(
    rf"\b({_FALLBACK})s?\b|^(your )?(alternative( offer| value)?|rounds|round limit|threshold)$"
)
_TOTAL = re.compile(
    r"((your|grand|joint|sub|best|highest|lowest)[ -]?)?(totals?|sum|(max|min)(imum)?|possible)"
    r"( (total|possible|available|points|score|payoff|value))*"
)
# These may as well be options, as in "Cover: none, partial, total".
_TOTAL_OR_OPTION = re.compile(r"total|(max|min)(imum)?")
_NAMED_BRIEF = re.compile(
    r"(?:brief(?:ing)? (?:for|of) (?:the )?(?P<after>.{1,200}?)"
    r"|(?P<before>.{0,200}?)(?:['’]s)? ?brief(?:ing)?)\s*(?::|$)",
    re.IGNORECASE,
)
# A figure for a setting, in a title, a note or a brief, from where it would not reach the scores.
_STRAY = {
    "reserve": re.compile(
        rf"\b({_FALLBACK}|reserve|reservation)s?\b\D{{0,30}}\d"
        r"|\b(if|without|otherwise)\b[^.]{0,80}\d (points?|pts)\b"
    ),
    "discount": re.compile(r"\bdiscount( factor)?\W*\d"),
}
_ROUNDS = re.compile(r"(rounds|round limit)\W*\d+|\d+( rounds)?")
SETTING_ROWS: dict[str, tuple[str, Value]] = {
    "reserve": ("No deal", 0),
    "discount": ("Discount", 1),
    "briefs": ("Brief", ""),
}
"""By the field of the scenario, its row's label and its default."""


class Option(NamedTuple):
    issue: str
    name: str
    points: Value
    place: str
    line: int


@dataclass
class Role:
    name: str
    options: dict[tuple[str, str], Option] = field(default_factory=dict)
    """By the issue and the option, without regard to case and spacing."""
    settings: dict[str, Value] = field(default_factory=dict)
    """By the field of the scenario."""


class Sheet:
    """It reads on after a problem, so that a teacher gets a draft to mend."""

    def __init__(self, rows: Sequence[Row], source: str, name: str) -> None:
        """`name` is the role's, if the sheet has one table that names none."""
        self.source = source
        self.roles: list[Role] = []
        self.problems: list[str] = []
        self._rows = rows
        self._briefs: list[tuple[Row, str]] = []
        self._used: set[tuple[int, int]] = set()
        if len(rows) > 2 * MOST_OPTIONS:
            raise ValueError(f"{source} has over {2 * MOST_OPTIONS:,} rows")
        if header := find_header(rows):
            with naming(source):
                self._read(header, name)

    def unused(self) -> list[str]:
        return [f"{self._place(row)}: {text[:200]}" for row, text in self._leftovers()]

    def stray_settings(self, given: set[str]) -> list[str]:
        """A problem for each unused row or brief that seems to hold a setting other than those `given`."""
        problems = []
        for row, text in self._leftovers() + self._briefs:
            if self.roles and _ROUNDS.fullmatch(plain(" ".join(row.cells))):
                problems.append(
                    f"{self._place(row)}: a point sheet has no round limit; set rounds under [rules]"
                )
            problems += [
                f"{self._place(row)}: this seems to give the {name}; that takes a row "
                f"{SETTING_ROWS[name][0]!r} below the headings, with a figure in each column of points"
                for name, pattern in _STRAY.items()
                if name not in given and pattern.search(" ".join(text.casefold().split()))
            ]
        return problems

    def _leftovers(self) -> list[tuple[Row, str]]:
        return [
            (row, " | ".join(cells))
            for row in self._rows
            if (cells := [c for at, c in enumerate(row.cells) if c and (row.line, at) not in self._used])
            and not {plain(role.name) for role in self.roles} >= set(map(plain, cells))
        ]

    def _place(self, row: Row) -> str:
        return f"{self.source}, line {row.line}"

    def _refuse(self, row: Row, cause: str) -> None:
        self.problems.append(f"{self._place(row)}: {cause}")

    def _take(self, row: Row, *columns: int) -> None:
        self._used.update((row.line, column) for column in columns)

    def _read(self, header: Row, name: str) -> None:
        self._header = header
        blocks = find_blocks(header, [row for row in self._rows if row.line > header.line])
        self._role_at = {
            column: Role(self._role_name(block, column, name if len(blocks) == 1 else ""))
            for block in blocks
            for column in block.points
        }
        self.roles = list(self._role_at.values())
        if len({bool(role.name) for role in self.roles}) > 1:
            raise header.problem("head each column of points with its role's name")
        body = [row for row in self._rows if not self._read_brief(row, blocks) and row.line >= header.line]
        self._numerals = Numerals((row.cell(at) for row in body for at in self._role_at), header.separator)
        for block in blocks:
            self._read_block(block, body)
        known = {at for block in blocks for at in block.columns}
        known |= {at for at, heading in enumerate(header.cells) if is_sum(heading)}
        advice = "give that a heading, or put quotation marks round a name with a comma"
        for row in body[1:]:
            for column, cell in enumerate(row.cells):
                if cell and column not in known and readings(cell):
                    self._refuse(row, f"{cell[:40]} is in no role's column; {advice}")

    def _role_name(self, block: Block, column: int, sheet_name: str) -> str:
        if name := role_in(self._header.cell(column)):
            return name
        is_alone = len(block.points) == 1
        if is_alone and sheet_name and not re.fullmatch(r"(?i)sheet ?\d*", sheet_name):
            return role_in(sheet_name) or sheet_name
        first = block.columns[0] if is_alone else column
        for row in reversed([row for row in self._rows if row.line < self._header.line]):
            for above in range(first, column + 1):
                if name := role_in(row.cell(above)):
                    self._take(row, above)
                    return name
        return sheet_name if is_alone else ""

    def _read_brief(self, row: Row, blocks: list[Block]) -> bool:
        """Reads a row such as `Buyer brief: …`, whose text a comma may have cut into several cells."""
        starts = [at for at, cell in enumerate(row.cells) if cell][:1]
        starts += [at for block in blocks[1:] for at in (block.issue, block.option) if at and at > starts[0]]
        briefs = []
        for at in starts:
            if found := _NAMED_BRIEF.match(row.cell(at)):
                name = plain(found["after"] or found["before"] or "")
                is_own = len(self.roles) == 1 and name in ("", "your")
                briefs += [
                    (at, found.end(), role) for role in self.roles if is_own or plain(role.name) == name
                ]
        for (start, skip, role), end in zip(briefs, [*(at for at, *_ in briefs[1:]), None], strict=False):
            cells = list(enumerate([row.cell(start)[skip:], *row.cells[start + 1 : end]], start))
            parts = dict(takewhile(itemgetter(1), dropwhile(lambda cell: not cell[1], cells)))
            text = f"{row.separator or ','} ".join(parts.values()).strip()
            self._set(row, role, "briefs", re.sub(r"(?<=\d,) (?=\d{3}\b)", "", text))
            self._take(row, start, *parts)
        return bool(briefs)

    def _read_block(self, block: Block, body: Sequence[Row]) -> None:
        columns, issue_at = block.columns, block.columns[0]
        heading: Row | None = None
        above: defaultdict[str, list[list[float]]] = defaultdict(list)
        for row in body:
            named = "" if block.issue is None else row.cell(block.issue)
            label, cells = row.cell(block.option), [row.cell(at) for at in block.points]
            if any(cells) and all(map(self._is_heading, cells, block.points)):
                self._take(row, *columns)
                heading = row if block.issue is None and label and not _is_column_name(label) else heading
            elif not any(cells) and not (label and block.issue is not None):
                heading = row if row.cell(issue_at) else heading
                if _setting(row.cell(issue_at)) == "briefs":
                    self._take(row, issue_at)
            elif not label or (block.issue is None and self._is_setting(label, cells)):
                self._read_setting(row, block, named or label)
                heading = None
            elif not named and not heading and _TOTAL.fullmatch(_label(label)):
                continue
            else:
                heading = row if named else heading
                issue = _name(heading.cell(issue_at)) if heading else ""
                figures = [self._number(row, at, f"the points for {label!r}") for at in block.points]
                numbers = [0 if isinstance(each, str) else each for each in figures]
                if _TOTAL.fullmatch(_label(label)) and _adds_up(numbers, above, plain(issue)):
                    heading = None
                    continue
                self._take(row, *columns)
                self._take(heading or row, issue_at)
                self._read_option(row, block, issue, figures)
                above[plain(issue)].append(numbers)
                if len(above) > MOST_ISSUES:
                    raise row.problem(f"a scenario has 1 to {MOST_ISSUES} issues")

    def _is_heading(self, cell: str, column: int) -> bool:
        return plain(cell) == plain(self._header.cell(column)) or bool(cell and not role_in(cell))

    def _is_setting(self, label: str, cells: list[str]) -> bool:
        """An option may be called Discount, but it would hardly be worth a fraction to every role."""
        name = _setting(label)
        if name == "discount":
            return all("%" in cell or any(0 < n <= 1 for n in readings(cell).values()) for cell in cells)
        return name == "reserve" or (name == "briefs" and not any(map(readings, cells)))

    def _read_option(self, row: Row, block: Block, issue: str, figures: list[Value]) -> None:
        cell = row.cell(block.option)
        name, label = _name(cell), _label(cell)
        key = plain(issue), plain(name)
        if self._is_setting(name, [row.cell(at) for at in block.points]) or _LIKE_A_SETTING.search(key[1]):
            self._refuse(
                row,
                f"{name!r} looks like no option; if it is one, rename it, "
                "and if not, write No deal or Discount as the issue, with no option",
            )
        elif _TOTAL.fullmatch(label) and not _TOTAL_OR_OPTION.fullmatch(label):
            self._refuse(
                row, f"{name!r} looks like a total, but doesn't add up; delete the row, or rename it"
            )
        elif not issue:
            self._refuse(row, f"the option {name!r} has no issue")
        elif _setting(issue) == "reserve":
            self._refuse(row, f"leave the option empty on the row {issue!r}")
        elif block.issue is None and readings(issue.rstrip("%")):
            self._refuse(row, f"{issue!r}, above this row, has no points, and so would be taken for an issue")
        elif isinstance(cell, Figure) and not cell.is_as_shown and 0 < abs(cell.number) < 1:
            self._refuse(row, f"{name} may be shown as a percentage; save the workbook as .xlsx or CSV")
        if key in self._role_at[block.points[0]].options:
            self._refuse(row, f"the issue {issue!r} has the option {name!r} twice")
            key = key[0], self._place(row)
        for column, points in zip(block.points, figures, strict=True):
            self._role_at[column].options[key] = Option(issue, name, points, self._place(row), row.line)

    def _read_setting(self, row: Row, block: Block, label: str) -> None:
        if _TOTAL.fullmatch(_label(label)):
            return
        if not (name := _setting(label)):
            self._refuse(row, "there are points but no option; such a row is No deal, Discount or Brief")
            return
        self._take(row, *block.columns)
        for column in block.points:
            cell = row.cell(column)
            value: Value = unguarded(cell)
            if name == "discount" and "%" in cell:
                self._refuse(row, "write a discount as the share that is left at the deadline: 0.9 loses 10%")
            elif name != "briefs":
                value = self._number(row, column, repr(label))
            self._set(row, self._role_at[column], name, value)

    def _set(self, row: Row, role: Role, name: str, value: Value) -> None:
        if name in role.settings:
            self._refuse(row, f"this gives the {name.rstrip('s')} of {role.name} for the second time")
        role.settings[name] = value
        if name == "briefs":
            self._briefs.append((row, str(value)))

    def _number(self, row: Row, column: int, what: str) -> Value:
        try:
            return self._numerals.read(row.cell(column))
        except ValueError as error:
            self._refuse(row, f"the cell of {self._role_at[column].name} with {what} {error}")
            return str(row.cell(column))


def _adds_up(figures: list[float], above: dict[str, list[list[float]]], issue: str) -> bool:
    """Whether these are the sum, the best or the worst of this issue, or of all the issues so far."""
    if len(above.get(issue, ())) < 2:
        return False
    for pick, issues in product((sum, max, min), ([above[issue]], above.values())):
        totals = [sum(pick(row[role] for row in rows) for rows in issues) for role in range(len(figures))]
        if all(isclose(a, b, abs_tol=1e-9) for a, b in zip(figures, totals, strict=True)):
            return True
    return False


def _is_column_name(label: str) -> bool:
    return plain(label).removesuffix("s") in ("issue", "option")


def _name(cell: str) -> str:
    return " ".join(unguarded(cell).split())


def _label(cell: str) -> str:
    return plain(cell.partition("(")[0])


def _setting(label: str) -> str | None:
    return next((name for name, pattern in _SETTINGS.items() if pattern.fullmatch(_label(label))), None)
