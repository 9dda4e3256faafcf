"""The JSON of GeniusWeb, and Parley's own."""

from decimal import Decimal

import msgspec
from msgspec import Struct, field

from parley_games.bargain.files.profiles import Domain, Profile
from parley_games.bargain.scenarios import MOST_OPTIONS
from parley_protocol.bargain import BargainScenario, Issues, Points, worth

_LINEAR = "LinearAdditiveUtilitySpace"


class _Range(Struct):
    low: Decimal
    high: Decimal
    step: Decimal


class _Values(Struct):
    values: tuple[str, ...] = ()
    range: _Range | None = None


class _Domain(Struct, rename="camel"):
    issues_values: dict[str, _Values]


class _Utilities(Struct, rename="camel"):
    """A utility for each value, or a line through two points."""

    value_utilities: dict[str, float] | None = None
    low_value: float | None = None
    low_utility: float = 0
    high_value: float | None = None
    high_utility: float = 0


class _Bid(Struct):
    values: dict[str, str | int | float] = field(name="issuevalues")


class _Space(Struct, rename="camel"):
    domain: _Domain
    issue_weights: dict[str, float]
    issue_utilities: dict[str, dict[str, _Utilities]]
    """Each is wrapped in the name of its class, which differs between versions of GeniusWeb."""
    reservation_bid: _Bid | None = None


def read_json(text: str) -> BargainScenario | Domain | Profile | None:
    """None for JSON of another kind."""
    document = msgspec.json.decode(text)
    if not isinstance(document, dict):
        return None
    if document.keys() & {"issues", "points"}:
        return msgspec.convert(document, BargainScenario)
    if "issuesValues" in document:
        return Domain(_issues(msgspec.convert(document, _Domain)))
    if _LINEAR in document:
        return _profile(msgspec.convert(document[_LINEAR], _Space))
    for kind, body in document.items():
        if isinstance(body, dict) and "issuesValues" in str(body.get("domain")):
            raise ValueError(f"it is a {kind}, and bargain plays only a {_LINEAR}")
    return None


def _issues(domain: _Domain) -> Issues:
    return {
        issue: _steps(issue, given.range) if given.range else given.values
        for issue, given in domain.issues_values.items()
    }


def _steps(issue: str, span: _Range) -> tuple[str, ...]:
    is_finite = all(bound.is_finite() for bound in (span.low, span.high, span.step))
    if not (is_finite and 0 <= span.high - span.low < MOST_OPTIONS * span.step):
        raise ValueError(f"the range of {issue!r} must have 1 to {MOST_OPTIONS:,} steps")
    count = int((span.high - span.low) / span.step) + 1
    return tuple(_name(span.low + step * span.step) for step in range(count))


def _name(value: Decimal | float | str) -> str:
    return value if isinstance(value, str) else f"{Decimal(str(value)).normalize():f}"


def _profile(space: _Space) -> Profile:
    issues = _issues(space.domain)
    if odd := (issues.keys() ^ space.issue_weights.keys()) | (issues.keys() ^ space.issue_utilities.keys()):
        raise ValueError(f"{min(odd)!r} must be in the domain, the issueWeights and the issueUtilities")
    points: Points = {}
    for issue, options in issues.items():
        given = next(iter(space.issue_utilities[issue].values()), _Utilities())
        utilities = _utilities(issue, options, given)
        points[issue] = {option: space.issue_weights[issue] * utilities.get(option, 0) for option in options}
    # A reservation bid may leave issues out.
    bid = space.reservation_bid.values if space.reservation_bid else {}
    chosen = {issue: _name(value) for issue, value in bid.items()}
    for issue, option in chosen.items():
        if option not in points.get(issue, ()):
            raise ValueError(f"the reservation bid has {option!r} for {issue!r}, which the domain lacks")
    return Profile(points, worth(points, chosen))


def _utilities(issue: str, options: tuple[str, ...], given: _Utilities) -> dict[str, float]:
    """As in GeniusWeb, an option that is left out, or lies beyond the line's ends, is worth 0."""
    if given.value_utilities is not None:
        if strange := given.value_utilities.keys() - set(options):
            raise ValueError(f"{min(strange)!r} has a utility, but is not a value of {issue!r}")
        return given.value_utilities
    low, high = given.low_value, given.high_value
    if low is None or high is None or high <= low:
        raise ValueError(
            f"the utilities of {issue!r} need valueUtilities, or a lowValue and a greater highValue"
        )
    slope = (given.high_utility - given.low_utility) / (high - low)
    return {
        option: given.low_utility + slope * (float(option) - low)
        for option in options
        if low <= float(option) <= high
    }
