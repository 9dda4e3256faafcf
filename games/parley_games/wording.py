"""The council's figures and lists as people read them."""

import re
from collections.abc import Iterable

from parley_protocol.constraints import Limit
from parley_protocol.council import Plan
from parley_protocol.mediation import Window

_SIGNS = {"INR": "₹", "USD": "$", "EUR": "€", "GBP": "£"}
_CAPITALS = {"ac", "a/c", "tv", "gf", "df", "bbq", "dj", "ev", "usb", "hdmi", "ram", "ssd", "gb", "4k", "b&b"}


def shown(term: str) -> str:
    """A term is kept in lower case, and "ac" is read as "AC"."""
    term = re.sub(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day", lambda day: day[0].title(), term)
    return re.sub(r"[\w/&]+", lambda word: word[0].upper() if word[0] in _CAPITALS else word[0], term)


def currency_code(name: str) -> str:
    codes = {sign: code for code, sign in _SIGNS.items()}
    return codes.get(name, name.upper())


def figure(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").removesuffix(".")


def money(amount: float, currency: str | None) -> str:
    digits = figure(amount) if round(amount, 2) != amount or amount % 1 == 0 else f"{amount:,.2f}"
    return _SIGNS[currency] + digits if currency in _SIGNS else f"{digits} {currency or ''}".rstrip()


def span(window: Window) -> str:
    low, high = (None if end is None else money(end, window.currency) for end in (window.min, window.max))
    if low and high:
        return low if low == high else f"{low} to {high}"
    return f"up to {high}" if high else f"at least {low}"


def limit_text(limit: Limit) -> str:
    ends = (("at least", limit.at_least), ("at most", limit.at_most))
    bounds = " and ".join(f"{words} {figure(end)}" for words, end in ends if end is not None)
    return f"{bounds} {limit.unit} ({limit.what})" if limit.unit else f"{bounds} {limit.what}"


def listed(items: Iterable[str]) -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} and {last}" if most else last


def spelled(plan: Plan) -> str:
    return listed(f"{option} ({issue})" for issue, option in plan.items())
