"""Making a bot's luck repeatable, whether it comes from `turn.rng`, `random` or `numpy.random`."""

import hashlib
import random
import sys
import zlib
from collections.abc import Coroutine, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, coroutine
from typing import Any

_NUMPY = "numpy.random"
_latest = b""


SEED_VARIABLE = "PARLEY_BOT_SEED"
"""Tells a child process the seed for whatever its bot draws while it loads."""


def derived_seed(*parts: object) -> int:
    """It tells nothing of its parts, and JavaScript can hold it exactly."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:6])


def seed_of_repeat(seed: int | None, repeat: int) -> int | None:
    """Luck follows from the view, so on a fixed scenario every repeat would otherwise be the same match."""
    return derived_seed(seed, repeat) if repeat and seed is not None else seed


@contextmanager
def globals_restored() -> Iterator[None]:
    """The user's own program goes on with the luck that it would have had."""
    numpy = sys.modules.get(_NUMPY)
    ours, numpys = random.getstate(), numpy and numpy.get_state()
    try:
        yield
    finally:
        random.setstate(ours)
        if _FINDER in sys.meta_path:
            sys.meta_path.remove(_FINDER)
        if numpy:
            numpy.set_state(numpys)
        elif _NUMPY in sys.modules:
            sys.modules[_NUMPY].seed()


def reseed(seed: bytes) -> None:
    """Called for each turn, since matches come in no fixed order."""
    global _latest
    _latest = seed
    random.seed(b"random " + seed)
    if hasattr(sys.modules.get(_NUMPY), "seed"):
        _seed_numpy(sys.modules[_NUMPY])
    elif _FINDER not in sys.meta_path:
        # NumPy's is seeded as it is imported: importing it for every entry would double their memory.
        sys.meta_path.insert(0, _FINDER)


@coroutine
def with_own_luck(turn: Coroutine[Any, Any, None]) -> Generator[Any, Any, None]:
    """Await a turn. Others draw while it waits, so it takes up `random` and NumPy where it left them."""
    with suppress(StopIteration):
        awaited = turn.send(None)
        while True:
            numpy = sys.modules.get(_NUMPY)
            seed, ours, numpys = _latest, random.getstate(), numpy and numpy.get_state()
            try:
                resume = partial(turn.send, (yield awaited))
            except BaseException as error:
                resume = partial(turn.throw, error)
            if numpy:
                numpy.set_state(numpys)
            else:
                # For a NumPy that was imported meanwhile, or will be.
                reseed(seed)
            random.setstate(ours)
            awaited = resume()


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


_FINDER = _NumpyFinder()
