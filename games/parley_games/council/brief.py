"""The group brief: an agenda made from the parties' own words, with no price or venue invented."""

from collections.abc import Iterable, Iterator, Sequence

from parley_games.council.matching.index import OptionIndex, Presence
from parley_games.council.matching.words import alternatives
from parley_games.council.wording import money, span
from parley_protocol.constraints import Constraints
from parley_protocol.council import Aliases, Issue, Option
from parley_protocol.mediation import Window
from parley_protocol.names import name_key

INCLUDE, EXCLUDE = "include", "exclude"


def shared_windows(everyone: Iterable[Constraints], currency: str | None) -> list[Window]:
    """One for each currency. Where the budgets don't overlap, `min` is above `max`."""
    by_currency: dict[str | None, list[Constraints]] = {}
    for each in everyone:
        if _floor(each) is not None or each.budget_max is not None:
            by_currency.setdefault(each.currency or currency, []).append(each)
    return [
        Window(
            max((floor for each in budgets if (floor := _floor(each)) is not None), default=None),
            min((each.budget_max for each in budgets if each.budget_max is not None), default=None),
            unit,
        )
        for unit, budgets in by_currency.items()
    ]


def _floor(constraints: Constraints) -> float | None:
    return None if constraints.budget_min_is_soft else constraints.budget_min


def is_open(window: Window) -> bool:
    return window.min is None or window.max is None or window.min <= window.max


def budget_issue(currency: str | None) -> str:
    return f"budget in {currency}" if currency else "budget"


def brief_issues(
    everyone: Sequence[Constraints], currency: str | None, aliases: Aliases
) -> tuple[Issue, ...]:
    budgets = list(_budget_issues(everyone, currency))
    taken = {name_key(issue.name) for issue in budgets}
    things = [
        Issue(f"{name} (as a feature)" if name_key(name) in taken else name, options)
        for name, options in _decisions(everyone, aliases)
    ]
    return (*budgets, *things)


def _budget_issues(everyone: Sequence[Constraints], currency: str | None) -> Iterator[Issue]:
    """An option's cost here is a spending limit that somebody named, in the issue's own currency."""
    windows = shared_windows(everyone, currency)
    for window in windows:
        limits = {
            limit
            for each in everyone
            for limit in (_floor(each), each.budget_max)
            if limit is not None and (each.currency or currency) == window.currency
        }
        if is_open(window):
            named = {span(window): max(limits) if window.max is None else window.max}
        else:
            # A limit outside the gap suits nobody whom the gap's nearer end does not.
            low, high = window.max or 0, window.min or 0
            named = {money(limit, window.currency): limit for limit in sorted(limits) if low <= limit <= high}
        yield Issue(
            budget_issue(window.currency if len(windows) > 1 else None),
            tuple(Option(name, limit) for name, limit in named.items()),
        )


def _decisions(everyone: Sequence[Constraints], aliases: Aliases) -> Iterator[tuple[str, tuple[Option, ...]]]:
    """Only a contested thing gets both options, which keeps the plans few however much is mentioned."""
    rejected = [side for each in everyone for term in each.reject for side in alternatives(term)]
    needed = _split_if_opposed([term for each in everyone for term in each.must_have], rejected, aliases)
    liked = _split_if_opposed([term for each in everyone for term in each.preferences], rejected, aliases)
    wanted = [*needed, *liked]
    things = list(dict.fromkeys([*wanted, *rejected]))
    index = _index(things, aliases)
    having = {thing: stated(index, thing, "has") for thing in things}
    opposed = set[int]().union(
        *(having[term] for term in rejected), *(stated(index, term, "lacks") for term in needed)
    )
    for number, thing in enumerate(things):
        # "AC" and "air conditioning" are one decision, under the name that came first.
        if any(other < number and number in having[things[other]] for other in having[thing]):
            continue
        include, exclude = Option(INCLUDE, tags=(thing,)), Option(EXCLUDE)
        if thing not in wanted:
            yield thing, (exclude,)
        else:
            yield thing, (exclude, include) if number in opposed else (include,)


def stated(index: OptionIndex, term: str, presence: Presence) -> set[int]:
    """A brief's options are wishes, so only what they say outright counts, and a vague one hides nothing."""
    findings = index.find_things(term).items()
    return {number for number, each in findings if each.presence == presence and each.basis == "tag"}


def _index(things: list[str], aliases: Aliases) -> OptionIndex:
    return OptionIndex([Issue("", tuple(Option("", tags=(thing,)) for thing in things))], aliases)


def _split_if_opposed(terms: list[str], rejected: list[str], aliases: Aliases) -> list[str]:
    """If somebody refuses coffee, "tea or coffee" is two decisions."""
    index = _index(terms, aliases)
    opposed = {number for term in rejected for number in stated(index, term, "has")}
    return [
        side
        for number, term in enumerate(terms)
        for side in (alternatives(term) if number in opposed else [term])
    ]
