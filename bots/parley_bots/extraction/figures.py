"""Numbers, ranges and currencies in all their spellings, each folded into one token."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from parley_bots.extraction.spelling import read_words
from parley_bots.extraction.tokens import Figure, Tag, Token

_CURRENCY_NAMES = {
    "USD": "$ us$ usd dollar dollars buck bucks",
    "GBP": "£ gbp pound pounds quid sterling",
    "EUR": "€ eur euro euros",
    "INR": "₹ inr rs rupee rupees rupaye",
    "JPY": "¥ jpy yen",
    "CNY": "cny rmb yuan",
    "CAD": "cad c$ ca$",
    "AUD": "aud a$ au$",
    "NZD": "nzd nz$",
    "SGD": "sgd s$ sg$",
    "HKD": "hkd hk$",
    "BRL": "brl r$ reais",
    "CHF": "chf francs",
    "AED": "aed dirham dirhams",
    "ZAR": "zar rand",
    "KRW": "₩ krw",
    "RUB": "₽ roubles rubles",
    "TRY": "₺ lira",
    "PHP": "₱ php",
    "THB": "฿ thb baht",
    "NGN": "₦ ngn naira",
    "VND": "₫ vnd",
    "PLN": "pln zł zloty",
    "MYR": "myr ringgit",
    **{code: code.lower() for code in ("SEK", "NOK", "DKK", "CZK", "MXN", "IDR", "PKR", "LKR", "KES")},
}
_CURRENCIES = {name: code for code, names in _CURRENCY_NAMES.items() for name in names.split()}
_NATIONS = {
    "us": "USD",
    "american": "USD",
    "canadian": "CAD",
    "australian": "AUD",
    "singapore": "SGD",
    "indian": "INR",
}
_SCALES = {
    **dict.fromkeys(("k", "thousand", "grand"), 1_000),
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), 100_000),
    **dict.fromkeys(("million", "mil", "mn"), 1_000_000),
    **dict.fromkeys(("crore", "crores", "cr"), 10_000_000),
    "hundred": 100,
}
_SCALES_OR_UNITS = {
    "l": 100_000,
    "m": 1_000_000,
}  # litres and metres, unless a currency or a budget says otherwise
_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = (
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELLED = {word: n for n, word in enumerate(_ONES + _TEENS, 1)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_SPELLED |= {f"{ten}-{one}": _SPELLED[ten] + _SPELLED[one] for ten in _TENS for one in _ONES}
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}(?:([.,])\d{2,3})*([.,])\d{3})(?:(?!\3)[.,](?P<part>\d+))?")
_PLAIN = re.compile(r"(?P<whole>\d+)(?:[.,](?P<part>\d+))?")
_MOST_WORDS = 24
_LARGEST = 10**15


@dataclass(frozen=True)
class _Sum:
    number: Decimal
    scale: int
    currency: str | None

    @property
    def value(self) -> float:
        return float(self.number * self.scale)


def fold_figures(words: Sequence[Token]) -> Iterator[Token]:
    texts = [word.text for word in words]
    at = 0
    while at < len(words):
        reader = _Reader(texts[at : at + _MOST_WORDS], after_budget="budget" in texts[max(at - 4, 0) : at])
        if figure := reader.figure():
            end = at + reader.at
            yield Token(
                Tag.NUMBER, " ".join(texts[at:end]), words[at].start, words[end - 1].end, figure=figure
            )
            at = end
        else:
            yield words[at]
            at += 1


def numbers_in(text: str) -> set[float]:
    """All but the small ones that are spelled out, as in "the two of us"."""
    figures = [(token.text, token.figure) for token in fold_figures(list(read_words(text))) if token.figure]
    written = [figure for spelling, figure in figures if spelling not in _ONES]
    return {number for figure in written for number in (figure.low, figure.value) if number is not None}


class _Reader:
    """Reads a figure from the start of some words.

    figure = ["between" | "from"] sum [("to" | "-" | "and") sum]
    sum    = [currency] number [scale] [currency]
    """

    def __init__(self, words: Sequence[str], after_budget: bool) -> None:
        self._words = words
        self._after_budget = after_budget
        self.at = 0

    def figure(self) -> Figure | None:
        opener = self._take("between", "from")
        first = self._sum()
        if not first:
            return None
        end_of_first = self.at
        joined = self._take("to", "-", "–", "—", "~") or (opener == "between" and self._take("and", "&"))
        if joined and (second := self._sum(is_money=first.scale > 1)) and (span := _range(first, second)):
            return span
        self.at = end_of_first
        return None if opener else Figure(first.value, currency=first.currency)

    def _sum(self, is_money: bool = False) -> _Sum | None:
        currency = self._currency()
        if currency:
            self._take("$")  # "CAD $40"
        number = self._digits() or self._spelled()
        if number is None:
            return None
        scale = self._scale(is_money or bool(currency) or self._after_budget)
        self._take("/-", "/=")
        # In "$5 $6" the second sign opens the next sum.
        if not (currency and self._peek(1)[:1].isdigit() and len(self._peek()) == 1):
            currency = self._currency() or currency
        return _Sum(number, scale, currency) if number * scale <= _LARGEST else None

    def _currency(self) -> str | None:
        if self._peek() in _NATIONS and self._peek(1) in _CURRENCIES:
            self.at += 2
            return _NATIONS[self._peek(-2)]
        return _CURRENCIES.get(self._take(*_CURRENCIES))

    def _scale(self, is_money: bool) -> int:
        if self._peek() in _SCALES_OR_UNITS and (is_money or self._peek(1) in _CURRENCIES):
            return _SCALES_OR_UNITS[self._take(*_SCALES_OR_UNITS)]
        return _SCALES.get(self._take(*_SCALES), 1)

    def _digits(self) -> Decimal | None:
        """Three digits after a separator are a group, whichever way the writer's country uses . and ,"""
        typed = re.sub(r"[\s'’]", "", self._peek())
        number = len(typed) <= 24 and (_GROUPED.fullmatch(typed) or _PLAIN.fullmatch(typed))
        if not number:
            return None
        self.at += 1
        return Decimal(f"{re.sub('[.,]', '', number['whole'])}.{number['part'] or 0}")

    def _spelled(self) -> Decimal | None:
        total = group = Decimal(0)
        if self._peek() == "half" and self._peek(1) == "a" and self._peek(2) in _SCALES:
            self.at, group = self.at + 2, Decimal("0.5")
        elif self._peek() == "a" and self._peek(1) in _SCALES:
            self.at, group = self.at + 1, Decimal(1)
        while True:
            word = self._peek()
            if word in _SPELLED:
                group += _SPELLED[word]
            elif word == "hundred" and group:
                group *= 100
            elif word in _SCALES and group and self._peek(1) in _SPELLED:
                total, group = total + group * _SCALES[word], Decimal(0)
            elif word == "and" and group and (self._peek(1), self._peek(2)) == ("a", "half"):
                self.at, group = self.at + 2, group + Decimal("0.5")
            elif not (word == "and" and self._peek(-1) == "hundred" and self._ends_with_tens()):
                return total + group or None
            self.at += 1

    def _ends_with_tens(self) -> bool:
        """True in "two hundred and fifty", but not in "between two hundred and five hundred"."""
        return self._peek(1) in _SPELLED and self._peek(2) != "hundred"

    def _peek(self, ahead: int = 0) -> str:
        return self._words[self.at + ahead] if 0 <= self.at + ahead < len(self._words) else ""

    def _take(self, *wanted: str) -> str:
        word = self._peek() if self._peek() in wanted else ""
        self.at += bool(word)
        return word


def _range(low: _Sum, high: _Sum) -> Figure | None:
    if low.scale == 1 and low.number <= high.number:  # "15-20k", but not "800-2k"
        low = replace(low, scale=high.scale)
    # A trailing code can narrow a sign, as in "$40-60 CAD".
    if low.value > high.value or (low.currency not in (None, "USD", high.currency) and high.currency):
        return None
    return Figure(high.value, low.value, high.currency or low.currency)
