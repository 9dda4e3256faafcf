"""Compares a period with options that are dates or times. What neither side states is never assumed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from dateutil.parser import isoparse
from dateutil.rrule import DAILY, rrule

from parley_games.matching.periods import Convention, Day, Period, Phrase, as_phrase, find_phrases
from parley_protocol.council import Option

_CONVENTIONS = [Convention(*each) for each in product((True, False), repeat=2)]
# In a name such as "The Sun Inn" these are no dates.
_ALSO_WORDS = {"sun", "may", "march", "mar", "sat", "wed"}
_AFTERNOON = re.compile(r"\b(?:1[3-9]|2[0-3]):\d\d")
_YEAR = 12 * 31
_LONGEST_STAY = 62
_LEAP_YEAR = 2000

Answer = bool | None
"""None is "can't tell"."""


class _Slot(NamedTuple):
    """When one option takes place."""

    days: tuple[Day, ...]
    times: tuple[range, ...]


class _Calendar:
    """One way to read an issue's options, with what only all of them together can tell."""

    def __init__(self, slots: tuple[_Slot, ...]) -> None:
        self.slots = slots
        days = [day for slot in slots for day in slot.days]
        self.by_number: defaultdict[int | None, set[Day]] = defaultdict(set)
        for day in days:
            self.by_number[day.day].add(day)
        self.is_one_month = len({day.month for day in days}) == 1
        weekdays = [day.weekday or 0 for day in sorted(days, key=_place)]
        self.is_one_week = weekdays == sorted(weekdays)

    def answer(self, period: Period, slot: _Slot, wholly: bool) -> Answer:
        parts: list[Answer] = []
        if period.ends:
            parts.append(_combined([_covers(period, day, self) for day in slot.days], wholly))
        if period.minutes is not None:
            parts.append(_combined([_overlaps(period.minutes, each) for each in slot.times], wholly))
        if parts == [True, False] and len(period.ends) == 1:
            return None  # "till Tuesday lunchtime" may speak of lunchtimes, or of all the time until then
        return False if False in parts else None if None in parts else True


class Schedule:
    """When each option of one issue takes place."""

    def __init__(self, options: Sequence[Option]) -> None:
        phrases = list(map(_phrases_of, options))
        # Beside "15:00", "10:00" is in the morning.
        is_24_hour = any(_AFTERNOON.search(phrase.text) for option in phrases for phrase in option)
        readings = {
            (each.is_day_first, tuple(_slot(option, each) for option in phrases))
            for each in _CONVENTIONS
            if not (each.is_pm and is_24_hour)
        }
        calendars = {slots: _Calendar(slots) for _, slots in readings}
        self._calendars = [(is_day_first, calendars[slots]) for is_day_first, slots in readings]
        self.has_days = any(phrase.has_days for option in phrases for phrase in option)
        timed = sum(bool(slot.times) for slot in next(iter(calendars)))
        # One "night market" among the restaurants doesn't make them times of day.
        self.has_times = timed > 0 and (self.has_days or 2 * timed > len(options))

    def bears_on(self, phrase: Phrase) -> bool:
        return self.has_days if phrase.has_days else self.has_times

    def answers(self, phrase: Phrase, wholly: bool) -> list[Answer]:
        """Whether each option falls in the period, `wholly` or in part."""
        pairs = {
            (phrase.period(Convention(is_day_first, is_pm)), calendar)
            for is_day_first, calendar in self._calendars
            for is_pm in (True, False)
        }
        readings = [[each.answer(period, slot, wholly) for slot in each.slots] for period, each in pairs]
        # A reading that tells no option from another is not the one that was meant.
        telling = [answers for answers in readings if len(set(answers)) > 1] or readings
        return [each[0] if len(set(each)) == 1 else None for each in zip(*telling, strict=True)]


def _slot(phrases: Sequence[Phrase], convention: Convention) -> _Slot:
    periods = [phrase.period(convention) for phrase in phrases]
    days = tuple(day for period in periods for day in _days_of(period))
    return _Slot(days, tuple(period.minutes for period in periods if period.minutes))


def _phrases_of(option: Option) -> list[Phrase]:
    other_words = _ALSO_WORDS - {option.name.strip().lower()}
    in_name = (each for each in find_phrases(option.name) if each.text.lower() not in other_words)
    return [*in_name, *filter(None, map(as_phrase, option.tags))]


