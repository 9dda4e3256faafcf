"""The YAML of NegMAS. A `type` is only compared with names: nothing that a file names is imported."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from math import inf
from typing import Any

import msgspec
from msgspec import Struct

from parley_games.bargain.files.profiles import Domain, PlacedProfile, Profile
from parley_games.bargain.scenarios import MOST_ISSUES, MOST_OPTIONS
from parley_protocol.bargain import Issues, Points, min_worth

LONGEST_FILE = 1 << 20

_Value = str | int | float | bool
# Looked for before parsing, since a folder's statistics can run to megabytes.
_KIND = re.compile(r"""\btype["']?:\s*["']?[\w.]*(OutcomeSpace|Fun)""")
_LISTED_ISSUES = ("CategoricalIssue", "DiscreteOrdinalIssue", "DiscreteCardinalIssue")
_CURVES: dict[str, Callable[..., float]] = {
    "IdentityFun": lambda x: x,
    "ConstFun": lambda x, bias: bias,
    "LinearFun": lambda x, slope: slope * x,
    "AffineFun": lambda x, slope, bias=0: slope * x + bias,
    "QuadraticFun": lambda x, a2, a1, bias=0: a2 * x * x + a1 * x + bias,
}


class _Issue(Struct):
    name: _Value
    type: str
    values: list[_Value] | int


class _Space(Struct):
    issues: list[dict[str, Any]]


class _Additive(Struct):
    values: list[dict[Any, Any]] | dict[str, dict[Any, Any]] | None = None
    weights: list[float] | dict[str, float] | None = None
    bias: float = 0
    reserved_value: float | None = None


class _Discounted(Struct):
    ufun: dict[str, Any]
    discount: float | None = None
    factor: str = "step"
    dynamic_reservation: bool = True


def read_negmas(text: str) -> Domain | PlacedProfile | None:
    """None for YAML of another kind."""
    # Imported late, since every bot's process imports this game.
    import yaml

    if not _KIND.search(text):
        return None
    if len(text) > LONGEST_FILE:
        raise ValueError(f"it is longer than {LONGEST_FILE:,} characters")
    try:
        document = yaml.safe_load(text)
        if _kind(document).endswith("OutcomeSpace"):
            return Domain(_issues(document))
        return _profile(document) if "Fun" in _kind(document) else None
    # A tag such as !!int or !!timestamp lets any error of Python's own conversions through.
    except Exception as error:
        raise ValueError(" ".join(str(error).split())[:300]) from None


def _kind(node: object) -> str:
    kind = node.get("type") if isinstance(node, dict) else None
    return kind.rpartition(".")[2] if isinstance(kind, str) else ""


def _name(value: _Value) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _issues(document: dict[str, Any]) -> Issues:
    listed, issues = msgspec.convert(document, _Space).issues, Issues()
    if document.get("constraints"):
        raise ValueError("it has constraints, and in bargain every deal is allowed")
    if len(listed) > MOST_ISSUES:
        raise ValueError(f"it has over {MOST_ISSUES} issues")
    for node in listed:
        issue = msgspec.convert(node, _Issue)
        if _name(issue.name) in issues:
            raise ValueError(f"it has two issues called {issue.name!r}")
        issues[_name(issue.name)] = _options(issue, _kind(node))
    return issues


def _options(issue: _Issue, kind: str) -> tuple[str, ...]:
    match kind, issue.values:
        case "ContiguousIssue", int(count):
            values: list[_Value] | range = range(count)
        case "ContiguousIssue", [int(low), int(high)]:
            values = range(low, high + 1)
        case _, list(listed) if kind in _LISTED_ISSUES:
            values = listed
        case _:
            raise ValueError(f"{issue.name!r} is a {kind}; bargain plays lists and ranges of whole numbers")
    if not values or values[MOST_OPTIONS:]:
        raise ValueError(f"{issue.name!r} must have 1 to {MOST_OPTIONS:,} values")
    return tuple(map(_name, values))


def _profile(document: dict[str, Any]) -> PlacedProfile:
    discount = 1.0
    for key in ("constraints", "reserved_outcome"):
        if document.get(key):
            raise ValueError(f"it sets {key}, which bargain can't play")
    if _kind(document) == "ExpDiscountedUFun":
        outer = msgspec.convert(document, _Discounted, strict=False)
        document, discount = outer.ufun, outer.discount or 1.0
        if discount != 1 and (outer.factor != "relative_time" or not outer.dynamic_reservation):
            raise ValueError(
                "bargain discounts deals and reserves by the share of the match that has passed; "
                "if that is meant, write factor: relative_time and dynamic_reservation: true"
            )
    kind = _kind(document)
    if kind not in ("LinearAdditiveUtilityFunction", "AffineUtilityFunction", "LinearUtilityFunction"):
        raise ValueError(f"it is a {kind}, and bargain plays only additive utilities")
    # Not strictly, since YAML takes 1e-3 for text.
    utility = msgspec.convert(document, _Additive, strict=False)
    if (utility.values if kind == "LinearAdditiveUtilityFunction" else utility.weights) is None:
        raise ValueError("its values or its weights are missing")
    return partial(_placed, utility, discount)


def _placed(utility: _Additive, discount: float, issues: Issues) -> Profile:
    functions = _by_issue(utility.values or [{"type": "IdentityFun"}] * len(issues), issues, "values")
    weights = _by_issue(utility.weights or [1.0] * len(issues), issues, "weights")
    points, bias = Points(), utility.bias / max(len(issues), 1)
    for issue, options in issues.items():
        worths = _worths(functions[issue], issue, options)
        points[issue] = {option: weights[issue] * worth + bias for option, worth in worths.items()}
    reserve = utility.reserved_value
    # To NegMAS this means that no deal is worse than any deal.
    if reserve is None or reserve == -inf:
        reserve = min(0, min_worth(points))
    return Profile(points, reserve, discount)


def _by_issue(given: list[Any] | dict[str, Any], issues: Issues, what: str) -> Mapping[str, Any]:
    named = given if isinstance(given, dict) else dict(zip(issues, given, strict=False))
    if len(given) != len(issues) or named.keys() != issues.keys():
        raise ValueError(f"its {what} must have one entry for each issue: {', '.join(issues)}")
    return named


def _worths(function: dict[Any, Any], issue: str, options: tuple[str, ...]) -> dict[str, float]:
    kind = _kind(function)
    if kind in _CURVES:
        try:
            settings = {key: float(value) for key, value in function.items() if key != "type"}
            return {option: _CURVES[kind](float(option), **settings) for option in options}
        except (TypeError, ValueError, OverflowError):
            raise ValueError(
                f"the {kind} of {issue!r} needs its own settings, and numbers as values"
            ) from None
    if kind not in ("TableFun", ""):
        raise ValueError(f"{issue!r} is valued by a {kind}; use one of TableFun, {', '.join(_CURVES)}")
    mapping = msgspec.convert(function.get("mapping") if kind else function, dict[Any, float], strict=False)
    table = {_name(value): worth for value, worth in mapping.items()}
    if missing := [option for option in options if option not in table]:
        raise ValueError(f"the table of {issue!r} lacks the value {missing[0]!r}")
    return {option: table[option] for option in options}
