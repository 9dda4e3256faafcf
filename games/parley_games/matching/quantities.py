"""Numbers in tags, such as "3 bedrooms" or "1h 30 away", and whether they keep within a limit."""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from parley_games.matching.vocabulary import split_words, stem
from parley_protocol.constraints import Limit, Period
from parley_protocol.council import Agenda, Option


class Unit(NamedTuple):
    name: str
    dimension: str
    size: float


UNITS = {
    spelling: Unit(name, dimension, size)
    for name, dimension, size, others in (
        ("minutes", "time", 1, "minute mins min"),
        ("hours", "time", 60, "hour hrs hr h"),
        ("metres", "distance", 1, "metre meters meter m"),
        ("km", "distance", 1000, "kms kilometres kilometre kilometers kilometer"),
        ("miles", "distance", 1609.344, "mile mi"),
    )
    for spelling in (name, *others.split())
}
DAYS_IN: dict[Period, float] = {"day": 1, "week": 7, "month": 365 / 12, "year": 365}
_PER = r"(?:\b(?:per|an?|each|every) |/ ?)"
_PERIODS: dict[Period, str] = {
    "day": rf"{_PER}(?:day|night)\b|(?<![a-z])(?:daily|nightly|pppn|pn)\b",
    "week": rf"{_PER}(?:week|wk)\b|(?<![a-z])(?:weekly|pp?p?w|p/w)\b",
    "month": rf"{_PER}(?:calendar )?(?:month|mo|mth)\b|(?<![a-z])(?:monthly|pcm|p/m)\b",
    "year": rf"{_PER}(?:year|annum|yr)\b|\b(?:yearly|annual|annually)\b",
}
_ANY_PERIOD = re.compile("|".join(f"(?P<{name}>{each})" for name, each in _PERIODS.items()), re.IGNORECASE)
_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = dict(zip(f"{_ONES} {_TEENS} {_TENS}".split(), (*range(1, 20), *range(20, 100, 10)), strict=True))
_NUMBER = r"\d{1,9}(?:,\d{3})*(?:\.\d+)?"
_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
QUANTITY = re.compile(
    rf"(?<![\w£$€₹.:/])(?:(?P<low>{_NUMBER}) ?(?:-|–|to) ?)?(?P<number>{_NUMBER})(?P<plus>\+)?"
    rf"(?:[ -]?(?P<unit>{_UNIT})(?![a-z])"
    r"(?: ?(?:and )?(?P<minutes>[0-5]?\d)(?: ?m(?:in(?:ute)?s?)?)?\b)?"
    r"|(?![\d:/]|\.\d|st\b|nd\b|rd\b|th\b| ?[ap]m\b))"
)
_SAME = {
    stem(word): name
    for name, words in {
        "bedroom": "br bdrm bhk",
        "bathroom": "bath",
        "people": "people person guest pax adult sleep seat seater fit hold capacity accommodate us",
        "": """travel travelling journey commute away trip distance time long length duration far door here
            a an the of to from for by in at on is up max about approx around each way one only just""",
    }.items()
    for word in words.split()
}
_MEANS = frozenset(map(stem, ("walk", "drive", "train", "bus", "flight", "ride", "cycle", "car")))


class Quantity(NamedTuple):
    low: float
    high: float
    unit: Unit | None
    subject: frozenset[str]
    label: str


def in_digits(text: str) -> str:
    """Lower-case text with its numbers spelled as digits."""
    text = re.sub(r"\bhalf (?:an |a )?hour\b", "30 minutes", text)
    text = re.sub(r"\b(?:an|one) hour and a half\b", "90 minutes", text)
    text = re.sub(r"\ban? (?=(?:hour|mile)\b)", "1 ", text)
    text = re.sub(r"[a-z]+", lambda word: str(_SPELLED.get(word[0], word[0])), text)
    return re.sub(r"\b([2-9])0[ -]([1-9])\b(?![.,]\d)", r"\1\2", text)


def subject_of(text: str) -> frozenset[str]:
    """What a number counts or measures. Words of travel are left out, since a bare time is taken for one."""
    words = (word.stem for word in split_words(re.sub(r"\bbed\b", "bedroom", text.lower())))
    return frozenset(_SAME.get(word, word) for word in words if word.isalpha()) - {""}


def measured(found: re.Match[str]) -> tuple[float, float, Unit | None]:
    """The two ends and the unit of a match of `QUANTITY`."""
    unit, high = UNITS.get(found["unit"]), float(found["number"].replace(",", ""))
    if found["minutes"] and unit and unit.name == "hours":
        high += int(found["minutes"]) / 60
    return float(found["low"].replace(",", "")) if found["low"] else high, high, unit


def quantities_of(option: Option) -> Iterator[Quantity]:
    for label in (*option.tags, option.name):
        for part in re.split(r"[;()]|, | (?:and|with) (?!\d+ ?min)", in_digits(label.lower())):
            if len(found := list(QUANTITY.finditer(part))) == 1:
                low, high, unit = measured(found[0])
                rest, is_more = re.subn(r"\b(?:over|more than|at least)\b|>", "", QUANTITY.sub(" ", part))
                rest, is_less = re.subn(r"\b(?:under|less than|within)\b|<", "", rest)
                high = inf if is_more or found[0]["plus"] else high
                yield Quantity(0 if is_less else low, high, unit, subject_of(rest), label)


def bears_on(limit: Limit, quantity: Quantity) -> bool:
    if unit := UNITS.get((limit.unit or "").lower()):
        return quantity.unit is not None and quantity.unit.dimension == unit.dimension
    subject = subject_of(f"{limit.what} {limit.unit or ''}")
    return subject <= quantity.subject if subject else quantity.unit is not None


def is_surely_about(limit: Limit, quantity: Quantity) -> bool:
    """A "5 min walk to the beach" may not be the journey that a limit means."""
    subject = subject_of(limit.what)
    return quantity.unit is None or quantity.subject - _MEANS <= subject <= quantity.subject


def keeps_within(limit: Limit, quantity: Quantity) -> bool | None:
    unit = UNITS.get((limit.unit or "").lower())
    scale = quantity.unit.size / unit.size if unit and quantity.unit else 1
    low, high = round(quantity.low * scale, 6), round(quantity.high * scale, 6)
    least, most = limit.at_least or 0, inf if limit.at_most is None else limit.at_most
    return False if high < least or low > most else True if least <= low and high <= most else None


def take_period(text: str) -> tuple[Period | None, str]:
    """What a price is for, as in "per week", and the text without those words."""
    found = _ANY_PERIOD.search(text)
    period = next((each for each in _PERIODS if found and found[each]), None)
    return period, _ANY_PERIOD.sub(" ", text, 1)


def periods_of_prices(agenda: Agenda) -> Iterator[tuple[float, Period | None]]:
    """Each option's cost, and the period that its labels, its issue or the context say that it is for."""
    for issue in agenda.issues:
        shared = take_period(issue.name)[0] or take_period(agenda.context)[0]
        for option in issue.options:
            # "Weekly cleaner" says nothing of the price, so a label counts only if it ends in the period.
            endings = (take_period(" ".join(label.split()[-2:])) for label in (option.name, *option.tags))
            own = (period for period, rest in endings if period and not rest[-1:].isalpha())
            yield option.cost or 0, next(own, shared)
