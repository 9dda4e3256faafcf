"""A Jupyter notebook as a Python file: its code cells, without IPython's magics."""

import ast
import re
import warnings
from dataclasses import replace
from functools import cache
from typing import Literal

import msgspec

from parley_arena.entrants.submissions.files import File
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text

NOTEBOOK = ".ipynb"
_MOST_PARSED = 2 << 20
_CELL_MAGIC = re.compile(r"\s*%%(?P<line>.*)")
_RUNS_PYTHON = re.compile(r"(time|timeit|capture|prun)\b.*|writefile .*\.py\s*")
_LINE_MAGIC = re.compile(
    r"^(?P<indent>[ \t]*)(%time (?P<timed>.+)|(\w+ ?= ?)?(%[a-z]|![^=]|\?).*|[\w.]+\?\??|pip install .*)$",
    re.MULTILINE,
)


class _Cell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def as_script(notebook: File) -> File:
    """Reading it raises `Refusal` if the notebook is damaged."""
    return replace(notebook, path=notebook.path.with_suffix(".py"), read=cache(lambda: _code(notebook)))


def _code(notebook: File) -> bytes:
    try:
        cells = msgspec.json.decode(decode_text(notebook.read(), "it"), type=_Notebook).cells
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_file", f"{notebook.path} can't be read as a notebook: {error}") from None
    sources = ["".join(cell.source) for cell in cells if cell.cell_type == "code"]
    # A cell is parsed once for each of its magics.
    if sum(len(source) * len(_LINE_MAGIC.findall(source)) for source in sources) > _MOST_PARSED:
        raise Refusal("too_large", f"{notebook.path} has too many magics in long cells; hand in a .py file")
    return "".join(f"# Cell {n}\n{_python(source)}\n\n" for n, source in enumerate(sources, 1)).encode()


def _python(source: str) -> str:
    if magic := _CELL_MAGIC.match(source):
        source = source[magic.end() :] if _RUNS_PYTHON.fullmatch(magic["line"]) else ""
    # Only the line at which Python stops is taken for a magic: one in a string may begin with % too.
    lines = source.split("\n")
    for _ in _LINE_MAGIC.finditer(source):
        at = _first_bad_line("\n".join(lines))
        if not (at and at <= len(lines) and (found := _LINE_MAGIC.match(lines[at - 1]))):
            break
        lines[at - 1] = found["indent"] + (found["timed"] or "pass")
    return "\n".join(lines)


def _first_bad_line(source: str) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        return error.lineno
    except (ValueError, RecursionError, MemoryError):
        pass
    return None
