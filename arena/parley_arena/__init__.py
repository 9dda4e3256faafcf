"""Parley as a library: play matches and tournaments in this process. docs/library.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parley_arena.learning.factory import env, gym_env, text_env
    from parley_arena.library import compare, play, tournament, view
    from parley_arena.results.files import load
    from parley_arena.results.match import Match
    from parley_arena.results.record import Results

__all__ = ["Match", "Results", "compare", "env", "gym_env", "load", "play", "text_env", "tournament", "view"]

_MODULES = {
    "Match": "results.match",
    "Results": "results.record",
    "compare": "library",
    "load": "results.files",
    "env": "learning.factory",
    "gym_env": "learning.factory",
    "text_env": "learning.factory",
    "play": "library",
    "tournament": "library",
    "view": "library",
}


def __getattr__(name: str) -> Any:
    # On first use, so that a command or a child process imports only the parts that it needs.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
