"""The cells of .xlsx, .xls and .ods files, as text, and in .xlsx as they are shown.

A sheet is loaded as a full rectangle, so a tiny file with one far cell can ask for any amount of memory, and
the library aborts its process when it gets none. A child process therefore does the reading, under caps.
"""

import io
import subprocess
import sys
from contextlib import suppress
from decimal import Decimal
from math import isfinite

import msgspec

from parley_protocol.helpers.numerals import Figure

Sheets = dict[str, list[list[str]]]
# A number comes with the text that its cell shows, if that is known.
_Cell = str | tuple[str, str | None]
_Sheets = dict[str, list[list[_Cell]]]

MEMORY_MB = 256
SECONDS = 20
CELLS = 2_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# General would round a long id, and the default date puts its day and month in the viewer's own order.
_PLAIN_FORMATS = ("General", "mm-dd-yy")
_TOO_LARGE = "is too large to read; clear any cells that lie outside its table, or save it as CSV"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, source: str) -> Sheets:
    """Each visible sheet's rows from the first, by its name. A formula gives its saved result."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", __file__], input=data, capture_output=True, timeout=SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise ValueError(f"{source} {_TOO_LARGE}") from None
    sheets: _Sheets | str = msgspec.json.decode(child.stdout)
    if isinstance(sheets, str):
        raise ValueError(f"{source} {sheets}")
    return {name: [list(map(_as_cell, row)) for row in grid] for name, grid in sheets.items()}


def _as_cell(cell: _Cell) -> str:
    if isinstance(cell, str):
        return cell
    number, shown = cell
    figure = Figure((shown or "").strip() or number)
    figure.number, figure.is_as_shown = Decimal(number), shown is not None
    return figure


def _read_under_caps(data: bytes) -> _Sheets | str:
    """The sheets, or what is wrong with the file."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB << 20, MEMORY_MB << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sheets, cells = _Sheets(), 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name)
            last_row, last_column = sheet.end or (0, 0)
            if (cells := cells + (last_row + 1) * (last_column + 1)) > CELLS:
                return _TOO_LARGE
            sheets[name] = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        if data.startswith(_ZIP):
            # What openpyxl can't open, such as .ods, keeps its values, marked as not shown.
            with suppress(Exception):
                _apply_formats(data, sheets)
    except MemoryError:
        return _TOO_LARGE
    # A panic in the library is no `Exception`.
    except BaseException as error:
        return f"can't be read as a workbook ({error}); save it as .xlsx or CSV"
    return sheets


def _apply_formats(data: bytes, sheets: _Sheets) -> None:
    """Gives each number and date the text that its cell shows."""
    # openpyxl would import NumPy, whose buffers don't fit under the cap.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    from openpyxl import load_workbook
    from openpyxl.utils.datetime import to_excel
    from xlfmt import format_value

    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        grid = sheets.get(sheet.title, [])
        rows = sheet.iter_rows(max_row=len(grid), max_col=len(grid[0])) if grid else ()
        for row, cells in zip(grid, rows, strict=False):
            for column, (plain, cell) in enumerate(zip(row, cells, strict=False)):
                if cell.value is None or cell.data_type not in "nd":
                    continue
                # xlfmt takes a duration only as a number of days.
                value = to_excel(cell.value) if cell.is_date else cell.value  # type: ignore[no-untyped-call]
                is_plain = cell.number_format in _PLAIN_FORMATS
                shown = "" if is_plain else str(format_value(value, cell.number_format))
                row[column] = (shown or plain) if isinstance(plain, str) else (plain[0], shown)


def _as_text(cell: object) -> _Cell:
    if isinstance(cell, int | float) and not isinstance(cell, bool) and isfinite(cell):
        # Excel shows 15 digits, which hides the error in 0.1 + 0.2.
        return str(int(cell)) if cell % 1 == 0 else f"{cell:.15g}", None
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell)


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.json.encode(_read_under_caps(sys.stdin.buffer.read())))
