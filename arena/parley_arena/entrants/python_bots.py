"""Finding the bot in a Python file or module."""

import ast
import importlib
import inspect
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from parley_arena.entrants.negmas import adapted, is_negotiator
from parley_protocol.errors import Refusal
from parley_protocol.helpers.importing import import_file
from parley_protocol.plugins import Plugins
from parley_sdk import Bot
from parley_sdk.loading import loading_a_bot


def load_bot(source: str, arguments: dict[str, str]) -> Bot:
    """`source` is `file.py`, `file.py:name`, `module:name` or a house bot. A class may take `arguments`."""
    module, _, attribute = source.rpartition(":")
    bot: Bot
    if source.endswith(".py"):
        bot = bot_in_file(Path(source))
    elif module:
        bot = bot_named(module, attribute)
    else:
        bot = Plugins().bots.load(source)
    return _with_arguments(bot, arguments, source) if arguments else bot


def bot_in_file(path: Path) -> Bot:
    bot: Bot = adapted(_find_bot(_import_file(path), str(path)))
    return bot


def bot_named(source: str, attribute: str) -> Bot:
    """`source` is a file or a module."""
    module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    if not hasattr(module, attribute):
        raise Refusal("not_found", f"{source} defines no {attribute!r}")
    bot: Bot = adapted(getattr(module, attribute))
    return bot


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise Refusal("not_found", f"there is no file {path}")
    try:
        with loading_a_bot():
            return import_file(path)
    except (Exception, SystemExit) as error:
        raise _broken(str(path), error) from None


def _import_module(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    try:
        with loading_a_bot():
            return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "negmas":
            raise Refusal("not_found", f"{name} needs NegMAS: pip install 'parley-arena[negmas]'") from None
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise Refusal("not_found", f"there is no module {name!r}") from None
        raise _broken(name, error) from None


def _broken(source: str, error: BaseException) -> Refusal:
    frames = error.__traceback__
    while frames and (
        frames.tb_frame.f_globals["__name__"].startswith(
            ("importlib", "_frozen", import_file.__module__, __name__)
        )
    ):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SystemExit):
        cause += '; put what exits under `if __name__ == "__main__":`'
    return Refusal("bad_file", f"{source} could not be loaded: {cause}")


def _find_bot(module: ModuleType, spec: str) -> Any:
    """The one called `bot`, or like the file, or else the only thing there that looks like a bot."""
    own = {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    }
    if hasattr(module, "bot"):
        return module.bot
    if Path(spec).stem in own:
        return own[Path(spec).stem]
    classes = [
        name
        for name, value in own.items()
        if inspect.isclass(value) and (hasattr(value, "move") or is_negotiator(value))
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
