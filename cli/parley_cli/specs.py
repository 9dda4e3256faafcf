"""Turning a SPEC on the command line into a bot."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from parley_bots.prompted import PromptedBot, example_names, read_strategy
from parley_cli.models import ModelOptions
from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.plugins import Plugins
from parley_sdk import Bot
from parley_sdk.bot import Player
from parley_sdk.loading import loading_a_bot

SPEC_HELP = "A house bot's name, file.py[:name], module:name, or a strategy prompt's .txt file."
BASELINE = "baseline"
"""The SPEC of the model with no strategy."""

_MODEL_FROM_ENVIRONMENT = ModelOptions()


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: Bot


def load_bot(spec: str, models: ModelOptions = _MODEL_FROM_ENVIRONMENT) -> Entrant:
    source, _, attribute = spec.rpartition(":")
    if is_prompt(spec):
        strategy = "" if spec == BASELINE else read_strategy(spec)
        entrant = Entrant(Path(spec).stem, PromptedBot(models.model, strategy))
    elif spec.endswith(".py"):
        module = _import_file(Path(spec))
        entrant = Entrant(Path(spec).stem, _find_bot(module, spec))
    elif source:
        module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
        if not hasattr(module, attribute):
            raise Refusal("not_found", f"{source} defines no {attribute!r}")
        entrant = Entrant(attribute, getattr(module, attribute))
    else:
        entrant = Entrant(spec, Plugins().bots.load(spec))
    try:
        Player(entrant.bot)
    except TypeError as error:
        raise Refusal("bad_message", f"{spec}: {error}") from None
    return entrant


def is_prompt(spec: str) -> bool:
    if spec.lower().endswith((".txt", ".md")):
        return True
    return spec in (BASELINE, *example_names()) and spec not in Plugins().bots.names()


def with_distinct_names(entrants: Iterable[Entrant]) -> list[Entrant]:
    """A bot that is entered twice plays as `name` and `name-2`."""
    seen: Counter[str] = Counter()
    distinct = []
    for entrant in entrants:
        seen[name_key(entrant.name)] += 1
        count = seen[name_key(entrant.name)]
        distinct.append(entrant if count == 1 else replace(entrant, name=f"{entrant.name}-{count}"))
    return distinct


def _import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"parley_bot_{len(sys.modules)}", path)
    if not (path.is_file() and spec and spec.loader):
        raise Refusal("not_found", f"there is no file {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Last, so that a bot called random.py can't shadow the standard library.
    sys.path.append(str(path.resolve().parent))
    try:
        with loading_a_bot():
            spec.loader.exec_module(module)
    except Exception as error:
        raise _broken(str(path), error) from None
    return module


def _import_module(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    try:
        with loading_a_bot():
            return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise Refusal("not_found", f"there is no module {name!r}") from None
        raise _broken(name, error) from None


def _broken(source: str, error: Exception) -> Refusal:
    frames = error.__traceback__
    while frames and (frames.tb_frame.f_globals["__name__"].startswith(("importlib", "_frozen", __name__))):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    return Refusal("bad_message", f"{source} could not be loaded: {type(error).__name__}: {error}")


def _find_bot(module: ModuleType, spec: str) -> Bot:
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
    classes = [name for name, value in own.items() if inspect.isclass(value) and hasattr(value, "move")]
    functions = [name for name, value in own.items() if inspect.isfunction(value) and name != "main"]
    takers = [name for name in functions if list(inspect.signature(own[name]).parameters)[:1] == ["view"]]
    candidates = classes or takers or functions
    if not candidates:
        raise Refusal(
            "not_found", f"{spec} holds no bot: write a function of the view, or a class with `move`"
        )
    if len(candidates) > 1:
        raise Refusal(
            "bad_message", f"{spec} holds {', '.join(candidates)}; pick one, as {spec}:{candidates[0]}"
        )
    return own[candidates[0]]
