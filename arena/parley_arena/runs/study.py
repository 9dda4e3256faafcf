"""Entrants that a TOML file lists, as `[entrants.NAME]` with a `spec` and its settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from parley_arena.entrants.specs import Spec
from parley_arena.runs.settings import ENTRANTS, read_toml
from parley_protocol.errors import Refusal


def specs_from(config: Path | None, given: Sequence[str] | None) -> list[str]:
    """A name that the file lists stands for that entrant's SPEC. With none given, all of them do."""
    listed = _listed(config) if config else {}
    return [_resolved(text, listed) for text in given or listed]


def _resolved(text: str, listed: dict[str, Spec]) -> str:
    spec = Spec.parse(text)
    if not (entrant := listed.get(spec.source)):
        return text
    whole = Spec(entrant.source, entrant.settings | spec.settings)
    written = f"{whole.source}@{','.join(f'{key}={value}' for key, value in whole.settings.items())}"
    if Spec.parse(written) != whole:
        raise Refusal(
            "bad_setting", f"a setting of {spec.source} holds a comma and then NAME=, which none may"
        )
    return written


def _listed(config: Path) -> dict[str, Spec]:
    tables = read_toml(config).get(ENTRANTS, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise Refusal("bad_file", f'{config}: give each entrant a table, [{ENTRANTS}.NAME], with spec = "…"')
    return {name: _spec_in(table, name, config) for name, table in tables.items()}


def _spec_in(table: dict[str, Any], name: str, config: Path) -> Spec:
    if not (isinstance(table.get("spec"), str) and table["spec"].strip()):
        raise Refusal(
            "bad_file", f'{config}: [{ENTRANTS}.{name}] needs a spec, such as spec = "strategy.txt"'
        )
    spec = Spec.parse(table["spec"])
    file = spec.source.rpartition(":")[0] if ".py:" in spec.source else spec.source
    source = str(config.parent / spec.source) if (config.parent / file).exists() else spec.source
    settings = {
        key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for key, value in table.items()
        if key != "spec"
    }
    return Spec(source, {"name": name} | spec.settings | settings)
