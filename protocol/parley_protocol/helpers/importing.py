"""Importing a Python file that is in no package."""

import importlib.util
import sys
import zlib
from pathlib import Path
from types import ModuleType

from parley_protocol.errors import Refusal


def import_file(path: Path) -> ModuleType:
    """Run the file afresh. Its module is named after it, unless another module has that name."""
    if not path.is_file():
        raise Refusal("not_found", f"there is no file {path}")
    path = path.resolve()
    if str(path.parent) not in sys.path:
        # Last, so that a file called random.py can't shadow the standard library.
        sys.path.append(str(path.parent))
    name = path.stem if _is_found_at(path) else f"parley_file_{zlib.crc32(bytes(path)):x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _is_found_at(path: Path) -> bool:
    importlib.invalidate_caches()
    is_importable = "." not in path.stem and path.stem != "__main__"
    found = importlib.util.find_spec(path.stem) if is_importable else None
    return found is not None and found.origin == str(path)
