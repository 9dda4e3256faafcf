"""The format `pairs`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf
from random import Random

from parley_protocol import Field, Fixture, Format
from parley_protocol.names import house_name


class Pairs(Format):
    summary = "Everyone plays one match, with a partner drawn at random; a house bot takes an odd seat"
    in_rounds = True

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        if not field.entrants:
            raise ValueError("there is nobody to seat")
        firsts, seconds = _sides(field, Random(field.seed))
        partners = _least_met(firsts, seconds, Counter(field.earlier))
        return [Fixture((first, partner), 1) for first, partner in zip(firsts, partners, strict=True)]


def _sides(field: Field, rng: Random) -> list[list[str]]:
    """Who takes each seat. Nobody changes seats, and a newcomer joins the shorter side."""
    roles = list(field.seats.values())
    fillers = [field.fillers.get(role, house_name("random")) for role in roles]
    kept = {name: side for lineup in field.earlier for side, name in enumerate(lineup)}
    if roles[0] != roles[1]:
        kept = {name: roles.index(role) for name, role in field.entrants.items()}
    names = sorted(field.entrants.keys() - fillers)
    rng.shuffle(names)
    sides = [[name for name in names if kept.get(name) == side] for side in (0, 1)]
    elsewhere = Counter(kept.get(name) for name in set(field.classmates) - {*names, *fillers})
    for name in names:
        if name not in kept:
            shorter = min((0, 1), key=lambda side: len(sides[side]) + elsewhere[side])
            sides[shorter].append(name)
    # A filler that is also an entrant is owed a match, even if no seat is odd.
    needs_seat = len(names) < len(field.entrants) and len(sides[0]) == len(sides[1])
    size = max(map(len, sides)) + needs_seat
    for side, filler in zip(sides, fillers, strict=True):
        side += [filler] * (size - len(side))
        rng.shuffle(side)
    return sides


def _least_met(firsts: Sequence[str], seconds: Sequence[str], met: Counter[tuple[str, ...]]) -> list[str]:
    """A partner for each of `firsts`. As many as possible get one of those that they have met least."""
    wishes = []
    for first in firsts:
        meetings = [inf if first == second else met[first, second] for second in seconds]
        fewest = min(meetings)
        wishes.append([place for place, count in enumerate(meetings) if count == fewest])
    taken_by: dict[int, int] = {}

    def seat(seeker: int, tried: set[int]) -> bool:
        """Take a free partner, or one whose holder can find another."""
        for place in sorted(wishes[seeker], key=taken_by.__contains__):
            if place not in tried:
                tried.add(place)
                if place not in taken_by or seat(taken_by[place], tried):
                    taken_by[place] = seeker
                    return True
        return False

    unlucky = [seeker for seeker in range(len(firsts)) if not seat(seeker, set())]
    free = [place for place in range(len(seconds)) if place not in taken_by]
    taken_by.update(zip(free, unlucky, strict=True))
    return [seconds[place] for place in sorted(taken_by, key=taken_by.__getitem__)]


PAIRS = Pairs()
