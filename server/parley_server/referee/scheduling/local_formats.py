"""The formats of local runs. No server hosts them: a comparison deals each scenario more than once."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import permutations, product

from parley_protocol import Field, Fixture, Format
from parley_protocol.names import is_house
from parley_server.referee.matches.log import Lineup

COMPARISON, ONE_MATCH, TRIAL = "comparison", "one_match", "trial"
_SEATS_TRIED = 2


class Comparison(Format):
    summary = "Each challenger takes each seat of its role in turn, against each of the others, or each other"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        challengers = field.settings.challengers
        opponents = [name for name in field.entrants if name not in challengers]
        planned: dict[Lineup, int] = {}
        for name, opponent in product(challengers, opponents) if opponents else permutations(challengers, 2):
            fillers = {**field.fillers, field.entrants[opponent]: opponent}
            lineups = _in_each_seat(name, field, fillers)
            each, extra = divmod(field.settings.matches_per_pair, len(lineups))
            for place, lineup in enumerate(lineups):
                planned.setdefault(lineup, each + (place < extra))
        return (Fixture(lineup, matches) for lineup, matches in planned.items())


class OneMatch(Format):
    summary = "The entrants take the seats in order, and house bots any that are left"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        names, seats = list(field.entrants), list(field.seats.items())
        empty = [field.fillers.get(role, "") for _, role in seats[len(names) :]]
        if len(names) > len(seats):
            raise ValueError(f"the seats are {', '.join(field.seats)}, and {len(names)} bots were given")
        if not all(empty):
            seat, _ = seats[len(names) + empty.index("")]
            raise ValueError(f"the rule set has no house bot for {seat}; give a bot for it, such as 'random'")
        return [Fixture((*names, *empty), 1)]


class UploadTrial(Format):
    summary = "The one entrant takes each seat of its role in turn, and house bots the others"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        (name,) = field.entrants
        return (Fixture(lineup, 1) for lineup in _in_each_seat(name, field, field.fillers)[:_SEATS_TRIED])


def without_names(lineup: Sequence[str], challengers: Container[str]) -> list[str]:
    """What a comparison's scenario depends on, so that all its challengers and opponents get the same."""
    return ["user" if name in challengers else name if is_house(name) else "opponent" for name in lineup]


def _in_each_seat(name: str, field: Field, fillers: Mapping[str, str]) -> list[Lineup]:
    """Where nobody fills a role, the entrant plays it too."""
    return [
        tuple(name if seat == taken else fillers.get(role, name) for seat, role in field.seats.items())
        for taken, own_role in field.seats.items()
        if own_role == field.entrants[name]
    ]


LOCAL_FORMATS: dict[str, Format] = {COMPARISON: Comparison(), ONE_MATCH: OneMatch(), TRIAL: UploadTrial()}
