"""Budgets, and limits on other numbers."""

import re
from math import nan
from typing import NamedTuple

from parley_bots.extraction.patterns import WORDS, has_only
from parley_games.matching.index import OptionIndex
from parley_games.matching.quantities import QUANTITY, bears_on, in_digits, measured, subject_of, take_period
from parley_games.wording import limit_text, money
from parley_protocol.constraints import LONGEST_TERM, MOST_AMOUNT, Limit, Period
from parley_protocol.helpers.numerals import readings

_CURRENCY_NAMES = {
    "USD": "$ us$ dollar dollars buck bucks",
    "GBP": "£ pound pounds quid",
    "EUR": "€ euro euros",
    "INR": "₹ rs rs. rupee rupees",
    "JPY": "¥ yen",
    "CNY": "rmb yuan",
    "CAD": "c$ ca$",
    "AUD": "a$ au$",
    "NZD": "nz$",
    "SGD": "s$",
    "HKD": "hk$",
    "BRL": "r$ reais",
    "CHF": "francs",
    "AED": "dirham dirhams",
    "ZAR": "rand",
    "KRW": "₩",
    "RUB": "₽ roubles",
    "PHP": "₱",
    "THB": "฿ baht",
    "NGN": "₦ naira",
    "VND": "₫",
    "PLN": "zł zloty",
    "MYR": "ringgit",
    **dict.fromkeys(("SEK", "NOK", "DKK", "CZK", "MXN", "IDR", "PKR", "LKR", "KES"), ""),
}
_CURRENCIES = {"₺": "TRY", "lira": "TRY"} | {
    name: code for code, names in _CURRENCY_NAMES.items() for name in (code.lower(), *names.split())
}
_SCALES = {
    "hundred": 1e2,
    "k": 1e3,
    "thousand": 1e3,
    "grand": 1e3,
    "lakh": 1e5,
    "lac": 1e5,
    "million": 1e6,
    "crore": 1e7,
}
_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_SUM = re.compile(
    rf"(?<![\w.:/])(?:(?P<before>{_CURRENCY}) ?\$?)?(?P<digits>\d(?:[\d.,]{{0,24}}\d)?(?: \d{{3}}\b)*)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})s?\b)?(?:/-)?(?: ?(?P<after>{_CURRENCY})(?![a-z\d]))?"
)
_FLOOR = re.compile(r"\b(?:at least|min|minimum|or more)\b|\+")
_CEILING = re.compile(r"\b(?:max|maximum|most|tops|up ?to|limit|cap|capped|ceiling|within|or less)\b")
_MORE = re.compile(r"\b(?:more|higher|over|above|exceed|exceeding|past|beyond|longer|further)\b")
_LESS = re.compile(r"\b(?:less|fewer|under|below|cheaper|lower)\b")
_DENIAL = re.compile(
    r"\b(?:no|not|nothing|nowhere|cant|wont|dont|(?:should|must|would|could)nt|refuse|unable|too)\b"
)
_OF_MONEY = re.compile(r"\b(?:budget|spend|pay|afford|price|cost|rent)\b")
_PAST = re.compile(r"\b(?:last|paid|spent|was|were|blew|owe|owes|earn)\b")
_HEADS = re.compile(
    r"(?:for|between) (?:the |all )?(?P<count>[1-9]\d?) (?:of us|people)|for (?P<bare>[2-9])$"
    r"|for (?:both of us|us both|me and my \w+)|(?:per|a) couple|paying for my \w+(?: too| as well)?"
)
_EACH = re.compile(r"\b(?:each|pp|a head|per head|per person|my share|my total)\b")
_SHARED = re.compile(r"\b(?:total|altogether|between us|of us|for us|paying for|me and)\b")
_COUNTED = frozenset(("bedroom", "bathroom", "people"))


class Sum(NamedTuple):
    at_least: float | None
    at_most: float | None
    currency: str | None
    period: Period | None
    is_total: bool = False


def figure_text(figure: Sum | Limit) -> str:
    if isinstance(figure, Limit):
        return limit_text(figure)[:LONGEST_TERM]
    bound, amount = ("least", figure.at_least or 0) if figure.at_most is None else ("most", figure.at_most)
    return f"at {bound} {money(amount, figure.currency)}"


def read_figure(clause: str, sentence: str, index: OptionIndex) -> tuple[Sum | Limit, bool] | None:
    """The clause's budget or limit, and whether it says nothing else."""
    return _read_sum(clause, sentence) or _read_limit(clause, index)


def numbers_in(text: str) -> set[float]:
    """Each as it is written, and with its scale: "5k" gives 5 and 5,000."""
    sums = list(_SUM.finditer(in_digits(text.lower())))
    return {number for each in sums for number in (_number(each["digits"]), _value(each, each))}


