"""Scenarios: drawing one, and what makes one playable wherever it came from."""

from collections import Counter
from itertools import pairwise
from random import Random
from string import ascii_lowercase

from msgspec.structs import replace

from parley_games.offers import SEATS
from parley_protocol.bargain import BargainRules, BargainScenario, Issues, Points

MOST_ISSUES = 100
MOST_OPTIONS = 5_000
"""Over all the issues."""
LONGEST_NAME = 200
LONGEST_BRIEF = 10_000
LARGEST_POINTS = 10**12

# Points are whole 1,024ths. Floats hold those exactly, so no sum creeps over 1.
_GRAINS = 1_024
# Two people plan an event. No option sounds better than another.
_TOPICS = {
    "City": "Athens Berlin Cairo Dublin Edinburgh Florence Geneva Helsinki Istanbul Jakarta "
    "Kyoto Lisbon Madrid Nairobi Oslo Prague Quito Riga Seoul Tunis",
    "Colour": "Amber Blue Crimson Denim Emerald Fuchsia Green Hazel Indigo Jade "
    "Khaki Lilac Maroon Navy Orange Pink Red Silver Teal Violet",
    "Dinner": "Biryani Burritos Couscous Curry Dumplings Falafel Goulash Kebabs Lasagne Moussaka "
    "Noodles Paella Pizza Ramen Risotto Salad Stew Sushi Tacos Tapas",
    "Flowers": "Asters Begonias Crocuses Daisies Freesias Geraniums Heather Irises Jasmine Lavender "
    "Lilies Marigolds Orchids Pansies Peonies Poppies Roses Sunflowers Tulips Violets",
    "Music": "Blues Classical Country Disco Flamenco Folk Funk Gospel Jazz Opera "
    "Polka Pop Punk Reggae Rock Salsa Samba Soul Swing Tango",
    "Outing": "Archery Bowling Canoeing Cinema Climbing Cycling Dancing Fishing Golf Hiking "
    "Karaoke Museum Picnic Pottery Riding Sailing Skating Swimming Tennis Theatre",
    "Pudding": "Baklava Brownies Cheesecake Crumble Custard Doughnuts Eclairs Flan Fudge Gelato "
    "Jelly Meringue Mousse Pancakes Pavlova Sorbet Strudel Tiramisu Trifle Waffles",
    "Speaker": "Actor Astronomer Baker Beekeeper Chemist Diver Engineer Farmer Geologist Historian "
    "Inventor Judge Linguist Magician Novelist Painter Pilot Poet Sculptor Vet",
    "Theme": "Autumn Carnival Circus Desert Fables Forest Harvest Islands Jungle Knights "
    "Lanterns Masks Mountains Ocean Pirates Railways Robots Space Spring Winter",
    "Venue": "Aquarium Barn Boat Castle Courtyard Farm Gallery Garden Hall Hotel "
    "Library Lighthouse Marquee Mill Orchard Pier Rooftop Studio Vineyard Warehouse",
}


def draw_scenario(rules: BargainRules, rng: Random) -> BargainScenario:
    """Each seat's best deal is worth 1, and its worst 0."""
    if rules.min_issues > rules.max_issues or rules.min_options > rules.max_options:
        raise ValueError("min_issues and min_options can't be above max_issues and max_options")
    count = rng.randint(rules.min_issues, rules.max_issues)
    sizes = [rng.randint(rules.min_options, rules.max_options) for _ in range(count)]
    lettered = {f"issue {number}": tuple(ascii_lowercase[:size]) for number, size in enumerate(sizes, 1)}
    issues = _named_issues(sizes) if rules.case else lettered
    opposition = rng.random()
    rankings: dict[str, Issues] = {seat: {} for seat in SEATS}
    for issue, options in issues.items():
        rankings["A"][issue] = ranking = _shuffled(options, rng)
        rankings["B"][issue] = ranking[::-1] if rng.random() < opposition else _shuffled(options, rng)
    return BargainScenario(
        issues,
        points={seat: _draw_points(issues, rankings[seat], rng) for seat in SEATS},
        reserve={seat: round(rng.uniform(0, rules.max_reserve), 3) for seat in SEATS},
        discount={seat: round(rng.uniform(rules.min_discount, 1), 3) for seat in SEATS},
    )


def with_other_secrets(scenario: BargainScenario, seat: str, rng: Random) -> BargainScenario:
    points: Points = {
        issue: {option: rng.random() for option in options} for issue, options in scenario.issues.items()
    }
    return BargainScenario(
        scenario.issues,
        points=scenario.points | {seat: points},
        reserve=scenario.reserve | {seat: rng.random()},
        discount=scenario.discount | {seat: rng.uniform(0.5, 1)},
        roles=scenario.roles,
        briefs=scenario.briefs and scenario.briefs | {seat: f"Brief {rng.random()}"},
    )


def _named_issues(sizes: list[int]) -> Issues:
    """With these numbers of options. Past ten issues, the event has a second day."""
    topics = [(f"{name}{day}", options) for day in ("", " on day 2") for name, options in _TOPICS.items()]
    return {name: tuple(options.split()[:size]) for (name, options), size in zip(topics, sizes, strict=False)}


def _draw_points(issues: Issues, rankings: Issues, rng: Random) -> Points:
    """`rankings` has each issue's options from worst to best."""
    cuts = [0, *sorted(rng.sample(range(1, _GRAINS), len(issues) - 1)), _GRAINS]
    points: Points = {}
    for (issue, options), (low, high) in zip(issues.items(), pairwise(cuts), strict=True):
        weight = high - low
        levels = [0, *sorted(rng.randint(0, weight) for _ in options[2:]), weight]
        grains = dict(zip(rankings[issue], levels, strict=True))
        points[issue] = {option: grains[option] / _GRAINS for option in options}
    return points


def _shuffled(options: tuple[str, ...], rng: Random) -> tuple[str, ...]:
    return tuple(rng.sample(options, len(options)))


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


def mismatch(points: Points, issues: Issues) -> str | None:
    """An issue or an option that only one of the two has, in words."""
    if odd := points.keys() ^ issues.keys():
        return f"issue {min(odd)!r}"
    for issue, options in issues.items():
        if odd := points[issue].keys() ^ set(options):
            return f"option {min(odd)!r} for {issue!r}"
    return None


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
    if odd := mismatch(points, scenario.issues):
        raise ValueError(f"the {odd} must be both among the issues and in the points of {who}")
    figures = (scenario.reserve[seat], *(value for options in points.values() for value in options.values()))
    if not all(abs(value) <= LARGEST_POINTS for value in figures):
        raise ValueError(f"the points and the reserve of {who} must lie within ±{LARGEST_POINTS:,}")
    if not 0 < (discount := scenario.discount[seat]) <= 1:
        raise ValueError(f"the discount of {who} is {discount:g}; it must be above 0, and at most 1")
    if len(scenario.briefs.get(seat, "")) > LONGEST_BRIEF:
        raise ValueError(f"the brief of {who} is longer than {LONGEST_BRIEF:,} characters")


def _check_name(name: str) -> None:
    if not 1 <= len(name) <= LONGEST_NAME:
        raise ValueError(f"a name has 1 to {LONGEST_NAME} characters, but {name[:40]!r} has {len(name):,}")
