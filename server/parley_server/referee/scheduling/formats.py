"""The built-in formats. No server hosts those of local runs: a comparison repeats each scenario."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, permutations, product

from parley_protocol import Field, Fixture, Format, Meeting
from parley_protocol.names import is_house, name_key
from parley_server.referee.matches.log import Lineup

COMPARISON, ONE_MATCH, TRIAL = "comparison", "one_match", "trial"
_SEATS_TRIED = 2


class RoundRobin(Format):
    summary = "Everyone plays everyone, in both seats equally; larger tables rotate through the seats"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        if not _is_two_party(field):
            return _rotations(field)
        if len(field.entrants) < 2:
            raise ValueError(f"it takes two entrants to play, and there are {len(field.entrants)}")
        return _both_seats(_pairs(field), field)


class Gauntlet(Format):
    summary = "Each challenger plays every entrant that is not one"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        if not _is_two_party(field):
            raise ValueError("a gauntlet needs a two-party game")
        entered = {name_key(name): name for name in field.entrants}
        named = dict.fromkeys(name_key(name) for name in field.settings.challengers)
        challengers = [entered[key] for key in named if key in entered]
        others = [name for key, name in entered.items() if key not in named]
        if not challengers:
            listed = ", ".join(field.settings.challengers) or "none was named"
            hint = "; a house bot is named house:NAME" if any(map(is_house, field.entrants)) else ""
            raise ValueError(f"no challenger has joined ({listed}){hint}")
        if not others:
            raise ValueError("every entrant is a challenger, so there is nobody to challenge")
        return _both_seats(product(challengers, others), field)


class Ladder(Format):
    summary = "Keeps pairing whoever is connected, and corrects each mean for the opponents met"
    endless = True

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        if not _is_two_party(field):
            raise ValueError("a ladder needs a two-party game")
        return (Fixture(lineup, 1) for pair in _pairs(field) for lineup in (pair, pair[::-1]))

    def corrections(self, meetings: Iterable[Meeting]) -> Mapping[str, float]:
        # Here, so that other formats don't wait for numpy.
        from parley_server.referee.standings.corrections import for_an_average_opponent

        return for_an_average_opponent(meetings)


class Exhibition(Format):
    """Behind practice and mediations: one guest, or none, among house bots."""

    def __init__(self, guest_seat: str | None) -> None:
        self._guest_seat = guest_seat

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        house = [field.fillers.get(role, "") for role in field.seats.values()]
        lineups = [
            (*house[:place], guest, *house[place + 1 :])
            for guest, guest_role in field.entrants.items()
            for place, (seat, role) in enumerate(field.seats.items())
            if role == guest_role and not is_house(guest) and self._guest_seat in (None, seat)
        ] or [tuple(house)]
        if not all(map(all, lineups)):
            raise ValueError("this game has no house bot for one of its seats")
        return _shared_out(lineups, field)


class Comparison(Format):
    summary = "Each challenger takes each seat of its role in turn, against each of the others, or each other"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        challengers = field.settings.challengers
        opponents = [name for name in field.entrants if name not in challengers]
        planned: dict[Lineup, Fixture] = {}
        for name, opponent in product(challengers, opponents) if opponents else permutations(challengers, 2):
            fillers = {**field.fillers, field.entrants[opponent]: opponent}
            for fixture in _shared_out(_in_each_seat(name, field, fillers), field):
                planned.setdefault(fixture.lineup, fixture)
        return planned.values()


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


def _shared_out(lineups: Sequence[Lineup], field: Field) -> list[Fixture]:
    each, extra = divmod(field.settings.matches_per_pair, len(lineups))
    return [Fixture(lineup, each + (place < extra)) for place, lineup in enumerate(lineups)]


def _is_two_party(field: Field) -> bool:
    return len(field.seats) == 2 and len(set(field.seats.values())) == 1


def _pairs(field: Field) -> Iterable[tuple[str, str]]:
    if field.newcomer is None:
        return combinations(field.entrants, 2)
    return ((name, field.newcomer) for name in field.entrants if name != field.newcomer)


def _both_seats(pairs: Iterable[Sequence[str]], field: Field) -> Iterator[Fixture]:
    place = {name: index for index, name in enumerate(field.entry_order or field.entrants)}
    each, odd = divmod(field.settings.matches_per_pair, 2)
    for pair in pairs:
        first, second = sorted(pair, key=place.__getitem__)
        # An odd match goes to either seat by parity, so everyone opens about half of them.
        if (place[first] + place[second]) % 2 == 0:
            first, second = second, first
        yield Fixture((first, second), each + odd)
        yield Fixture((second, first), each)


def _rotations(field: Field) -> Iterator[Fixture]:
    """Slide a window round each role's entrants, so that each takes every seat of its role."""
    if not field.entrants:
        raise ValueError("nobody has joined")
    windows_by_role = []
    seat_counts = Counter(field.seats.values())
    for role, seats in seat_counts.items():
        ring = [name for name, entered_as in field.entrants.items() if entered_as == role]
        if len(ring) < seats and role not in field.fillers:
            raise ValueError(f"it takes {seats} entrants as {role} to play, and there are {len(ring)}")
        ring += [field.fillers.get(role, "")] * (seats - len(ring))
        windows_by_role.append(dict.fromkeys(tuple((ring * 2)[at : at + seats]) for at in range(len(ring))))
    for windows in product(*windows_by_role):
        queues = dict(zip(seat_counts, map(iter, windows), strict=True))
        lineup = tuple(next(queues[role]) for role in field.seats.values())
        yield Fixture(lineup, field.settings.matches_per_pair)


ROUND_ROBIN = RoundRobin()
GAUNTLET = Gauntlet()
LADDER = Ladder()
LOCAL_FORMATS: dict[str, Format] = {COMPARISON: Comparison(), ONE_MATCH: OneMatch(), TRIAL: UploadTrial()}
