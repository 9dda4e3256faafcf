"""The interface of a tournament format plugin (entry-point group `parley.formats`)."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from parley_protocol.game import Seat
from parley_protocol.tournaments import Settings, Standing


class Field(Struct, frozen=True):
    """All that a format may base its pairings on."""

    settings: Settings
    seats: Mapping[Seat, str]
    """Each seat's role, in seat order."""
    entrants: Mapping[str, str]
    """Each entrant's role, in order of entry."""
    fillers: Mapping[str, str]
    """The house bot's name for an empty seat, by role."""
    standings: Sequence[Standing] = ()
    played: int = 0
    entry_order: Sequence[str] = ()
    """Everyone who entered the stage, disqualified or not, so that a place in it never changes."""
    earlier: Sequence[tuple[str, ...]] = ()
    """For a format in rounds, every lineup so far, reversed if roles have swapped since."""
    classmates: Sequence[str] = ()
    """When `entrants` are latecomers to a round, everyone who is in that round."""
    seed: int = 0
    """For a format in rounds that draws lots. It comes from the tournament's secret."""
    newcomer: str | None = None
    """Who has just come in. Fixtures that were given before may then be left out, which saves time."""


class Fixture(Struct, frozen=True):
    lineup: tuple[str, ...]
    """A name for each seat, in seat order."""
    matches: int
    """How many matches this lineup should have played in all."""


class Meeting(Struct, frozen=True):
    """How one entrant has scored against another."""

    name: str
    opponent: str
    matches: int
    mean: float
    played: int = 0
    """Those of its matches that tell how generous the opponent is, which its own forfeits don't."""
    played_mean: float = 0


class Format(ABC):
    """Decides who plays whom. Pure: the same field gives the same fixtures."""

    summary: str
    endless: bool = False
    """Fixtures repeat among whoever is connected, and entry stays open, until the host ends play."""
    in_rounds: bool = False
    """The host begins each round. `fixtures` then seats the entrants that it is given, for one match each."""

    @abstractmethod
    def fixtures(self, field: Field) -> Iterable[Fixture]:
        """Asked at the start, after a late entry, and whenever all its fixtures have been played.

        The stage is over once the answer holds no further match. Raise `ValueError` if the field
        can't be paired.
        """

    def corrections(self, meetings: Iterable[Meeting]) -> Mapping[str, float]:
        """What to add to each entrant's mean. With none, Parley corrects for any opponents that it missed."""
        return {}
