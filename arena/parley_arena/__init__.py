"""Parley as a library: play matches and tournaments in this process. docs/library.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parley_arena.learning.making import env
    from parley_arena.playing import play, tournament
    from parley_arena.results import Match, Results
    from parley_arena.views import view

__all__ = ["Match", "Results", "env", "play", "tournament", "view"]

_MODULES = {
    "Match": "results",
    "Results": "results",
    "env": "learning.making",
    "play": "playing",
    "tournament": "playing",
    "view": "views",
}


def __getattr__(name: str) -> Any:
    # On first use, so that a command or a child process imports only the parts that it needs.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
