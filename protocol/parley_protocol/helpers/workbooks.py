"""The cells of .xlsx, .xls and .ods files, as text.

A sheet is loaded as a full rectangle, so a tiny file with one far cell can ask for any amount of memory, and
the library aborts its process when it gets none. A child process therefore does the reading, under caps.
"""

import io
import subprocess
import sys

import msgspec

Sheets = dict[str, list[list[str]]]

MEMORY_MB = 256
SECONDS = 20
CELLS = 2_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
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
    sheets: Sheets | str = msgspec.json.decode(child.stdout)
    if isinstance(sheets, str):
        raise ValueError(f"{source} {sheets}")
    return sheets


def _read_under_caps(data: bytes) -> Sheets | str:
    """The sheets, or what is wrong with the file."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB << 20, MEMORY_MB << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sheets, cells = Sheets(), 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name)
            last_row, last_column = sheet.end or (0, 0)
            if (cells := cells + (last_row + 1) * (last_column + 1)) > CELLS:
                return _TOO_LARGE
            sheets[name] = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    except MemoryError:
        return _TOO_LARGE
    # A panic in the library is no `Exception`.
    except BaseException as error:
        return f"can't be read as a workbook ({error}); save it as .xlsx or CSV"
    return sheets


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        # Excel shows 15 digits, which hides the error in 0.1 + 0.2.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell)


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.json.encode(_read_under_caps(sys.stdin.buffer.read())))
