"""Making `random` and `numpy.random` repeatable, for entries that don't use `turn.rng`."""

import random
import sys
import zlib
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_NUMPY = "numpy.random"
_latest = b""


def seed_globals(seed: bytes) -> None:
    """Now, and NumPy's whenever it is imported: importing it for every entry would double their memory."""
    sys.meta_path.insert(0, _NumpyFinder())
    reseed(seed)


def reseed(seed: bytes) -> None:
    """Called for each turn, since matches come in no fixed order."""
    global _latest
    _latest = seed
    random.seed(b"random " + seed)
    if hasattr(sys.modules.get(_NUMPY), "seed"):
        _seed_numpy(sys.modules[_NUMPY])


def _seed_numpy(module: ModuleType) -> None:
    module.seed(zlib.crc32(_latest))


class _SeedingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _seed_numpy(module)


class _NumpyFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _NUMPY else None
        if spec and spec.origin:
            spec.loader = _SeedingLoader(name, spec.origin)
        return spec
