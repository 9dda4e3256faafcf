"""The group brief: an agenda made from the parties' own words, with no price or venue invented."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from parley_games.matching.index import OptionIndex, Presence
from parley_games.matching.needs import bare_need
from parley_games.matching.periods import as_phrase
from parley_games.matching.quantities import subject_of
from parley_games.matching.vocabulary import alternatives
from parley_games.wording import figure, money, shown, span
from parley_protocol.constraints import Cells, Constraints, HardNeed, Limit, Numbers, TermKind, Way
from parley_protocol.council import Aliases, Issue, Option
from parley_protocol.mediation import Window
from parley_protocol.names import name_key

INCLUDE, EXCLUDE = "include", "exclude"
DAY = "day"
_WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def shared_windows(everyone: Iterable[Constraints], currency: str | None) -> list[Window]:
    """One for each currency. Where the budgets don't overlap, `min` is above `max`."""
    return [window for window, _ in _windows(everyone, currency)]


def _windows(everyone: Iterable[Constraints], currency: str | None) -> Iterator[tuple[Window, set[float]]]:
    """Each with all the limits that were named in its currency."""
    by_currency: dict[str | None, tuple[list[float], list[float]]] = {}
    for each in everyone:
        for side, limit in enumerate((None if each.budget_min_is_soft else each.budget_min, each.budget_max)):
            if limit is not None:
                by_currency.setdefault(each.currency or currency, ([], []))[side].append(limit)
    for unit, (floors, ceilings) in by_currency.items():
        yield Window(max(floors, default=None), min(ceilings, default=None), unit), {*floors, *ceilings}


def is_open(window: Window) -> bool:
    return window.min is None or window.max is None or window.min <= window.max


def _budget_issue(currency: str | None) -> str:
    return f"budget in {currency}" if currency else "budget"


def brief_issues(
    everyone: Sequence[Constraints], currency: str | None, aliases: Aliases
) -> tuple[Issue, ...]:
    figures = [*_budget_issues(everyone, currency), *_day_issue(everyone), *_limit_issues(everyone)]
    taken = {DAY, *(name_key(issue.name) for issue in figures)}
    things = [
        Issue(f"{name} (as a feature)" if name_key(name) in taken else name, options)
        for name, options in _decisions(everyone, aliases)
    ]
    return (*figures, *things)


def budget_costs(index: OptionIndex, currency: str | None) -> tuple[float, ...]:
    """A budget counts only the issue of its own currency."""
    own = index.numbers.get(_budget_issue(currency)) or index.numbers.get(_budget_issue(None), {})
    return tuple((option.cost or 0) * (n in own.values()) for n, option in enumerate(index.options))


def brief_need(index: OptionIndex, kind: TermKind, term: str, is_allergy: bool) -> HardNeed:
    """A brief includes or excludes each thing outright, so nothing in it is unknown."""
    need = bare_need(index, kind, term, is_allergy)
    included, left_out = f"the brief includes {shown(term)}", f"the brief leaves out {shown(term)}"
    if kind == "reject":
        cells = Cells("violated", included, listing(index, term))
        return replace(need, cells=(cells,), reasons={"met": left_out})
    ways = (Way(listing(index, side), listing(index, side, "lacks")) for side in alternatives(term))
    return replace(need, ways=tuple(ways), reasons={"met": included, "violated": left_out})


def listing(index: OptionIndex, term: str, presence: Presence = "has") -> Numbers:
    return tuple(sorted({n for side in alternatives(term) for n in _stated(index, side, presence)}))


def is_a_day(term: str) -> bool:
    return all(phrase and phrase.has_days for phrase in map(as_phrase, alternatives(term)))


def _day_issue(everyone: Sequence[Constraints]) -> Iterator[Issue]:
    """The dates and times that somebody asked for, or else the days of the week."""
    wanted = [term for each in everyone for term in (*each.must_have, *each.preferences) if is_a_day(term)]
    if wanted or any(is_a_day(term) for each in everyone for term in each.reject):
        week = _index(list(_WEEK), {})
        sides = (side for term in wanted for side in alternatives(term))
        dates = [shown(side) for side in sides if not week.having(side)]
        yield Issue(DAY, tuple(map(Option, {name_key(name): name for name in dates or _WEEK}.values())))


