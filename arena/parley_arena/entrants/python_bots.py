"""Bots in Python: finding one in a file or a module, and what it says that it plays."""

import ast
import importlib.util
import inspect
import sys
import traceback
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from msgspec.structs import replace

from parley_arena.entrants.negmas import adapted, is_negotiator
from parley_protocol.bots import BotTraits, members_of, wrong_game
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.helpers.imports import import_file
from parley_protocol.plugins import Plugins
from parley_sdk import Bot
from parley_sdk.bot import Player
from parley_sdk.client import loading_a_bot

_PACKAGE_FILE = "__init__.py"
_NO_GENIUSWEB = "is a GeniusWeb party, which Parley does not support; port it to a NegMAS SAONegotiator"


def load_bot(source: str, arguments: dict[str, str]) -> Bot:
    """`source` is `file.py`, `file.py:name`, `module:name` or a house bot. A class may take `arguments`."""
    module, _, attribute = (source, "", None) if source.endswith(".py") else source.rpartition(":")
    if not module:
        found = Plugins().bots.load(source)
    elif attribute is None:
        found = _find_bot(_imported(module), module)
    elif (found := getattr(_imported(module), attribute, None)) is None:
        raise Refusal("not_found", f"{module} defines no {attribute!r}")
    if _is_party(found):
        raise Refusal("bad_file", f"{module} {_NO_GENIUSWEB}")
    bot: Bot = adapted(found)
    return _with_arguments(bot, arguments, source) if arguments else bot


def _is_party(value: Any) -> bool:
    return inspect.isclass(value) and any(base.__module__.startswith("geniusweb.") for base in value.__mro__)


def _imported(source: str) -> ModuleType:
    """`source` is a file or a module."""
    path, is_file = Path(source), source.endswith(".py")
    if is_file and not path.is_file():
        raise Refusal("not_found", f"there is no file {path}")
    try:
        with loading_a_bot():
            if is_file:
                return _import_in_package(path.resolve()) if _needs_its_package(path) else import_file(path)
            sys.path.append(str(Path.cwd()))
            return importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise _broken(source, error) from None


def _needs_its_package(path: Path) -> bool:
    imports = (
        node for node in ast.walk(ast.parse(path.read_bytes(), path)) if isinstance(node, ast.ImportFrom)
    )
    return path.name == _PACKAGE_FILE or any(node.level for node in imports)


def _import_in_package(path: Path) -> ModuleType:
    """Afresh, and under its folder's name unless another module has that."""
    root = path.parent
    if str(root) not in sys.path:
        # It may import the modules beside it by their plain names too.
        sys.path.append(str(root))
    while (root.parent / _PACKAGE_FILE).is_file():
        root = root.parent
    name = root.name
    owner = importlib.util.find_spec(name) if name.isidentifier() else None
    if not name.isidentifier() or (owner and str(root) not in (owner.submodule_search_locations or ())):
        name = f"parley_package_{zlib.crc32(bytes(root)):x}"
    for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
        del sys.modules[loaded]
    spec = importlib.util.spec_from_file_location(name, root / _PACKAGE_FILE)
    assert spec and spec.loader
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    if (root / _PACKAGE_FILE).is_file():
        spec.loader.exec_module(package)
    parts = path.relative_to(root).with_suffix("").parts
    return importlib.import_module(".".join([name, *parts]).removesuffix(".__init__"))


def _broken(source: str, error: BaseException) -> Refusal:
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    if not source.endswith(".py") and f"{source}.".startswith(f"{missing}."):
        return Refusal("not_found", f"there is no module {source!r}")
    if missing == "negmas":
        return Refusal("not_found", f"{source} needs NegMAS: pip install 'parley-arena[negmas]'")
    if missing in ("geniusweb", "tudelft_utilities_logging"):
        return Refusal("bad_file", f"{source} {_NO_GENIUSWEB}")
    frames = error.__traceback__
    while frames and (
        frames.tb_frame.f_globals["__name__"].startswith(("importlib", "_frozen"))
        or frames.tb_frame.f_globals["__name__"] in ("ast", import_file.__module__, __name__)
    ):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SystemExit):
        cause += '; put what exits under `if __name__ == "__main__":`'
    return Refusal("bad_file", f"{source} could not be loaded: {cause}")


