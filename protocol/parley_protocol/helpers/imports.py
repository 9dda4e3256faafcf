"""Importing a Python file that is in no package, and finding the modules beside it that it uses."""

import ast
import importlib.util
import os
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from parley_protocol.errors import Refusal

_SHARED = {f"parley_{part}" for part in ("protocol", "games", "sdk", "bots", "server", "arena", "cli")}

_imported_in_functions: dict[str, Path] = {}
"""Modules that some file may import at any moment, so that no other can be given their name."""


class OwnImports:
    """What one bot imports inside this context is its own, as if it had the process to itself.

    So are its search path, its working folder and `__main__`. Only installed packages are shared.
    """

    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._in_functions: dict[str, Path] = {}
        self._path, self._main = list(sys.path), ModuleType("__main__")
        self._folder = self._usual_folder = os.getcwd()  # noqa: PTH109 (this runs for every move)

    def __enter__(self) -> None:
        global _imported_in_functions
        self._others = _imported_in_functions, sys.path, len(sys.modules), next(reversed(sys.modules))
        _imported_in_functions, sys.path = self._in_functions, self._path
        sys.modules.update(self._modules)
        self._swap_main()
        if self._folder != self._usual_folder:
            os.chdir(self._folder)

    def __exit__(self, *_: object) -> None:
        global _imported_in_functions
        self._path, self._folder = sys.path, os.getcwd()  # noqa: PTH109
        _imported_in_functions, sys.path, count, last = self._others
        self._swap_main()
        if len(sys.modules) != count + len(self._modules):
            added = takewhile(last.__ne__, reversed(list(sys.modules)))
            self._modules = {name: sys.modules[name] for name in added if _is_own(name)}
        for name in self._modules:
            sys.modules.pop(name, None)
        if self._folder != self._usual_folder:
            os.chdir(self._usual_folder)

    def _swap_main(self) -> None:
        self._main, sys.modules["__main__"] = sys.modules["__main__"], self._main


def _is_own(name: str) -> bool:
    """It belongs neither to Python, nor to Parley, nor to an installed package."""
    top = name.partition(".")[0]
    found = getattr(sys.modules.get(top), "__dict__", {})
    place = next(iter(found.get("__path__") or ()), None) or found.get("__file__")
    return isinstance(place, str) and top not in _SHARED and not _holds_packages(str(Path(place).parent))


@cache
def _holds_packages(folder: str) -> bool:
    place = Path(folder)
    is_usual = not {"site-packages", "dist-packages"}.isdisjoint(place.parts)
    return is_usual or place.is_relative_to(Path(os.__file__).parent) or any(place.glob("*.dist-info"))


def import_file(path: Path) -> ModuleType:
    """Run the file afresh, with its own folder's modules even where another folder's had their names.

    Its module is named after it, unless another module has that name.
    """
    if not path.is_file():
        raise Refusal("not_found", f"there is no file {path}")
    path = path.resolve()
    if str(path.parent) not in sys.path:
        # Last, so that a file called random.py can't shadow the standard library.
        sys.path.append(str(path.parent))
    _claim_names(path)
    name = path.stem if _is_found_at(path) else f"parley_file_{zlib.crc32(bytes(path)):x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    first = [str(Path(os.__file__).parent), str(path.parent)]
    sys.path[:0] = first
    try:
        spec.loader.exec_module(module)
    finally:
        for entry in first:
            sys.path.remove(entry)
    return module


def modules_used(file: Path, root: Path) -> dict[Path, bool]:
    """The files under `root` that it imports, directly or not, and whether a function does the importing."""
    found: dict[Path, bool] = {}
    pending = [file]
    for current in pending:
        for module, in_function in _imports_of(current, root):
            if module != file and module not in found:
                pending.append(module)
            found[module] = found.get(module, False) or in_function
    found.pop(file, None)
    return found


def _imports_of(file: Path, root: Path) -> Iterator[tuple[Path, bool]]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError, OSError, RecursionError):
        # Running it says what is wrong.
        return
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    in_functions = {inner for function in functions for inner in ast.walk(function)}
    for node in nodes:
        if isinstance(node, ast.Import):
            base, names = root, [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
            base = file.parents[node.level - 1] if node.level else root
            names = [f"{node.module or ''}.{each.name}".strip(".") for each in node.names]
        else:
            continue
        for parts in (name.split(".") for name in names):
            if base != root or parts[0] not in sys.stdlib_module_names:
                for stem in (base.joinpath(*parts[: length + 1]) for length in range(len(parts))):
                    candidates = (stem.with_suffix(".py"), stem / "__init__.py")
                    yield from ((each, node in in_functions) for each in candidates if each.is_file())


def _claim_names(file: Path) -> None:
    for module, in_function in modules_used(file, file.parent).items():
        if not module.is_relative_to(file.parent):
            continue
        name = module.relative_to(file.parent).parts[0].removesuffix(".py")
        owner = _imported_in_functions.get(name) or _folder_of(name)
        if owner not in (None, file.parent):
            if in_function or name in _imported_in_functions:
                raise Refusal(
                    "conflict",
                    f"{module} can't share a process with the {name} in {owner}, since a function imports "
                    "one of them; import it at the top of its file, or rename it",
                )
            for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[loaded]
        if in_function:
            _imported_in_functions[name] = file.parent


def _folder_of(name: str) -> Path | None:
    """Where an import of this name would now come from."""
    importlib.invalidate_caches()
    spec = importlib.util.find_spec(name) if name != "__main__" else None
    place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place).resolve().parent if place else None


def _is_found_at(path: Path) -> bool:
    importlib.invalidate_caches()
    is_importable = "." not in path.stem and path.stem != "__main__"
    found = importlib.util.find_spec(path.stem) if is_importable else None
    return found is not None and found.origin == str(path)
