"""Finding games, formats and bots by entry point."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Generic, TypeVar

from parley_protocol.errors import Refusal
from parley_protocol.formats import Format
from parley_protocol.game import AnyGame, RuleSet
from parley_protocol.helpers.imports import import_file

T = TypeVar("T")

GAME_FILES = "PARLEY_GAMES"
"""The variable that lists rule sets in files, as `file.py:NAME` with commas between."""

_added_games: dict[str, RuleSet] = {}


@cache
def _installed(noun: str) -> dict[str, EntryPoint]:
    """Read once, since it opens a file of every installed package."""
    return {point.name: point for point in entry_points(group=f"parley.{noun}s")}


class Registry(Generic[T]):
    """One kind of plugin. Each is imported on first use, so a broken one spoils only itself."""

    def __init__(self, noun: str, expected: str, accepts: Callable[[Any], bool]) -> None:
        self.noun = noun
        self._expected = expected
        self._accepts = accepts
        self._loaded: dict[str, T] = {}

    @property
    def entry_points(self) -> dict[str, EntryPoint]:
        return _installed(self.noun)

    def names(self) -> list[str]:
        return sorted(self.entry_points.keys() | self._loaded.keys())

    def add(self, name: str, plugin: T) -> None:
        self._loaded[name] = plugin

    def require(self, name: str) -> None:
        """Check that a plugin is installed, without running its code."""
        if name not in self.entry_points and name not in self._loaded:
            advice = f"try {', '.join(self.names())}"
            if self.noun == "game" and ".py:" in name:
                advice = f"to use a game in a file here, set {GAME_FILES} to its path and name, as in {name}"
            raise Refusal("not_found", f"there is no {self.noun} {name!r}; {advice}")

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

    def working(self) -> dict[str, T]:
        broken = self.problems()
        return {name: self.load(name) for name in self.names() if name not in broken}

    def problems(self) -> dict[str, str]:
        """Load every plugin, and say what is wrong with each that fails."""
        found = {}
        for name in self.names():
            try:
                self.load(name)
            except Refusal as refusal:
                found[name] = refusal.message
        return found


def _installed_games() -> Registry[RuleSet]:
    return Registry("game", "a RuleSet", lambda plugin: isinstance(plugin, RuleSet))


class Plugins:
    def __init__(self) -> None:
        self.games = _installed_games()
        self.formats = Registry[Format]("format", "a Format", lambda plugin: isinstance(plugin, Format))
        self.bots = Registry[Any]("bot", "a bot", lambda plugin: callable(plugin) or hasattr(plugin, "move"))
        for spec in filter(None, os.environ.get(GAME_FILES, "").split(",")):
            _add_game_file(spec.strip())
        for name, rule_set in _added_games.items():
            self.games.add(name, rule_set)

    def game_called(self, name: str) -> AnyGame | None:
        """Turns and records name the game, while the registry names its rule sets."""
        for rule_set in reversed(_added_games.values()):
            if rule_set.game.name == name:
                return rule_set.game
        return next((each.game for each in self.games.working().values() if each.game.name == name), None)


def rule_set_name(game: str | RuleSet) -> str:
    """The name of a rule set that the local user gave by name, as an object, or as `file.py:NAME`.

    From then on it counts as installed, and a file does in child processes too. This runs the file, so never
    pass it what came over the network.
    """
    if isinstance(game, RuleSet):
        _require_usable(game.game)
        name = f"{game.game.name} (not installed)"
        _added_games[name] = game
        return name
    file, _, attribute = game.rpartition(":")
    if game.endswith(".py"):
        raise Refusal("bad_setting", f"name the RuleSet in that file too, as {game}:NAME")
    if not file.endswith(".py") or (game in _added_games and not Path(file).exists()):
        return game
    name = _add_game_file(game)
    listed = dict.fromkeys(
        [*os.environ.get(GAME_FILES, "").split(","), f"{Path(file).resolve()}:{attribute}"]
    )
    os.environ[GAME_FILES] = ",".join(filter(None, listed))
    return name


def _add_game_file(spec: str) -> str:
    file, _, attribute = spec.rpartition(":")
    name = f"{Path(file).name}:{attribute}"
    _added_games[name] = _rule_set_in(Path(file).resolve(), attribute)
    return name


@cache
def _rule_set_in(path: Path, attribute: str) -> RuleSet:
    try:
        module = import_file(path)
    except Refusal:
        raise
    except (Exception, SystemExit) as error:
        raise Refusal("bad_file", f"{path} could not be loaded: {type(error).__name__}: {error}") from error
    rule_set = getattr(module, attribute, None)
    if not isinstance(rule_set, RuleSet):
        found = ", ".join(name for name, value in vars(module).items() if isinstance(value, RuleSet))
        advice = f"it has {found}" if found else "add a line such as MINE = RuleSet(MyGame(), Rules(), ...)"
        raise Refusal("not_found", f"{path} has no RuleSet called {attribute!r}; {advice}")
    _require_usable(rule_set.game)
    # Its own house bots are entry points of a package that may not be installed.
    house = {role: bot for role, bot in rule_set.house.items() if bot in _installed("bot")}
    return replace(rule_set, house=house)


def _require_usable(game: AnyGame) -> None:
    if isinstance(game, type):
        raise Refusal("bad_setting", f"a RuleSet takes an instance of its game: write {game.__name__}()")
    # Bots decode a view by its game's name, so a variant may share one only if it keeps the view's fields.
    for other in _installed_games().working().values():
        if other.game.name == game.name and not _view_fields(other.game) <= _view_fields(game):
            raise Refusal(
                "bad_setting",
                f"an installed game with other views is called {game.name!r}; "
                f"give {type(game).__name__} another name",
            )


def _view_fields(game: AnyGame) -> set[str]:
    return set(getattr(game.view_type, "__struct_fields__", ()))


_plugins_of_this_process = cache(Plugins)


def game_called(name: str) -> AnyGame | None:
    """As the method of `Plugins`, and cheap enough to call on every turn."""
    return _plugins_of_this_process().game_called(name)


def installed_game(name: str) -> AnyGame:
    """For bots that play any game, and so need its rules."""
    if game := game_called(name):
        return game
    raise Refusal("not_found", f"to play {name!r} with this bot, install the game's plugin here too")
