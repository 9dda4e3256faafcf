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
_FORMS = "a point sheet, two Genius or GeniusWeb profiles, or JSON with issues and points"

_Part = BargainScenario | Profile | Domain | None


def read_scenarios(files: Mapping[str, bytes]) -> list[BargainScenario]:
    """A scenario for each sheet, and for each folder's two profiles. Raises `ValueError` with the cause.

    Beside those, files of no such format are passed over: domains come with notes and plots.
    """
    by_folder: defaultdict[PurePath, dict[str, _Part]] = defaultdict(dict)
    for source, data in files.items():
        is_known = len(files) == 1 or PurePath(source).suffix.lower() in _SUFFIXES
        by_folder[PurePath(source).parent][source] = _read_file(source, data) if is_known else None
    scenarios = [each for folder, parts in by_folder.items() for each in _in_folder(str(folder), parts)]
    if not scenarios:
        listed = f"{', '.join(list(files)[:3])}{' and the rest' * (len(files) > 3)}"
        raise ValueError(f"found no scenario in {listed}: give {_FORMS}")
    if barren := _without_a_scenario(by_folder):
        raise ValueError(f"found no scenario in {', '.join(barren)}: each subfolder needs {_FORMS}")
    return scenarios


def _without_a_scenario(by_folder: Mapping[PurePath, Mapping[str, _Part]]) -> list[str]:
    """The folders that gave none, other than those round a scenario and those within a domain's."""
    used = {folder for folder, parts in by_folder.items() if any(each is not None for each in parts.values())}
    used |= {parent for folder in used for parent in folder.parents}
    domains = {
        folder
        for folder, parts in by_folder.items()
        if any(isinstance(each, Profile) for each in parts.values())
    }
    return [str(folder) for folder in by_folder if folder not in used and domains.isdisjoint(folder.parents)]


def _in_folder(folder: str, parts: Mapping[str, _Part]) -> Iterator[BargainScenario]:
    for source, part in parts.items():
        if isinstance(part, BargainScenario):
            yield _checked(part, source, PurePath(source).stem)
    profiles = [part for part in parts.values() if isinstance(part, Profile)]
    domains = [part for part in parts.values() if isinstance(part, Domain)]
    if profiles or domains:
        yield _checked(scenario_from(folder, profiles, domains), folder, PurePath(folder).name)


def _read_file(source: str, data: bytes) -> _Part:
    if not data.strip():
        raise ValueError(f"{source} is empty")
    suffix = PurePath(source).suffix.lower()
    if suffix == ".xml":
        return read_genius(decode_text(data, source), source)
    if suffix != ".json":
        return read_sheet(data, source)
    try:
        return _read_json(decode_text(data, source), source)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"{source}: {error}") from None


def _read_json(text: str, source: str) -> _Part:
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
