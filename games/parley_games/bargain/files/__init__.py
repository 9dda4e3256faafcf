"""Scenario files: Genius XML, GeniusWeb JSON, point sheets, and Parley's own JSON."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec.structs import replace

from parley_games.bargain.files.genius import read_genius
from parley_games.bargain.files.geniusweb import read_geniusweb
from parley_games.bargain.files.profiles import Domain, Profile, scenario_from
from parley_games.bargain.files.sheet import read_sheet
from parley_games.bargain.scenarios import check_scenario, completed
from parley_protocol.bargain import BargainScenario
from parley_protocol.helpers.text import decode_text

_SUFFIXES = (".xml", ".json", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def read_scenarios(files: Mapping[str, bytes]) -> list[BargainScenario]:
    """A scenario for each sheet, and for each folder's two profiles. Raises `ValueError` with the cause.

    Among several files, those of no such format are passed over: domains come with notes and plots.
    """
    by_folder: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    for source, data in files.items():
        if len(files) == 1 or PurePath(source).suffix.lower() in _SUFFIXES:
            by_folder[str(PurePath(source).parent)][source] = data
    scenarios = [scenario for folder, held in by_folder.items() for scenario in _read_folder(folder, held)]
    if not scenarios:
        raise ValueError(
            f"found no scenario in {', '.join(list(files)[:3])}{' and the rest' * (len(files) > 3)}: give a "
            "point sheet, a folder with two Genius or GeniusWeb profiles, or JSON with issues and points"
        )
    return scenarios


def _read_folder(folder: str, files: Mapping[str, bytes]) -> Iterator[BargainScenario]:
    parts = {source: _read_file(source, data) for source, data in files.items()}
    for source, part in parts.items():
        if isinstance(part, BargainScenario):
            yield _checked(part, source, PurePath(source).stem)
    profiles = [part for part in parts.values() if isinstance(part, Profile)]
    domains = [part for part in parts.values() if isinstance(part, Domain)]
    if profiles or domains:
        yield _checked(scenario_from(folder, profiles, domains), folder, PurePath(folder).name)


def _read_file(source: str, data: bytes) -> BargainScenario | Profile | Domain | None:
    if not data.strip():
        raise ValueError(f"{source} is empty")
    suffix = PurePath(source).suffix.lower()
    if suffix == ".xml":
        return read_genius(decode_text(data, source), source)
    if suffix != ".json":
        return read_sheet(data, source)
    try:
        return _read_json(decode_text(data, source), source)
    except msgspec.DecodeError as error:
        raise ValueError(f"{source}: {error}") from None


def _read_json(text: str, source: str) -> BargainScenario | Profile | Domain | None:
    document: Any = msgspec.json.decode(text)
    if not isinstance(document, dict):
        return None
    if document.keys() & {"issues", "points"}:
        return msgspec.convert(document, BargainScenario)
    return read_geniusweb(document, source)


def _checked(scenario: BargainScenario, source: str, name: str) -> BargainScenario:
    try:
        check_scenario(scenario)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
    return replace(completed(scenario), name=scenario.name or name)
