"""What makes a scenario playable, wherever it came from."""

from collections import Counter

from msgspec.structs import replace

from parley_games.bargain.state import SEATS
from parley_protocol.bargain import BargainScenario

MOST_ISSUES = 100
MOST_OPTIONS = 5_000
"""Over all the issues."""
LONGEST_NAME = 200
LONGEST_BRIEF = 10_000
LARGEST_POINTS = 10**12


def completed(scenario: BargainScenario) -> BargainScenario:
    """With a reserve of 0 and no discount, where a scenario gives neither seat one."""
    return replace(
        scenario,
        reserve=scenario.reserve or dict.fromkeys(SEATS, 0),
        discount=scenario.discount or dict.fromkeys(SEATS, 1.0),
    )


def check_scenario(scenario: BargainScenario) -> None:
    """Raises `ValueError` with the cause."""
    scenario = completed(scenario)
    _check_issues(scenario)
    for field in ("points", "reserve", "discount", "roles", "briefs"):
        by_seat = getattr(scenario, field)
        if (by_seat or field == "points") and by_seat.keys() != set(SEATS):
            raise ValueError(f"{field} must have exactly the seats A and B")
    for seat in SEATS:
        _check_seat(scenario, seat)


def _check_issues(scenario: BargainScenario) -> None:
    if not 1 <= len(scenario.issues) <= MOST_ISSUES:
        raise ValueError(f"a scenario has 1 to {MOST_ISSUES} issues, not {len(scenario.issues):,}")
    if (count := sum(map(len, scenario.issues.values()))) > MOST_OPTIONS:
        raise ValueError(f"the issues have {count:,} options in all, and the limit is {MOST_OPTIONS:,}")
    for issue, options in scenario.issues.items():
        for name in (issue, *options):
            _check_name(name)
        if not options:
            raise ValueError(f"the issue {issue!r} has no options")
        option, times = Counter(options).most_common(1)[0]
        if times > 1:
            raise ValueError(f"the issue {issue!r} has the option {option!r} twice")


def _check_seat(scenario: BargainScenario, seat: str) -> None:
    who = scenario.roles.get(seat, seat)
    _check_name(who)
    points = scenario.points[seat]
    if odd := points.keys() ^ scenario.issues.keys():
        raise ValueError(f"{min(odd)!r} must be both among the issues and in the points of {who}")
    for issue, options in scenario.issues.items():
        if odd := points[issue].keys() ^ set(options):
            raise ValueError(f"{min(odd)!r} must be both an option of {issue!r} and in the points of {who}")
    figures = (scenario.reserve[seat], *(value for options in points.values() for value in options.values()))
    if not all(abs(value) <= LARGEST_POINTS for value in figures):
        raise ValueError(f"the points and the reserve of {who} must lie within ±{LARGEST_POINTS:,}")
    if not 0 < scenario.discount[seat] <= 1:
        raise ValueError(
            f"the discount of {who} is {scenario.discount[seat]:g}; it must be above 0, and at most 1"
        )
    if len(scenario.briefs.get(seat, "")) > LONGEST_BRIEF:
        raise ValueError(f"the brief of {who} is longer than {LONGEST_BRIEF:,} characters")


def _check_name(name: str) -> None:
    if not 1 <= len(name) <= LONGEST_NAME:
        raise ValueError(f"a name has 1 to {LONGEST_NAME} characters, but {name[:40]!r} has {len(name):,}")