def currency_in(text: str) -> str | None:
    names = (each["after"] or each["before"] for each in _SUM.finditer(text.lower()))
    return _CURRENCIES.get(next(filter(None, names), ""))


def says_head_count(clause: str) -> bool:
    return bool(_HEADS.fullmatch(in_digits(clause).removeprefix("i am ")))


def _read_sum(clause: str, sentence: str) -> tuple[Sum, bool] | None:
    """A head count may be in another clause of the sentence."""
    period, text = take_period(_HEADS.sub(" ", in_digits(clause)))
    sums = list(_SUM.finditer(text))
    priced = [each for each in sums if each["before"] or each["after"]]
    is_range = len(sums) == 2 and text[sums[0].end() : sums[1].start()].strip() in ("-", "–", "to", "and")
    sums = sums if is_range else priced or sums
    if len(sums) != 1 + is_range or _PAST.search(text):
        return None
    rest = f"{text[: sums[0].start()]} {text[sums[-1].end() :]}"
    is_plain = has_only("money", rest)
    is_floor = _is_floor(rest, is_plain)
    is_each, is_scaled = _EACH.search(rest), sums[-1]["scale"] and "have" not in rest
    is_cued = is_floor is not None or _OF_MONEY.search(rest) or is_each or is_scaled
    if not (priced or (is_plain and is_cued)):
        return None
    share = None if is_each else _HEADS.search(in_digits(sentence))
    heads = int(share["count"] or share["bare"] or 2) if share else 1
    low, high = (_value(each, sums[-1]) / heads for each in (sums[0], sums[-1]))
    if not low <= high <= MOST_AMOUNT:
        return None
    least, most = low if is_range or is_floor else None, None if is_floor and not is_range else high
    is_total = not (share or is_each) and bool(_SHARED.search(sentence))
    # "I can't do £30" gives no limit, only a sum that is past it.
    is_plain &= is_floor is not None or not _DENIAL.search(rest)
    return Sum(least, most, currency_in(text), period, is_total), is_plain


def _read_limit(clause: str, index: OptionIndex) -> tuple[Limit, bool] | None:
    text = in_digits(clause)
    if len(found := list(QUANTITY.finditer(text))) != 1:
        return None
    low, high, unit = measured(found[0])
    rest = f"{text[: found[0].start()]} {'+' * bool(found[0]['plus'])} {text[found[0].end() :]}"
    tagged = [each for option in index.quantities for each in option]
    known = _COUNTED.union(*(each.subject for each in tagged))
    words = [word for word in re.findall(r"[^\s,:+-]+", rest) if word not in WORDS["limit"]]
    named = [word for word in words if subject_of(word) <= known]
    is_floor = _is_floor(rest, named == words or not unit)
    if not (unit or named) or (is_floor is None and not index.options):
        return None
    counted = subject_of(" ".join(named))
    what = "people" if counted == {"people"} else " ".join(named) or (unit.dimension if unit else "")
    is_count, is_stated = bool(counted) and not unit, is_floor is not None
    if is_floor is None:
        is_floor, is_stated = is_count, not unit and bool(re.search(r"\b(?:needs?|must|has to)\b", rest))
    # Of things that are counted, "more than 3" is at least 4.
    step = bool(is_count and not _DENIAL.search(rest) and re.search(r"\b(?:than|over|under)\b", rest))
    least = low + step if is_floor or (low < high and not unit) else None
    most = max(high - step, 0) if not is_floor or low < high else None
    limit = Limit(what[:LONGEST_TERM], least, most, unit and unit.name)
    is_plain = is_stated and named == words
    return (limit, is_plain) if is_plain or any(bears_on(limit, each) for each in tagged) else None


def _is_floor(words: str, is_sure: bool) -> bool | None:
    """Whether the words make their number the least or the most. None if they do neither.

    Unknown words may turn a comparison round, as in "I'm out if it's over £70", so then it is the most.
    """
    if _FLOOR.search(words) or _CEILING.search(words):
        return bool(_FLOOR.search(words))
    if _MORE.search(words) or _LESS.search(words):
        return is_sure and bool(_MORE.search(words)) != bool(_DENIAL.search(words))
    return None


def _value(amount: re.Match[str], last: re.Match[str]) -> float:
    """In "2 to 3 lakh", the last sum gives the first its scale."""
    number = _number(amount["digits"])
    scale = amount["scale"] or (last["scale"] if number <= _number(last["digits"]) else "")
    return round(number * _SCALES.get(scale, 1), 6)


def _number(digits: str) -> float:
    """Money has no third decimal, so 1,200 and 1.200 are both twelve hundred. NaN is no number at all."""
    return float(max(readings(digits).values(), default=nan))