def _combined(answers: list[Answer], wholly: bool) -> Answer:
    if True in answers and not wholly:
        return True
    return answers[0] if len(set(answers)) == 1 else None


def _overlaps(period: range, option: range) -> Answer:
    if option.start >= period.stop or option.stop <= period.start:
        return False
    return True if period.start <= option.start and option.stop <= period.stop else None


def _days_of(period: Period) -> list[Day]:
    first, last = period.first, period.last
    if not (first and last):
        return [Day()] if period.ends else []
    if first.day and first.month and last.day:
        return _dates(first, last)
    if first == last:
        return [first]
    if first.day and last.day and first.day < last.day:
        return [Day(_later(first.weekday, n), first.day + n) for n in range(last.day - first.day + 1)]
    if first.weekday is not None and last.weekday is not None:
        return [Day(_later(first.weekday, n)) for n in range((last.weekday - first.weekday) % 7 + 1)]
    return [Day()]


def _dates(first: Day, last: Day) -> list[Day]:
    try:
        start = isoparse(f"{first.year or _LEAP_YEAR}-{first.month:02}-{first.day:02}")
    except ValueError:
        return [Day()]
    weekday = start.weekday() if first.weekday is None and first.year else first.weekday
    days = []
    for count, date in enumerate(rrule(DAILY, start, count=_LONGEST_STAY)):
        days.append(Day(_later(weekday, count), date.day, date.month, first.year and date.year))
        if 0 <= (_place(days[-1]) - _place(last)) % _YEAR < 3:
            return days
    return [*days, Day()]


def _later(weekday: int | None, days: int) -> int | None:
    return None if weekday is None else (weekday + days) % 7


def _place(day: Day) -> int:
    return 31 * (day.month or 0) + (day.day or 0)


def _covers(period: Period, day: Day, calendar: _Calendar) -> Answer:
    by_date, by_weekday = _covers_date(period, day, calendar), _covers_weekday(period, day, calendar)
    end = period.ends[0]
    if not (end.day or end.month):
        return by_weekday
    if by_date is None:  # "Friday the 8th" is surely not a Saturday, but may be another Friday
        return by_weekday if by_weekday is False or day.day is None else None
    # "Friday the 9th" is a slip if the 9th is a Saturday, and either half may be the one that was meant.
    weekdays = {each.weekday for each in calendar.by_number[end.day] if end.month in (None, each.month)}
    is_slip = period.first == period.last and end.weekday is not None and weekdays - {None, end.weekday}
    return None if is_slip and (by_date or by_weekday) else by_date


def _covers_date(period: Period, day: Day, calendar: _Calendar) -> Answer:
    ends = period.ends
    if all(end.year and day.year and end.year != day.year for end in ends) and len(ends) == 2:
        return False
    if all(end.month for end in ends) and day.month:
        if all(end.day for end in ends) and day.day:
            return _in_cycle(period, [_place(end) for end in ends], _place(day), _YEAR)
        if any(end.month == day.month and end.day for end in ends):
            return None
        return _in_cycle(period, [end.month or 0 for end in ends], day.month, 12)
    if not (all(end.day for end in ends) and day.day):
        return None
    within = _in_line(period, [end.day or 0 for end in ends], day.day)
    if period.first == period.last:
        return None if within and len({each.month for each in calendar.by_number[day.day]}) > 1 else within
    return within if calendar.is_one_month else None


def _covers_weekday(period: Period, day: Day, calendar: _Calendar) -> Answer:
    ends = [end.weekday for end in period.ends]
    if day.weekday is None or None in ends:
        return None
    if len(ends) == 1 and not calendar.is_one_week:  # "until Tuesday", but of which week?
        return None
    return _in_line(period, [end or 0 for end in ends], day.weekday)


def _in_line(period: Period, ends: list[int], value: int) -> bool:
    if len(ends) == 2:
        low, high = ends
        return low <= value <= high if low <= high else not high < value < low
    return (value - ends[0] if period.first else ends[0] - value) >= period.excludes_end


def _in_cycle(period: Period, ends: list[int], value: int, length: int) -> bool:
    """An open end reaches half a year, so that January comes after December."""
    if len(ends) == 2:
        return _in_line(period, ends, value)
    return period.excludes_end <= (value - ends[0] if period.first else ends[0] - value) % length < length / 2
