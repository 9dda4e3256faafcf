"""Formats that keep each seat's preferences in a file of its own."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import PurePath

from msgspec import Struct

from parley_games.offers import SEATS
from parley_protocol.bargain import BargainScenario, Issues, Points

MOST_PROFILES = 32


class Domain(Struct, frozen=True):
    source: str
    issues: Issues


class Profile(Struct, frozen=True):
    source: str
    points: Points
    reserve: float
    discount: float = 1.0


def scenarios_from(
    folder: PurePath, profiles: Sequence[Profile], domain: Domain | None, is_in_set: bool
) -> list[BargainScenario]:
    """A scenario for each pair, whose first takes seat A. Without a domain, the issues are the profiles'."""
    names = [PurePath(profile.source).name for profile in profiles]
    if len(profiles) > (MOST_PROFILES if is_in_set else 2):
        raise ValueError(
            f"{folder} has {len(profiles)} profiles ({', '.join(names)}); name the two to play, A's first, "
            f"as {profiles[0].source},{names[1]}"
        )
    if len(profiles) < 2:
        found = f"{profiles[0].source} is one seat's profile" if profiles else f"{folder} has only a domain"
        raise ValueError(
            f"{found}, and a scenario takes two profiles: give a folder that has both, or FIRST,SECOND"
        )
    first = profiles[0]
    domain = domain or Domain(first.source, {issue: tuple(row) for issue, row in first.points.items()})
    for profile in profiles:
        _require_same_issues(profile, domain)
    scenarios = []
    for pair in combinations(profiles, 2):
        seated = dict(zip(SEATS, pair, strict=True))
        roles = {seat: PurePath(profile.source).stem for seat, profile in seated.items()}
        scenarios.append(
            BargainScenario(
                domain.issues,
                points={seat: profile.points for seat, profile in seated.items()},
                reserve={seat: profile.reserve for seat, profile in seated.items()},
                discount={seat: profile.discount for seat, profile in seated.items()},
                roles=roles,
                name=folder.name + f" ({' and '.join(roles.values())})" * (len(profiles) > 2),
            )
        )
    return scenarios


def _require_same_issues(profile: Profile, domain: Domain) -> None:
    both = f"{domain.source} and {profile.source}"
    if odd := profile.points.keys() ^ domain.issues.keys():
        raise ValueError(f"only one of {both} has the issue {min(odd)!r}")
    for issue, options in domain.issues.items():
        if odd := profile.points[issue].keys() ^ set(options):
            raise ValueError(f"only one of {both} has the option {min(odd)!r} for {issue!r}")
