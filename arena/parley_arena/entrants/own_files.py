"""Which files belong to a bot or a game of the user's own."""

import ast
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from parley_arena.entrants.sandbox.program import JAVASCRIPT
from parley_arena.entrants.specs import Spec
from parley_protocol.helpers.imports import modules_used

_JAVASCRIPT_IMPORT = re.compile(r"""(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"']+)""")


def code_of(spec: Spec) -> list[Path]:
    """Its file, and then the modules that it imports from its folder. Empty if it is installed."""
    if not (file := spec.file):
        return []
    if not spec.names_a_file:
        return [file.absolute(), *modules_used(file.absolute(), Path.cwd())]
    # A file is run where it really is, so a link to it imports that folder's modules.
    files = [file := file.resolve()]
    if file.suffix == ".py":
        return [file, *modules_used(file, file.parent)]
    for current in files:
        for name in _JAVASCRIPT_IMPORT.findall(current.read_text("utf-8", "replace")):
            found = ((current.parent / f"{name}{suffix}").resolve() for suffix in ("", *JAVASCRIPT))
            files += [each for each in found if each.is_file() and each not in files]
    return files


def code_hash(spec: Spec) -> str | None:
    hashes = b"".join(hashlib.sha256(each.read_bytes()).digest() for each in code_of(spec))
    return hashlib.sha256(hashes).hexdigest() if hashes else None


def data_of(spec: Spec) -> set[Path]:
    """The files that a string in its code or its settings names, alone or by their folder."""
    code, paths = code_of(spec), set(_named(spec.arguments.values(), Path.cwd()))
    for module in code:
        paths.update(_named(_strings_in(module), module.parent))
    return paths - set(code)


def files_under(*folders: Path) -> Iterator[Path]:
    """The nearest first. Hidden ones may hold keys, and are left out."""
    pending = list(folders)
    for folder in pending:
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".") or path.name == "__pycache__":
                    continue
                if path.is_file():
                    yield path
                elif path.is_dir() and not any(map(path.samefile, path.parents)):
                    pending.append(path)


def _strings_in(module: Path) -> Iterator[str]:
    # Loading it says what is wrong.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(module.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def _named(names: Iterable[str], beside: Path) -> Iterator[Path]:
    for name in set(names):
        for base in {beside, Path.cwd()}:
            with suppress(OSError, ValueError):
                place = Path(os.path.normpath(base / name))
                if base in place.parents and not any(
                    part[0] == "." for part in place.relative_to(base).parts
                ):
                    yield from [place] if place.is_file() else files_under(place)
