"""A tournament's settings, from a TOML file, a scenario file and flags."""

import tomllib
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from parley_arena.runs.scenario_files import read_scenario_setting
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text
from parley_protocol.plugins import Plugins, rule_set_name
from parley_protocol.scenario_sets import even_matches, scenarios_in
from parley_protocol.tournaments import Settings
from parley_server.referee.creation import new_state
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.state import TournamentState

# It says how the scenario is read, and is no setting of the tournament.
_SKIP = "skip_unreadable"


def load_settings(
    config: Path | None, defaults: Mapping[str, Any] | None = None, /, **flags: Any
) -> Settings:
    """Flags that aren't None beat the file, which beats `defaults`. A `scenario` flag is a `Path`."""
    in_file = settings_in(read_toml(config), config) if config else {}
    return merged_settings(in_file, config, defaults, flags)


def merged_settings(
    in_file: Mapping[str, Any],
    config: Path | None,
    defaults: Mapping[str, Any] | None,
    flags: Mapping[str, Any],
) -> Settings:
    given = {name: _without_numpy(value) for name, value in flags.items() if value is not None}
    fields = {**(defaults or {}), **in_file, **given}
    skips = fields.pop(_SKIP, False) is True
    if "id" not in fields:
        raise Refusal("bad_message", 'a tournament needs an id: give one, or put id = "spring" in its file')
    if isinstance(fields.get("game"), str | RuleSet):
        fields["game"] = rule_set_name(fields["game"])
    if isinstance(fields.get("closes_at"), date):
        fields["closes_at"] = fields["closes_at"].isoformat()
    try:
        settings = msgspec.convert(fields, Settings)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$.")
        name = where.rstrip("`")
        place = f"--{name.replace('_', '-')}" if name in given or not config else f"{config}: {name}"
        raise Refusal("bad_setting", f"{place}: {cause}") from None
    if isinstance(settings.scenario, Path):
        game = Plugins().games.load(settings.game).game
        try:
            settings = replace(settings, scenario=read_scenario_setting(settings.scenario, game, skips))
        except Refusal as refusal:
            if "game" in fields or refusal.code != "bad_file":
                raise
            advice = f"no game was named, so it was read for {settings.game}; name another with --game"
            raise Refusal(refusal.code, f"{refusal.message} ({advice})") from None
        count = len(scenarios_in(settings.scenario))
        if count > 1 and "matches_per_pair" not in {*in_file, *given}:
            return replace(settings, matches_per_pair=even_matches(count, settings.matches_per_pair))
    return settings


def _without_numpy(value: Any) -> Any:
    """A sweep over `numpy.arange` gives numbers that msgspec doesn't know."""
    if isinstance(value, Mapping):
        return {key: _without_numpy(each) for key, each in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode_text(path.read_bytes(), str(path)))
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal("bad_file", f"{path} is not valid TOML: {error}") from None
    except ValueError as error:
        raise Refusal("bad_file", str(error)) from None


def as_toml(value: Any) -> str:
    """One value. TOML has no null, so a rule that is off is "none"."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return msgspec.json.encode("none" if value is None else value).decode()


def settings_in(table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """A table of the file at `path`, less its lists of entrants. Files that it names lie beside it."""
    fields = {name: value for name, value in table.items() if name not in ("entrants", "against")}
    for name in fields:
        if name == "games":
            raise Refusal("bad_file", f"{path} lists several games, which only run, test and compare take")
        if name not in (*Settings.__struct_fields__, _SKIP):
            close = get_close_matches(name, Settings.__struct_fields__, n=1, cutoff=0.75)
            advice = f"did you mean {close[0]!r}?" if close else "a rule of the game goes under [rules]"
            raise Refusal("bad_file", f"{path}: there is no setting {name!r}; {advice}")
    if ".py:" in str(fields.get("game")):
        fields["game"] = str(path.parent / fields["game"])
    if isinstance(fields.get("scenario"), str):
        fields["scenario"] = path.parent / fields["scenario"]
    return fields


def rulebook_of(settings: Settings, plugins: Plugins | None = None) -> Rulebook:
    """The game and the config that these settings mean. Whatever can't be played is refused."""
    plugins = plugins or Plugins()
    return Rulebook(new_state(settings, "tournament", plugins, secret="", wall=0), plugins)


def rulebook_as_played(settings: Settings) -> Rulebook:
    """For settings as a server or a file reports them: with every rule filled in, and no scenario."""
    return Rulebook(
        TournamentState(settings=settings, kind="tournament", secret="", created_at=0, fillers={}), Plugins()
    )
