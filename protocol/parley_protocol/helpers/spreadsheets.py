"""CSV that opens correctly in Excel, and in which no cell runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | int | float | None

# Also after a separator: a spreadsheet set up for another one would start a new cell there.
_CELL_START, _FORMULA = "(^|[,;\t\r\n])", "[=+\\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA_START = re.compile(rf'{_CELL_START}(?=[\s"]*{_FORMULA})')
_GUARD = re.compile(rf"""{_CELL_START}'(?=[\s"']{{0,99}}{_FORMULA})""")
# A terminal that shows the file would obey them.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def write_csv(rows: Iterable[Sequence[Cell]], separator: str = ",") -> str:
    """Semicolons go with decimal commas, as in the locales that use them. Any other gives commas."""
    delimiter, point = (";", ",") if separator == ";" else (",", ".")
    text = io.StringIO()
    # Without the byte order mark, Excel reads UTF-8 as its local code page.
    text.write("\ufeff")
    csv.writer(text, delimiter=delimiter).writerows([_spell(cell, point) for cell in row] for row in rows)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """Without the apostrophes that `write_csv` puts before what could start a formula."""
    return _GUARD.sub(r"\1", cell)


def set_apart(theirs: Iterable[str], ours: Iterable[str]) -> list[str]:
    """A roster's headings, marked where a lookup or a mail merge would take one for ours."""
    taken = {heading.casefold() for heading in ours}
    return [f"{heading} (roster)" if heading.casefold() in taken else heading for heading in theirs]


def _spell(cell: Cell, point: str) -> str:
    if isinstance(cell, float):
        return f"{cell:z.6f}".replace(".", point)
    text = "" if cell is None else _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(cell))
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _FORMULA_START.sub(r"\1'", text)
