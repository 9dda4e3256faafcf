"""Finding games, formats and bots by entry point."""

from collections.abc import Callable
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Generic, TypeVar

from parley_protocol.errors import Refusal
from parley_protocol.formats import Format
from parley_protocol.game import RuleSet

T = TypeVar("T")


class Registry(Generic[T]):
    """One kind of plugin. Each is imported on first use, so a broken one spoils only itself."""

    def __init__(self, noun: str, expected: str, accepts: Callable[[Any], bool]) -> None:
        self.noun = noun
        self._expected = expected
        self._accepts = accepts
        self._loaded: dict[str, T] = {}

    @cached_property
    def entry_points(self) -> dict[str, EntryPoint]:
        return {point.name: point for point in entry_points(group=f"parley.{self.noun}s")}

    def names(self) -> list[str]:
        return sorted(self.entry_points.keys() | self._loaded.keys())

    def add(self, name: str, plugin: T) -> None:
        self._loaded[name] = plugin

    def require(self, name: str) -> None:
        """Check that a plugin is installed, without running its code."""
        if name not in self.entry_points and name not in self._loaded:
            raise Refusal("not_found", f"there is no {self.noun} {name!r}; try {', '.join(self.names())}")

    def load(self, name: str) -> T:
        self.require(name)
        if name not in self._loaded:
            try:
                plugin = self.entry_points[name].load()
                if not self._accepts(plugin):
                    raise TypeError(f"{self.entry_points[name].value} is not {self._expected}")
            except (Exception, SystemExit) as error:
                cause = f"{type(error).__name__}: {error}"
                raise Refusal("not_found", f"the {self.noun} {name!r} is broken: {cause}") from error
            self._loaded[name] = plugin
        return self._loaded[name]

    def problems(self) -> dict[str, str]:
        """Load every plugin, and say what is wrong with each that fails."""
        found = {}
        for name in self.names():
            try:
                self.load(name)
            except Refusal as refusal:
                found[name] = refusal.message
        return found


class Plugins:
    def __init__(self) -> None:
        self.games = Registry[RuleSet]("game", "a RuleSet", lambda plugin: isinstance(plugin, RuleSet))
        self.formats = Registry[Format]("format", "a Format", lambda plugin: isinstance(plugin, Format))
        self.bots = Registry[Any]("bot", "a bot", lambda plugin: callable(plugin) or hasattr(plugin, "move"))
