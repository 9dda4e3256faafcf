"""A tournament format."""

from collections.abc import Iterable

from parley_protocol import Field, Fixture, Format


class Neighbours(Format):
    summary = "Entrants sit in a ring, and each takes the first seat against the next"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        ring = list(field.entrants)
        if len(ring) < 2 or len(field.seats) != 2:
            raise ValueError("a ring needs a two-seat game and two or more entrants")
        pairs = zip(ring, ring[1:] + ring[:1], strict=True)
        return [Fixture(pair, field.settings.matches_per_pair) for pair in pairs]


NEIGHBOURS = Neighbours()
