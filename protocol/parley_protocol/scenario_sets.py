"""A tournament's `scenario` setting, which holds one scenario or a set of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

_KEY = "scenario_set"


@dataclass
class ScenarioReading:
    """What a game made of a host's files."""

    scenarios: list[Any] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Each file or folder that gave no scenario, with the cause."""
    unused: list[str] = field(default_factory=list)
    """What the other files hold that went into no scenario."""
    tables: list[list[list[str]]] = field(default_factory=list)
    """Each scenario as the rows of a CSV file that gives it again. An unreadable one may have a draft."""

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Notes a `ValueError`, so that the reading can go on to the next file."""
        try:
            yield
        except ValueError as error:
            self.unreadable.append(str(error))

    def playable(self, skip_unreadable: bool = False) -> list[Any]:
        """The scenarios. Raises `ValueError`, naming all that is unreadable."""
        if self.unreadable and not (skip_unreadable and self.scenarios):
            raise ValueError("\n".join(self.unreadable))
        return self.scenarios


def is_litter(name: str) -> bool:
    """Whether an operating system, an archiver or an open workbook left this file or folder."""
    return name.startswith((".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")) and name != ".."


def as_setting(scenarios: Sequence[Any]) -> Any:
    return scenarios[0] if len(scenarios) == 1 else {_KEY: list(scenarios)}


def scenarios_in(setting: Any) -> list[Any]:
    """Empty where each match draws its own. Raises `ValueError` for a set that is not a list of some."""
    if setting is None:
        return []
    if not (isinstance(setting, dict) and setting.keys() == {_KEY}):
        return [setting]
    scenarios = setting[_KEY]
    if not (isinstance(scenarios, list | tuple) and scenarios):
        raise ValueError(f"{_KEY} must be a list of one or more scenarios")
    return list(scenarios)


def even_matches(count: int, at_least: int) -> int:
    """The fewest matches in which a pair plays each of `count` scenarios equally often in both seats."""
    return at_least + -at_least % (2 * count)


def describe_set(count: int, matches_per_pair: int) -> str:
    text = f"The matches go through {count:,} fixed scenarios, so bots can learn them as they play."
    if matches_per_pair != (even := even_matches(count, matches_per_pair)):
        text += f" They come up unevenly with {matches_per_pair:,} to a pair; {even:,} would be even."
    return text