def _find_bot(module: ModuleType, spec: str) -> Any:
    """The one called `bot`, `MAIN_AGENT` or like the file, or else the only one that looks like a bot."""
    own = {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_")
        and f"{getattr(value, '__module__', '')}.".startswith(f"{module.__name__}.")
    }
    for name in ("bot", "MAIN_AGENT"):
        # In a package, a module may be called bot.
        if hasattr(module, name) and not inspect.ismodule(getattr(module, name)):
            return getattr(module, name)
    if Path(spec).stem in own:
        return own[Path(spec).stem]
    classes = [
        name
        for name, value in own.items()
        if inspect.isclass(value) and (hasattr(value, "move") or is_negotiator(value) or _is_party(value))
    ]
    functions = [name for name, value in own.items() if inspect.isfunction(value) and name != "main"]
    takers = [name for name in functions if _parameters(own[name])[:1] == ["view"]]
    candidates = classes or takers or functions
    if not candidates:
        raise Refusal(
            "not_found", f"{spec} holds no bot: write a function of the view, or a class with `move`"
        )
    if len(candidates) > 1:
        raise Refusal(
            "bad_file",
            f"{spec} holds {', '.join(candidates)}; pick one, as {spec}:{candidates[0]}, or call it bot",
        )
    bot = own[candidates[0]]
    move = getattr(bot, "move", None)
    if takers and inspect.isfunction(move) and "view" not in _parameters(move):
        print(f"{spec}: playing {candidates[0]}, not {takers[0]}; to choose, call one bot", file=sys.stderr)
    return bot


def _parameters(function: Callable[..., object]) -> list[str]:
    return list(inspect.signature(function).parameters)


def _with_arguments(bot: Bot, settings: dict[str, str], source: str) -> Bot:
    """A subclass whose instances, one for each match, are made with these arguments."""
    if not inspect.isclass(bot):
        raise Refusal(
            "bad_setting", f"{source} is not a class, so it takes no {', '.join(settings)}; only name"
        )
    parent: Any = bot
    arguments = {key: literal(value) for key, value in settings.items()}
    signature = inspect.signature(parent)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise Refusal("bad_setting", f"{source} takes {signature}: {error}") from None
    if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        # Any name fits its signature, so only the constructor can tell a mistyped one.
        try:
            parent(**arguments)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise Refusal(
                "bad_setting", f"{source} can't be made with {', '.join(settings)}: {cause}"
            ) from None

    def construct(self: object) -> None:
        parent.__init__(self, **arguments)

    return type(parent.__name__, (parent,), {"__init__": construct, "__module__": parent.__module__})


def literal(text: str) -> Any:
    """The value that the text spells in JSON or in Python, or else the text itself."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text)
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    return text


def traits_of(bot: Bot, plugins: Plugins, wanted_for: AnyGame | None = None) -> BotTraits:
    """Raises `TypeError` for what is not a bot.

    If its view fits the game that it is `wanted_for`, no other is looked for, since that imports them all.
    """
    declared: BotTraits = getattr(bot, "parley_traits", BotTraits())
    view_types = members_of(Player(bot).view_type)

    def fits(game: AnyGame) -> bool:
        return any(_are_related(game.view_type, kind) for kind in view_types)

    games = declared.games
    if not games and all(inspect.isclass(kind) and kind not in (dict, Any) for kind in view_types):
        if wanted_for and fits(wanted_for):
            games = (wanted_for.name,)
        else:
            installed = (rule_set.game for rule_set in plugins.games.working().values())
            games = tuple({game.name: None for game in installed if fits(game)})
    return replace(declared, games=games, role=declared.role or getattr(bot, "role", None))


def require_plays(name: str, traits: BotTraits, game: str, plugins: Plugins) -> None:
    if not traits.plays(game):
        installed = {}
        for other in plugins.bots.names():
            with suppress(Refusal, TypeError):
                installed[other] = traits_of(plugins.bots.load(other), plugins)
        raise wrong_game(name, traits, game, installed)


def _are_related(sent: object, wanted: type) -> bool:
    return inspect.isclass(sent) and (issubclass(sent, wanted) or issubclass(wanted, sent))
