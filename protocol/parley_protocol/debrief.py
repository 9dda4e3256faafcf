"""The debrief: what a game supplies for it, and what the server makes of that."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from parley_protocol.records import Ending, Scores

BySeat = dict[str, float]


class Stakes(Struct, frozen=True, kw_only=True):
    """What two seats could reach in one scenario. Every figure is a score."""

    frontier: Sequence[BySeat]
    """The Pareto-optimal deals."""
    best_joint: float
    """The greatest sum of the two scores, with a deal or without."""
    exact: bool = True
    """False if `frontier` is a sample."""
    issues: Mapping[str, Mapping[str, BySeat]] = {}
    """What each option of each issue adds to the scores."""
    roles: Mapping[str, str] = {}
    """What each seat is called."""
    reserve: BySeat = {}
    """What each seat gets with no deal."""


class Proposal(Struct, frozen=True):
    seat: str
    worth: BySeat
    """To each seat, on the scale of `Stakes`."""
    terms: Mapping[str, str] = {}
    """Its option for each issue."""
    round: int | None = None
    """From 1. By default, each of a seat's proposals is a round."""


class DebriefedMatch(Struct, kw_only=True):
    id: str
    round: int
    seats: dict[str, str]
    ending: Ending
    time_called: bool
    moves: int
    scores: Scores
    joint: float | None
    """The sum of the scores. Null after a forfeit."""
    left_on_table: float | None
    """The best joint score, less `joint`."""
    lost_to_delay: float | None
    """The part of `left_on_table` that a discount took from the deal. Null with no deal."""
    efficient: bool | None
    """Before any discount, no deal is better for one seat and as good for the other. Null if not known."""
    reserve: BySeat
    """What each seat gets with no deal, before any discount."""
    below_reserve: list[str]
    """The seats to which the deal is worth less than that."""
    first_offers: dict[str, BySeat]
    """By the seat that made it, what its first offer was worth to each seat."""
    deal: dict[str, str] | None
    """The option agreed for each issue."""


class DebriefedOption(Struct):
    name: str
    worth: BySeat
    efficient: bool
    """No option of the issue has a greater sum."""
    chosen: int
    """In how many deals."""


class DebriefedIssue(Struct):
    name: str
    kind: Literal["shared", "opposed", "tradable"]
    """One option is best for both; or every option has the same sum; or neither."""
    options: list[DebriefedOption]


class Debrief(Struct, kw_only=True):
    rounds: int
    """How many the tournament had."""
    roles: dict[str, str]
    matches: list[DebriefedMatch]
    left_out: int
    """Matches that are void, or had a disqualified entrant."""
    deals: int
    impasses: int
    mean_left_on_table: float | None
    """Over the deals."""
    one_scenario: bool
    """The matches had the same stakes. If not, the fields below are empty."""
    best_joint: float | None
    reserve: BySeat
    frontier: Sequence[BySeat]
    """From the second seat's best to the first seat's."""
    frontier_is_exact: bool
    issues: list[DebriefedIssue]
