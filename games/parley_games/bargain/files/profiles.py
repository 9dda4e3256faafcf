"""Formats that keep each seat's preferences in a file of its own."""

from collections.abc import Callable, Mapping
from itertools import combinations
from pathlib import PurePath

from msgspec import Struct

from parley_games.bargain.scenarios import mismatch
from parley_games.offers import SEATS
from parley_protocol.bargain import BargainScenario, Issues, Points
from parley_protocol.helpers.text import naming

MOST_PROFILES = 32


class Domain(Struct, frozen=True):
    issues: Issues


class Profile(Struct, frozen=True):
    points: Points
    reserve: float
    discount: float = 1.0


PlacedProfile = Callable[[Issues], Profile]
"""A profile that knows its issues only by their places, and so needs the domain."""


def paired(folder: PurePath, parts: Mapping[str, object], is_in_set: bool) -> list[BargainScenario]:
    """A scenario for each pair of the profiles among a folder's files. The first of a pair takes seat A."""
    domains = [(source, part.issues) for source, part in parts.items() if isinstance(part, Domain)]
    if len(domains) > 1:
        raise ValueError(f"{domains[0][0]} and {domains[1][0]} are both domains; give each a folder")
    origin, issues = domains[0] if domains else ("", Issues())
    profiles: dict[str, Profile] = {}
    for source, part in parts.items():
        if isinstance(part, Profile):
            profiles[source] = part
        elif callable(part):
            if not domains:
                raise ValueError(f"{source} needs the file of its issues too; give their folder")
            with naming(source):
                profiles[source] = part(issues)
    if not (profiles or domains):
        return []
    _require_pairs(folder, list(profiles), MOST_PROFILES if is_in_set else 2)
    if not domains:
        origin = next(iter(profiles))
        issues = {issue: tuple(options) for issue, options in profiles[origin].points.items()}
    for source, profile in profiles.items():
        if odd := mismatch(profile.points, issues):
            raise ValueError(f"only one of {origin} and {source} has the {odd}")
    scenarios = []
    for pair in combinations(profiles, 2):
        seated = {seat: profiles[source] for seat, source in zip(SEATS, pair, strict=True)}
        roles = [PurePath(source).stem for source in pair]
        scenario = BargainScenario(
            issues,
            points={seat: profile.points for seat, profile in seated.items()},
            reserve={seat: profile.reserve for seat, profile in seated.items()},
            discount={seat: profile.discount for seat, profile in seated.items()},
            roles=dict(zip(SEATS, roles, strict=True)),
            name=folder.name + f" ({' and '.join(roles)})" * (len(profiles) > 2),
        )
        scenarios.append(scenario)
    return scenarios


def _require_pairs(folder: PurePath, sources: list[str], most: int) -> None:
    names = [PurePath(source).name for source in sources]
    if len(sources) > most:
        raise ValueError(
            f"{folder} has {len(sources)} profiles ({', '.join(names)}); name the two to play, A's first, "
            f"as {sources[0]},{names[1]}"
        )
    if len(sources) < 2:
        found = f"{sources[0]} is one seat's profile" if sources else f"{folder} has only a domain"
        raise ValueError(
            f"{found}, and a scenario takes two profiles: give a folder that has both, or FIRST,SECOND"
        )
