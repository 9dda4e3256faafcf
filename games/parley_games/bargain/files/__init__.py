"""Scenario files: point sheets, Genius XML, GeniusWeb JSON, NegMAS YAML, and Parley's own JSON."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import PurePath

from msgspec.structs import replace

from parley_games.bargain.files.case import Case, read_case, table_of
from parley_games.bargain.files.genius import read_genius
from parley_games.bargain.files.geniusweb import read_json
from parley_games.bargain.files.negmas import read_negmas
from parley_games.bargain.files.profiles import Domain, PlacedProfile, Profile, paired
from parley_games.bargain.scenarios import check_scenario, completed
from parley_protocol.bargain import BargainScenario
from parley_protocol.helpers.text import decode_text, naming
from parley_protocol.scenario_sets import ScenarioReading

_Part = BargainScenario | Case | Profile | PlacedProfile | Domain | ValueError | None

_READERS: dict[str, Callable[[str], _Part]] = {
    ".xml": read_genius,
    ".json": read_json,
    ".yml": read_negmas,
    ".yaml": read_negmas,
}
_SUFFIXES = (*_READERS, ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_FORMS = "a point sheet, two profiles of Genius, GeniusWeb or NegMAS, or JSON with issues and points"


def read_files(files: Mapping[str, bytes]) -> ScenarioReading:
    """A scenario for each sheet, and for each pair of profiles in a folder.

    Beside those, files of no such format are passed over: domains come with notes and plots.
    """
    reading = ScenarioReading()
    by_folder: defaultdict[PurePath, dict[str, _Part]] = defaultdict(dict)
    for source, data in files.items():
        parts = by_folder[PurePath(source).parent]
        try:
            is_known = len(files) == 1 or PurePath(source).suffix.lower() in _SUFFIXES
            parts[source] = _read_file(source, data) if is_known else None
        except ValueError as error:
            parts[source] = error
    used = [folder for folder, parts in by_folder.items() if any(parts.values())]
    if not used:
        listed = f"{', '.join(list(files)[:3])}{' and the rest' * (len(files) > 3)}"
        return ScenarioReading(unreadable=[f"found no scenario in {listed}: give {_FORMS}"])
    for folder in used:
        _read_folder(folder, by_folder[folder], len(used) > 1, reading)
    # The folders round a scenario's need none of their own, nor do those within a domain's.
    spared = {*used, *(parent for folder in used for parent in folder.parents)}
    domains = {f for f in used if any(isinstance(p, Profile | Domain) for p in by_folder[f].values())}
    reading.unreadable += [
        f"found no scenario in {folder}: each subfolder needs {_FORMS}"
        for folder in by_folder
        if folder not in spared and domains.isdisjoint(folder.parents)
    ]
    reading.tables += map(table_of, reading.scenarios)
    return reading


def _read_folder(
    folder: PurePath, parts: Mapping[str, _Part], is_in_set: bool, reading: ScenarioReading
) -> None:
    named = [(PurePath(source).stem, source, part) for source, part in parts.items()]
    halves = [part for part in parts.values() if isinstance(part, Case) and len(part.roles) == 1]
    if len(halves) == 2:
        both = Case(" and ".join(half.source for half in halves), [*halves[0].sheets, *halves[1].sheets])
        named = [*(each for each in named if each[2] not in halves), (folder.name, both.source, both)]
    for name, source, part in named:
        with reading.attempt():
            if isinstance(part, BargainScenario):
                reading.scenarios.append(_checked(part, source, name))
            elif isinstance(part, Case):
                _add_case(part, name, reading)
    # One of these may be a profile, without which the others would be paired wrongly.
    if errors := [str(part) for part in parts.values() if isinstance(part, ValueError)]:
        reading.unreadable += errors
        return
    with reading.attempt():
        reading.scenarios += [_checked(each, str(folder), "") for each in paired(folder, parts, is_in_set)]


def _add_case(case: Case, name: str, reading: ScenarioReading) -> None:
    reading.unused += [line for sheet in case.sheets for line in sheet.unused()]
    try:
        reading.scenarios.append(_checked(case.scenario(), case.source, name))
    except ValueError:
        if len(case.roles) <= 2:
            reading.tables.append(table_of(case.draft()))
        raise


def _read_file(source: str, data: bytes) -> _Part:
    if not data.strip():
        raise ValueError(f"{source} is empty")
    read = _READERS.get(PurePath(source).suffix.lower())
    if read is None:
        return read_case(data, source)
    text = decode_text(data, source)
    with naming(source):
        return read(text)


def _checked(scenario: BargainScenario, source: str, name: str) -> BargainScenario:
    with naming(source):
        check_scenario(scenario)
    return replace(completed(scenario), name=scenario.name or name)
