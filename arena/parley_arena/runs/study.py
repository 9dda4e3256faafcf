"""A study's TOML file: its settings, its `[games.NAME]`, its `[entrants.NAME]` and `against`."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from parley_arena.entrants.specs import Spec
from parley_arena.runs.settings import read_toml, settings_in
from parley_protocol.errors import Refusal

T = TypeVar("T")


class Study:
    """With no file, it lists nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.shared: dict[str, Any] = {}
        """The settings of every game."""
        self.games: dict[str, dict[str, Any]] = {}
        """By name, each with the shared settings too."""
        self.against: list[str] = []
        self._entrants: dict[str, Spec] = {}
        if path:
            self._read(read_toml(path), path)

    @property
    def entrants(self) -> list[str]:
        """Their names, less those in `against`."""
        return [name for name in self._entrants if name not in self.against]

    def resolved(self, given: T) -> T | str:
        """A name that the file lists stands for that entrant's SPEC."""
        if not isinstance(given, str) or (spec := Spec.parse(given)).source not in self._entrants:
            return given
        listed = self._entrants[spec.source]
        whole = Spec(listed.source, listed.settings | spec.settings)
        written = f"{whole.source}@{','.join(f'{key}={value}' for key, value in whole.settings.items())}"
        if Spec.parse(written) != whole:
            raise Refusal(
                "bad_setting", f"a setting of {spec.source} holds a comma and then NAME=, which none may"
            )
        return written

    def _read(self, file: dict[str, Any], path: Path) -> None:
        for name, table in _tables(file, "entrants", 'with spec = "…"', path).items():
            self._entrants[name] = _spec_in(table, name, path)
        games = _tables(file, "games", "with its own settings", path)
        self.shared = settings_in({key: value for key, value in file.items() if key != "games"}, path)
        for name, table in games.items():
            if odd := table.keys() & {"against", "entrants"}:
                raise Refusal(
                    "bad_file", f"{path}: {min(odd)} is for all games; put it above the first [table]"
                )
            self.games[name] = (
                self.shared | {"game": self.shared.get("game", name)} | settings_in(table, path)
            )
        try:
            against = msgspec.convert(file.get("against", []), list[str] | str)
        except msgspec.ValidationError:
            raise Refusal(
                "bad_file", f'{path}: against is a list of names or SPECs, such as ["linear"]'
            ) from None
        for text in [against] if isinstance(against, str) else against:
            self.against.append(text if text in self._entrants else _beside(text, path))


def _tables(file: dict[str, Any], key: str, advice: str, path: Path) -> dict[str, dict[str, Any]]:
    tables = file.get(key, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise Refusal("bad_file", f"{path}: give each {key[:-1]} a table, [{key}.NAME], {advice}")
    return tables


def _beside(text: str, config: Path) -> str:
    """A SPEC's file is looked for beside the study's first."""
    source = Spec.parse(text).source
    file = source.rpartition(":")[0] if ".py:" in source else source
    return str(config.parent / source) + text[len(source) :] if (config.parent / file).exists() else text


def _spec_in(table: dict[str, Any], name: str, config: Path) -> Spec:
    if not (isinstance(table.get("spec"), str) and table["spec"].strip()):
        raise Refusal("bad_file", f'{config}: [entrants.{name}] needs a spec, such as spec = "strategy.txt"')
    spec = Spec.parse(_beside(table["spec"], config))
    settings = {
        key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for key, value in table.items()
        if key != "spec"
    }
    return Spec(spec.source, {"name": name} | spec.settings | settings)
