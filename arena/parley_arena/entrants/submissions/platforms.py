"""Downloads in which all of a class's files lie side by side, each with its author in its name."""

import re
from collections.abc import Collection
from typing import NamedTuple

_FILENAMES = (
    # Canvas. It adds -1, -2... to a name that its author has handed in before.
    re.compile(
        r"(?P<author>[^_]+(_LATE|_late)?_\d+)_\d+_(?P<stem>[^.].*?)(-\d+(?=\.py$))?(?P<suffix>\.\w+)?"
    ),
    # Moodle, without folders.
    re.compile(r"(?P<author>.+_\d+)_assignsubmission_file_(?P<stem>[^.].*?)(?P<suffix>\.\w+)?"),
    # Blackboard. The name with no stem is its receipt.
    re.compile(r"(?P<author>.+_attempt_\d{4}(-\d\d){5})(_(?P<stem>[^.].*?)(?P<suffix>\.\w+)?|\.txt)"),
)


class Origin(NamedTuple):
    author: str
    filename: str | None
    """As its author named it. None for a file of the platform's own."""


def origins_of(filenames: Collection[str]) -> dict[str, Origin]:
    """Empty unless one platform named most of them, since a few names may fit a pattern by chance."""
    for pattern in _FILENAMES:
        found = {name: match for name in filenames if (match := pattern.fullmatch(name))}
        if 2 * len(found) > len(filenames):
            return {
                name: Origin(match["author"], match["stem"] and match["stem"] + (match["suffix"] or ""))
                for name, match in found.items()
            }
    return {}
