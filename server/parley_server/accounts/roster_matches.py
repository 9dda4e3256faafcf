"""Which rows of a class list are people who are on the roster already."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_server.accounts.identities import Place
from parley_server.accounts.roster_file import RosterFile, roster_name

_ID_HEADING = re.compile(r"(\b|_|student|user)id\b|e-?mail|student (no|number)|username", re.IGNORECASE)


class Matched(NamedTuple):
    """Both tables go by the name as the file has it."""

    listed: dict[str, Place]
    new: dict[str, str]
    """With the name to list, which the host may have corrected."""
    notices: list[str]


def match_rows(file: RosterFile, places: Mapping[str, Place], corrections: Mapping[str, str]) -> Matched:
    """A row is matched by its name, else by a name that the host corrected, else by an id."""
    listed = {typed: places[name_key(typed)] for typed in file.rows if name_key(typed) in places}
    taken, notices = {name_key(typed) for typed in listed}, list(file.notices)
    for typed, place in _same_people(file, places):
        if typed not in listed and name_key(place.name) not in taken:
            listed[typed] = place
            taken.add(name_key(place.name))
            notices.append(f"{typed} is on the roster as {place.name}, and keeps that name.")
    new, taken = {}, set(places)
    for typed in file.rows:
        if typed not in listed:
            new[typed] = name = roster_name(corrections.get(typed, typed))
            if name_key(name) in taken:
                raise Refusal("conflict", f"that makes two people called {name!r}")
            taken.add(name_key(name))
    return Matched(listed, new, notices)


def _same_people(file: RosterFile, places: Mapping[str, Place]) -> Iterator[tuple[str, Place]]:
    by_former = {key: place for place in places.values() for key in place.former}
    yield from ((typed, by_former[name_key(typed)]) for typed in file.rows if name_key(typed) in by_former)
    for heading in filter(_ID_HEADING.search, next(iter(file.rows.values()), ())):
        in_file = {row[heading]: typed for typed, row in file.rows.items() if row.get(heading)}
        known = {each.columns[heading]: each for each in places.values() if each.columns.get(heading)}
        # A section's id is shared, and a row number is somebody else's in the next file.
        is_shared = len(in_file) < sum(bool(row.get(heading)) for row in file.rows.values())
        is_shared |= len(known) < sum(bool(each.columns.get(heading)) for each in places.values())
        if not (is_shared or "1" in in_file or "1" in known):
            yield from ((typed, known[value]) for value, typed in in_file.items() if value in known)
