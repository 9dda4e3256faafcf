"""A teacher's case: two roles' tables joined by name, and written out as one table."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isclose
from pathlib import PurePath
from typing import Any

from parley_games.bargain.files.sheet import SETTING_ROWS, Role, Sheet, Value
from parley_games.bargain.files.sheet_layout import plain
from parley_games.offers import SEATS
from parley_protocol.bargain import BargainScenario
from parley_protocol.helpers.numerals import spelled
from parley_protocol.helpers.tables import read_sheets, read_table
from parley_protocol.helpers.workbooks import is_workbook

_PROBLEMS_SHOWN = 5
_TOTAL_WORD = re.compile(r"total|\bsum\b", re.IGNORECASE)


class Case:
    """The sheets of a workbook, of one file, or of a file for each role."""

    def __init__(self, source: str, sheets: Sequence[Sheet]) -> None:
        self.source, self.sheets = source, sheets
        self.roles = [role for sheet in sheets for role in sheet.roles]
        if [plain(role.name).split()[-1:] for role in self.roles] == [["b"], ["a"]]:
            self.roles.reverse()
        self._settings = {name for role in self.roles for name in role.settings}

    def draft(self) -> BargainScenario:
        """Shaped as a scenario, but with text or nothing where a number couldn't be read."""
        roles = dict(zip(SEATS, [*self.roles, Role("")], strict=False))
        issues: dict[str, list[str]] = {}
        points: dict[str, Any] = {seat: {} for seat in SEATS}
        spellings: dict[str, str] = {}
        for key, option in (roles["A"].options | roles["B"].options | roles["A"].options).items():
            issue = spellings.setdefault(key[0], option.issue)
            issues.setdefault(issue, []).append(option.name)
            for seat, role in roles.items():
                given = role.options[key].points if key in role.options else ""
                points[seat].setdefault(issue, {})[option.name] = given
        settings: dict[str, Any] = {
            name: {seat: role.settings.get(name, "") for seat, role in roles.items()}
            for name in self._settings
        }
        is_named = len({plain(role.name) for role in roles.values()}) == 2
        names = {seat: role.name if is_named else seat for seat, role in roles.items()}
        return BargainScenario({i: tuple(row) for i, row in issues.items()}, points, roles=names, **settings)

    def scenario(self) -> BargainScenario:
        """Raises `ValueError`, with a line for each of the first few problems."""
        problems = [problem for sheet in self.sheets for problem in sheet.problems]
        problems += [each for sheet in self.sheets for each in sheet.stray_settings(self._settings)]
        if len(self.roles) != 2:
            problems[_PROBLEMS_SHOWN - 1 :] = [
                f"{self.source} has the points of {', '.join(repr(role.name) for role in self.roles)}, "
                "and a case has two roles: give each a column, a sheet or a file"
            ]
        problems = problems or list(self._unmatched()) or list(self._doubtful_options())
        if problems:
            raise ValueError("\n".join(list(dict.fromkeys(problems))[:_PROBLEMS_SHOWN]))
        return self.draft()

    def _unmatched(self) -> Iterator[str]:
        for role, other in (self.roles, self.roles[::-1]):
            for key, option in role.options.items():
                if key not in other.options:
                    yield f"{option.place}: {other.name} lacks the option {option.name!r} of {option.issue!r}"
            for name in sorted(role.settings.keys() - other.settings.keys() - {"briefs"}):
                yield f"{self.source}: only {role.name} has a row {SETTING_ROWS[name][0]!r}"

    def _doubtful_options(self) -> Iterator[str]:
        first, second = (role.options for role in self.roles)
        issues: dict[str, dict[tuple[str, str], tuple[float, float]]] = {}
        for key, option in first.items():
            issues.setdefault(key[0], {})[key] = float(option.points), float(second[key].points)
        last, sheet_best = next(reversed(first), None), [0.0, 0.0]
        for options in issues.values():
            others = [figures for key, figures in options.items() if key != last]
            if len(options) == 1:
                # It is a misspelling of another issue, or no issue, and would add its points to every deal.
                lone = first[min(options)]
                yield (
                    f"{lone.place}: the issue {lone.issue!r} has only the option {lone.name!r}; "
                    "check its spelling, add another option, or delete the row"
                )
                return
            best = tuple(map(max, zip(*options.values(), strict=True)))
            for key in (key for key in options if options[key] == best and _TOTAL_WORD.search(key[1])):
                yield f"{first[key].place}: {first[key].name!r} looks like a total; delete it, or rename it"
            sheet_best = [sum_ + max(each) for sum_, *each in zip(sheet_best, *others, strict=True)]
        # These two hold whatever the row is called, and in whichever language.
        apart = [b for a, b in pairwise(first.values()) if a.issue == b.issue and b.line > a.line + 1]
        if last and apart == [first[last]] and "reserve" not in self._settings:
            yield (
                f"{first[last].place}: {first[last].name!r} stands apart from the options above it; "
                "if it is what no deal is worth, call it No deal, and if not, delete the empty row"
            )
        if last and len(issues) > 1 and all(map(isclose, issues[last[0]][last], sheet_best)):
            yield (
                f"{first[last].place}: {first[last].name!r} has the total of the best options above it; "
                "delete the row, or if it is an option, move it up"
            )


def read_case(data: bytes, source: str) -> Case:
    """Raises `ValueError` if it holds no table of points."""
    tables = read_sheets(data, source) if is_workbook(data) else {"": read_table(data, source)}
    sheets = [
        Sheet(rows, f"{source}, sheet {name}", name)
        if len(tables) > 1
        else Sheet(rows, source, PurePath(source).stem)
        for name, rows in tables.items()
    ]
    if not any(sheet.roles for sheet in sheets):
        raise ValueError(
            f"{source} is not a point sheet, which starts with a row of headings: "
            "Issue, Option, and the names of two roles"
        )
    return Case(source, sheets)


def table_of(scenario: BargainScenario) -> list[list[str]]:
    """The rows of a point sheet that gives this scenario, or this draft of one."""
    rows: list[list[Value]] = [["Issue", "Option", *(scenario.roles.get(seat, seat) for seat in SEATS)]]
    for issue, options in scenario.issues.items():
        rows += [[issue, each, *(scenario.points[seat][issue][each] for seat in SEATS)] for each in options]
    for name, (label, default) in SETTING_ROWS.items():
        rows.append([label, "", *(getattr(scenario, name).get(seat, default) for seat in SEATS)])
    return [[cell if isinstance(cell, str) else spelled(cell) for cell in row] for row in rows]