def _limit_issues(everyone: Sequence[Constraints]) -> Iterator[Issue]:
    """An option for each figure named. If any figure suits everyone, one of those does."""
    alike: dict[frozenset[str], list[Limit]] = {}
    for limit in (limit for each in everyone for limit in each.limits):
        alike.setdefault(subject_of(limit.what), []).append(limit)
    for limits in alike.values():
        ends = ((end, each) for each in limits for end in (each.at_least, each.at_most) if end is not None)
        names = (" ".join(filter(None, (figure(end), each.unit, each.what))) for end, each in ends)
        yield Issue(f"limit on {limits[0].what}", tuple(map(Option, dict.fromkeys(names))))


def _budget_issues(everyone: Sequence[Constraints], currency: str | None) -> Iterator[Issue]:
    """An option's cost here is a spending limit that somebody named, in the issue's own currency."""
    windows = list(_windows(everyone, currency))
    for window, limits in windows:
        if is_open(window):
            named = {span(window): max(limits) if window.max is None else window.max}
        else:
            # A limit outside the gap suits nobody whom the gap's nearer end does not.
            low, high = window.max or 0, window.min or 0
            named = {money(limit, window.currency): limit for limit in sorted(limits) if low <= limit <= high}
        options = tuple(Option(name, limit) for name, limit in named.items())
        yield Issue(_budget_issue(window.currency if len(windows) > 1 else None), options)


def _decisions(everyone: Sequence[Constraints], aliases: Aliases) -> Iterator[tuple[str, tuple[Option, ...]]]:
    """Only a contested thing gets both options, which keeps the plans few however much is mentioned."""

    def named(terms: Iterable[Sequence[str]]) -> list[str]:
        return [term for given in terms for term in given if not is_a_day(term)]

    refused = named((*each.reject, *each.allergies) for each in everyone)
    rejected = [side for term in refused for side in alternatives(term)]
    needed = _split_if_opposed(named(each.must_have for each in everyone), rejected, aliases)
    liked = _split_if_opposed(named(each.preferences for each in everyone), rejected, aliases)
    wanted = [*needed, *liked]
    things = list(dict.fromkeys([*wanted, *rejected]))
    index = _index(things, aliases)
    having = {thing: _stated(index, thing) for thing in things}
    opposed = {number for term in rejected for number in having[term]}
    opposed |= {number for term in needed for number in _stated(index, term, "lacks")}
    for number, thing in enumerate(things):
        # "AC" and "air conditioning" are one decision, under the name that came first.
        if any(other < number and number in having[things[other]] for other in having[thing]):
            continue
        include, exclude = Option(INCLUDE, tags=(thing,)), Option(EXCLUDE)
        if thing not in wanted:
            yield thing, (exclude,)
        else:
            yield thing, (exclude, include) if number in opposed else (include,)


def _stated(index: OptionIndex, term: str, presence: Presence = "has") -> set[int]:
    """A brief's options are wishes, so only what they say outright counts, and a vague one hides nothing."""
    findings = index.find_things(term).items()
    return {number for number, each in findings if each.presence == presence and each.basis == "tag"}


def _index(things: list[str], aliases: Aliases) -> OptionIndex:
    return OptionIndex([Issue("", tuple(Option("", tags=(thing,)) for thing in things))], aliases)


def _split_if_opposed(terms: list[str], rejected: list[str], aliases: Aliases) -> list[str]:
    """If somebody refuses coffee, "tea or coffee" is two decisions."""
    index = _index(terms, aliases)
    opposed = {number for term in rejected for number in listing(index, term)}
    return [side for n, term in enumerate(terms) for side in (alternatives(term) if n in opposed else [term])]
