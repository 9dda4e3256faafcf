"""Formats that keep each seat's preferences in a file of its own."""

from collections.abc import Sequence
from pathlib import PurePath

from msgspec import Struct

from parley_games.bargain.state import SEATS
from parley_protocol.bargain import BargainScenario, Issues, Points


class Domain(Struct, frozen=True):
    source: str
    issues: Issues


class Profile(Struct, frozen=True):
    source: str
    points: Points
    reserve: float
    discount: float = 1.0


def scenario_from(folder: str, profiles: Sequence[Profile], domains: Sequence[Domain]) -> BargainScenario:
    """The first profile takes seat A. The issues are the domain's, if it is there, and else the profiles'."""
    names = [PurePath(profile.source).name for profile in profiles]
    if len(profiles) > 2:
        raise ValueError(
            f"{folder} has {len(profiles)} profiles ({', '.join(names)}); name the two to play, A's first, "
            f"as {profiles[0].source},{names[1]}"
        )
    if len(profiles) < 2:
        found = (
            f"{profiles[0].source} is one seat's profile"
            if profiles
            else f"{domains[0].source} is only a domain"
        )
        raise ValueError(
            f"{found}, and a scenario takes two profiles: give a folder that has both, or FIRST,SECOND"
        )
    if len(domains) > 1:
        raise ValueError(f"{domains[0].source} and {domains[1].source} are both domains; give each a folder")
    first = profiles[0]
    domain = (
        domains[0] if domains else Domain(first.source, {i: tuple(row) for i, row in first.points.items()})
    )
    for profile in profiles:
        _require_same_issues(profile, domain)
    seated = dict(zip(SEATS, profiles, strict=True))
    return BargainScenario(
        domain.issues,
        points={seat: profile.points for seat, profile in seated.items()},
        reserve={seat: profile.reserve for seat, profile in seated.items()},
        discount={seat: profile.discount for seat, profile in seated.items()},
        roles={seat: PurePath(profile.source).stem for seat, profile in seated.items()},
    )


def _require_same_issues(profile: Profile, domain: Domain) -> None:
    both = f"{domain.source} and {profile.source}"
    if odd := profile.points.keys() ^ domain.issues.keys():
        raise ValueError(f"only one of {both} has the issue {min(odd)!r}")
    for issue, options in domain.issues.items():
        if odd := profile.points[issue].keys() ^ set(options):
            raise ValueError(f"only one of {both} has the option {min(odd)!r} for {issue!r}")
