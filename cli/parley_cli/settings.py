"""A tournament's settings, from a TOML file, a scenario file and flags."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.text import decode_text
from parley_protocol.tournaments import Settings

ConfigOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A TOML file of settings, with overrides of the rules under [rules]."),
]
ScenarioOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Play this one scenario in every match.")
]


def load_settings(
    config: Path | None, defaults: Mapping[str, Any] | None = None, /, **flags: Any
) -> Settings:
    """Flags that aren't None beat the file, which beats `defaults`. A `scenario` flag is a `Path`."""
    in_file = _read_config(config) if config else {}
    given = {name: value for name, value in flags.items() if value is not None}
    fields = {**(defaults or {}), **in_file, **given}
    if "id" not in fields:
        raise Refusal("bad_message", 'a tournament needs an id: give one, or put id = "spring" in its file')
    try:
        settings = msgspec.convert(fields, Settings)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$.")
        name = where.rstrip("`")
        place = f"--{name.replace('_', '-')}" if name in given or not config else f"{config}: {name}"
        raise Refusal("bad_message", f"{place}: {cause}") from None
    if isinstance(settings.scenario, Path):
        return msgspec.structs.replace(settings, scenario=_read_scenario(settings.scenario, settings.game))
    return settings


def _read_config(path: Path) -> dict[str, Any]:
    try:
        fields = tomllib.loads(decode_text(_read(path), str(path)))
    except tomllib.TOMLDecodeError as error:
        raise Refusal("bad_message", f"{path} is not valid TOML: {error}") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None
    for name in fields:
        if name not in Settings.__struct_fields__:
            close = get_close_matches(name, Settings.__struct_fields__, n=1, cutoff=0.75)
            advice = f"did you mean {close[0]!r}?" if close else "a rule of the game goes under [rules]"
            raise Refusal("bad_message", f"{path}: there is no setting {name!r}; {advice}")
    if isinstance(fields.get("scenario"), str):
        fields["scenario"] = path.parent / fields["scenario"]
    return fields


def _read_scenario(path: Path, rule_set: str) -> Any:
    game = Plugins().games.load(rule_set).game
    try:
        return msgspec.to_builtins(game.read_scenario(_read(path), str(path)))
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
