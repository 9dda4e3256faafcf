"""Finds days, dates, ranges and times of day in English, and reads each as a period."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dateutil.parser import parserinfo

_CALENDAR = parserinfo()
_WHOLE_DAY = 24 * 60
_DAY_PARTS = {
    "morning": (5, 12),
    "breakfast": (6, 11),
    "brunch": (10, 13),
    **dict.fromkeys(("lunch", "lunchtime"), (12, 14.5)),
    "daytime": (8, 17),
    **dict.fromkeys(("afternoon", "matinee"), (12, 17)),
    **dict.fromkeys(("evening", "eve", "night", "dinner"), (17, 24)),
}
_DAY_GROUPS = {
    **dict.fromkeys(("weekend", "wknd"), (5, 6)),
    **dict.fromkeys(("weekday", "weeknight", "midweek"), (0, 4)),
    "school night": (6, 3),
}
# The days before and after its date that "the weekend of the 9th" may take in.
_STRETCHES = {"weekend": (1, 2), "week": (0, 6), "w/c": (0, 6)}
_PORTIONS = {
    "first week": (1, 7),
    "second week": (8, 14),
    "third week": (15, 21),
    "last week": (22, 31),
    "first weekend": (1, 8),
    "second weekend": (8, 15),
    "third weekend": (15, 22),
    "last weekend": (22, 31),
    "first two weeks": (1, 14),
    "last two weeks": (15, 31),
    "first half": (1, 15),
    "second half": (16, 31),
    **dict.fromkeys(("start", "beginning", "early"), (1, 10)),
    **dict.fromkeys(("mid", "middle"), (11, 20)),
    **dict.fromkeys(("late", "end"), (21, 31)),
}


def _either(*names: str) -> str:
    return f"(?:{'|'.join(sorted(names, key=len, reverse=True))})"


_WEEKDAY = _either(*(name for names in _CALENDAR.WEEKDAYS for name in names), "tues", "weds", "thurs?")
_MONTH = _either(*(name for names in _CALENDAR.MONTHS for name in names)) + r"\b"
_GROUP = rf"(?:{_either(*_DAY_GROUPS)}s?\b|(?:during|in) the week\b)"
_NAMED_DAY = rf"{_WEEKDAY}(?:(?<=day)s)?\b"
_NUMBER = r"(?:3[01]|[12]\d|0?[1-9])"
_NTH = rf"{_NUMBER}(?:st|nd|rd|th)\b(?! (?:floor|birthday|time|class|anniversary))"
_DAY = rf"(?:{_NTH}|{_NUMBER}\b(?![:.]\d| ?[ap]m\b| ?(?:quid|pounds|euros?|each|max|people|of us)\b))"
_YEAR = r"(?:,? 20\d\d\b)?"
_DATE = (
    rf"(?:20\d\d-\d\d-\d\d|\d\d?/\d\d?(?:/(?:20)?\d\d)?\b|\d\d?\.\d\d?\.20\d\d"
    rf"|(?:the )?{_DAY} ?(?:of )?{_MONTH}{_YEAR}|{_MONTH}\.? (?:the )?{_DAY}{_YEAR}|the {_DAY}|{_NTH})"
)
_POINT = (
    rf"(?:{_NAMED_DAY}[.,]? \(?{_DATE}|{_NAMED_DAY} {_DAY}(?! ?[-–] ?\d+ ?[ap]m)"
    rf"|{_DATE}(?: \({_NAMED_DAY}\))?|{_NAMED_DAY}"
    rf"|(?!may (?:be|not|have|need|contain|i|we)\b){_MONTH}{_YEAR})"
)
_FROM = r"(?<!apart )(?<!aside )(?<!stay away )(?<!keep away )from"
_TO = r"(?: ?[-–—] ?| (?:to|until|till?|through|thru) )"
_BOUND = rf"(?:before|after|(?:up )?(?:until|till?)(?: after)?|up to|by|{_FROM}|past|earlier than|later than)"
_DAYS = (
    rf"(?:(?:the )?(?P<stretch>weekend|week|w/c) (?:of |commencing |beginning )?(?P<around>{_DATE})"
    rf"|(?:the )?(?P<portion>{_either(*_PORTIONS)})(?: of| in)?[ -](?P<of_month>{_MONTH})"
    rf"|(?:{_FROM} |(?P<between>between ))?(?P<first>{_POINT}|{_DAY}(?={_TO}{_DATE}| and {_DATE}))"
    rf"(?(between)(?: and |{_TO})|{_TO})(?P<last>{_POINT}|{_DAY})"
    rf"|(?:(?P<bound>{_BOUND}) )?(?P<point>{_POINT})(?P<onwards> onwards?\b| or later\b)?"
    rf"|(?P<group>{_GROUP}))"
)
_HOUR = r"(?:2[0-3]|[01]?\d)(?:[:.][0-5]\d)?"
_CLOCK = rf"(?:{_HOUR} ?[ap]\.?m\b|(?:2[0-3]|[01]?\d):[0-5]\d\b|noon\b|midday\b)"
_LOOSE_CLOCK = (
    rf"(?:{_CLOCK}|{_HOUR}\b(?! ?(?:quid|pounds|euros?|each|max|people|hours?|min\w*|k|km|of us)\b))"
)
_TIME = (
    rf"(?:(?:from )?(?P<opens>{_LOOSE_CLOCK}){_TO}(?P<closes>{_CLOCK})"
    rf"|(?P<limit>{_BOUND}) (?P<edge>{_LOOSE_CLOCK})"
    rf"|(?:at )?(?P<clock>{_CLOCK})(?P<later> onwards?\b| or later\b)?"
    rf"|(?:in the |at )?(?P<part>{_either(*_DAY_PARTS)})s?\b)"
)
_PERIOD = re.compile(
    rf"(?<![\w£$€₹])(?=\w)(?P<days>{_DAYS})?(?:(?(days)(?:,? | [-–@] | \())(?P<time>{_TIME}))?", re.IGNORECASE
)


class Convention(NamedTuple):
    """How to read what people leave unsaid: "8/1", and "before 7"."""

    is_day_first: bool
    is_pm: bool


class Day(NamedTuple):
    """As much as is known of a day. Monday is 0."""

    weekday: int | None = None
    day: int | None = None
    month: int | None = None
    year: int | None = None


class Period(NamedTuple):
    first: Day | None
    last: Day | None
    """With only one of the two the period is open-ended, and with neither it is any day."""
    excludes_end: bool
    """ "Before the 9th" leaves the 9th out."""
    minutes: range | None
    """Of the day."""

    @property
    def ends(self) -> list[Day]:
        return [end for end in (self.first, self.last) if end]


class Phrase:
    """A period as somebody wrote it."""

    def __init__(self, match: re.Match[str]) -> None:
        self.start, self.end = match.span()
        self.text = match[0]
        self._parts = {name: text.lower() for name, text in match.groupdict().items() if text}
        self.has_days = "days" in self._parts

    def period(self, convention: Convention) -> Period:
        is_strict = self._parts.get("bound", "").startswith(("before", "after", "past", "earlier", "later"))
        return Period(*self._days(convention), is_strict, self._minutes(convention))

    def _days(self, convention: Convention) -> tuple[Day | None, Day | None]:
        parts = self._parts
        if "group" in parts:
            low, high = _DAY_GROUPS.get(parts["group"].removesuffix("s"), _DAY_GROUPS["weekday"])
            return Day(low), Day(high)
        if "portion" in parts:
            month, (low, high) = _day(parts["of_month"], convention), _PORTIONS[parts["portion"]]
            return month._replace(day=low), month._replace(day=high)
        if "stretch" in parts:
            day, (before, after) = _day(parts["around"], convention), _STRETCHES[parts["stretch"]]
            return day._replace(day=max((day.day or 1) - before, 1)), day._replace(day=(day.day or 1) + after)
        if "first" in parts:
            return _completed(_day(parts["first"], convention), _day(parts["last"], convention))
        if "point" not in parts:
            return None, None
        day = _day(parts["point"], convention)
        if "onwards" in parts or _opens(parts.get("bound", "")):
            return day, None
        return (None, day) if "bound" in parts else (day, day)

    def _minutes(self, convention: Convention) -> range | None:
        parts = self._parts
        if "part" in parts:
            return range(*(int(hour * 60) for hour in _DAY_PARTS[parts["part"]]))
        if "opens" in parts:
            closes = _minute(parts["closes"], convention.is_pm)
            opens = _minute(parts["opens"], _minute(parts["opens"], True) < closes)
            return range(opens, closes if closes > opens else _WHOLE_DAY)
        if "edge" in parts:
            edge = _minute(parts["edge"], convention.is_pm)
            return range(edge, _WHOLE_DAY) if _opens(parts["limit"]) else range(edge)
        if "clock" in parts:
            minute = _minute(parts["clock"], convention.is_pm)
            return range(minute, _WHOLE_DAY if "later" in parts else minute + 1)
        return range(17 * 60, _WHOLE_DAY) if "night" in parts.get("group", "") else None


def find_phrases(text: str) -> Iterator[Phrase]:
    return (Phrase(match) for match in _PERIOD.finditer(text) if match[0])


def as_phrase(text: str) -> Phrase | None:
    """The period, if the text is one and nothing else."""
    whole = " ".join(text.lower().split())
    forms = whole, re.sub(r"^(?:(?:on|in|at) )?(?:the (?=[a-z]))?", "", whole)
    return next((phrase for form in forms for phrase in find_phrases(form) if phrase.text == form), None)


def _opens(bound: str) -> bool:
    return bound in ("after", "from", "past", "later than")


def _day(text: str, convention: Convention) -> Day:
    words, numbers = re.findall(r"[a-z]{3,}", text), [int(each) for each in re.findall(r"\d+", text)]
    weekday = next((day for word in words if (day := _CALENDAR.weekday(word[:3])) is not None), None)
    month = next(filter(None, (_CALENDAR.month(word[:3]) for word in words)), None)
    year = next((number for number in numbers if number > 2000), None)
    if month or len(numbers) < 2:
        return Day(weekday, next((number for number in numbers if number <= 31), None), month, year)
    if numbers[0] == year:
        return Day(weekday, numbers[2], numbers[1], year)
    day, month = numbers[:2]
    if month > 12 or not (convention.is_day_first or day > 12):
        day, month = month, day
    return Day(weekday, day, month, 2000 + numbers[2] % 100 if numbers[2:] else None)


def _completed(first: Day, last: Day) -> tuple[Day, Day]:
    """In "8-10 Jan" and "Jan 8-10", one end gives the other its month."""
    wraps = (first.day or 0) > (last.day or 99)
    if first.day and last.month and not first.month:
        first = first._replace(month=(last.month - 1 - wraps) % 12 + 1)
    if last.day and first.month and not last.month:
        last = last._replace(month=(first.month - 1 + wraps) % 12 + 1)
    if last.year and not first.year:
        first = first._replace(year=last.year - ((first.month or 0) > (last.month or 0)))
    return first, last


def _minute(clock: str, is_pm: bool) -> int:
    hour, minute = [*map(int, re.findall(r"\d+", clock) or [12]), 0][:2]
    if half := re.search(r"([ap])\.?m$", clock):
        hour = hour % 12 + 12 * (half[1] == "p")
    elif is_pm and hour < 12 and not clock.startswith("0"):
        hour += 12
    return hour * 60 + minute
