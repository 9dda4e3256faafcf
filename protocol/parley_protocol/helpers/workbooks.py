"""The cells of .xlsx, .xls and .ods files, as text."""

import io
import re
import zipfile
import zlib

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MOST_UNPACKED_BYTES = 32 << 20
_MOST_CELLS = 2_000_000
_CELL_WITH_VALUE = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, source: str) -> dict[str, list[list[str]]]:
    """Each visible sheet's rows from the first, by its name. A formula gives its saved result."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(_ZIP):
            _check_size(data, source)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return {
                sheet.name: [
                    list(map(_as_text, row))
                    for row in book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                ]
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise ValueError(f"{source} can't be read as a workbook ({error}); save it as .xlsx or CSV") from None


def _check_size(data: bytes, source: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner could take all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > _MOST_UNPACKED_BYTES:
            raise ValueError(f"{source} unpacks to over {_MOST_UNPACKED_BYTES >> 20} MiB; save it as CSV")
        for part in parts:
            last_column, last_row = b"A", 1
            for cell in _CELL_WITH_VALUE.finditer(archive.read(part)):
                last_column = max(last_column, cell[1], key=_column_number)
                last_row = max(last_row, int(cell[2]))
            if _column_number(last_column) * last_row > _MOST_CELLS:
                raise ValueError(
                    f"{source} has cells as far as column {last_column.decode()} and row {last_row}; "
                    "clear those outside the table"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        # Excel shows 15 digits, which hides the error in 0.1 + 0.2.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell)
