"""The XML of Genius, which is often not well-formed."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser
from math import isfinite

from parley_games.bargain.files.profiles import Domain, Profile
from parley_games.bargain.scenarios import MOST_OPTIONS
from parley_protocol.bargain import Points

# Left alone, the parser would read "Time&notice" as holding the HTML entity "&not".
_BARE_AMPERSAND = re.compile(r"&(?!(amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_NONLINEAR_TAGS = ("hyperrectangle", "ufun", "utility_function")


@dataclass
class _Tag:
    name: str
    line: int
    attributes: dict[str, str]
    items: list["_Tag"] = field(default_factory=list)
    evaluator: "_Tag | None" = None

    def problem(self, cause: str) -> ValueError:
        return ValueError(f"line {self.line}: {cause}")

    @property
    def title(self) -> str:
        return repr(self.text("name"))

    def text(self, attribute: str) -> str:
        if not self.attributes.get(attribute):
            raise self.problem(f"<{self.name}> has no {attribute}")
        return self.attributes[attribute]

    def number(self, attribute: str) -> float:
        text = self.text(attribute)
        with suppress(ValueError):
            if isfinite(number := float(text)):
                return number
        raise self.problem(f"the {attribute} of <{self.name}> is {text[:40]!r}, which is not a number")


class _Document(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: defaultdict[str, list[_Tag]] = defaultdict(list)
        self.is_complete = False
        self._in_similarity = False
        self.feed(_BARE_AMPERSAND.sub("&amp;", text))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = _Tag(tag, self.getpos()[0], {name: value or "" for name, value in attrs})
        self.tags[tag].append(found)
        issues = self.tags["issue"]
        if tag in ("similarity_function", "issue"):
            self._in_similarity = tag == "similarity_function"
        elif issues and not self._in_similarity:
            if tag == "item":
                issues[-1].items.append(found)
            elif tag == "evaluator":
                issues[-1].evaluator = found
            elif tag == "range":
                issues[-1].attributes = found.attributes | issues[-1].attributes

    def handle_endtag(self, tag: str) -> None:
        if tag == "similarity_function":
            self._in_similarity = False
        elif tag == "utility_space":
            self.is_complete = True


def read_genius(text: str) -> Domain | Profile | None:
    """None for XML of another kind."""
    document = _Document(text)
    spaces = document.tags["utility_space"]
    if not spaces:
        return None
    if not document.is_complete:
        raise ValueError("it is cut short, and has no </utility_space>")
    nonlinear = [tag for tag in spaces if tag.attributes.get("type") == "nonlinear"]
    if nonlinear := nonlinear + [tag for name in _NONLINEAR_TAGS for tag in document.tags[name]]:
        raise nonlinear[0].problem("this profile is nonlinear, and bargain plays only additive ones")
    issues = _by(document.tags["issue"], "name")
    if document.tags["negotiation_template"]:
        return Domain({name: _options(issue) for name, issue in issues.items()})
    reserve, discount = _setting(document, "reservation"), _setting(document, "discount_factor")
    return Profile(_points(issues, document), reserve, discount or 1.0)


def _setting(document: _Document, name: str) -> float:
    alike = [found[0] for tag, found in document.tags.items() if found and tag[:6] == name[:6]]
    if alike and not document.tags[name]:
        raise alike[0].problem(f"<{alike[0].name}> would be ignored; write <{name}>")
    first, *others = document.tags[name] or [_Tag(name, 0, {"value": "0"})]
    for other in others:
        if other.number("value") != first.number("value"):
            raise other.problem(f"<{name}> has another value than on line {first.line}")
    return first.number("value")


def _by(tags: list[_Tag], attribute: str) -> dict[str, _Tag]:
    found: dict[str, _Tag] = {}
    for tag in tags:
        key = tag.text(attribute)
        if found.setdefault(key, tag) is not tag:
            raise tag.problem(f"the {tag.name} on line {found[key].line} has the {attribute} {key!r} too")
    return found


def _is_integer(issue: _Tag) -> bool:
    kinds = {issue.attributes.get(name, "").lower() for name in ("type", "vtype", "etype")} - {""}
    if unplayable := kinds - {"discrete", "integer"}:
        kind = "real-valued" if "real" in unplayable else f"of the type {min(unplayable)!r}"
        raise issue.problem(f"the issue {issue.title} is {kind}; bargain plays discrete and integer ones")
    # NegMAS lists the values of an integer issue, and still calls them integers.
    return "integer" in kinds and not issue.items


def _options(issue: _Tag) -> tuple[str, ...]:
    if not _is_integer(issue):
        return tuple(_by(issue.items, "value"))
    low, high = issue.number("lowerbound"), issue.number("upperbound")
    if low % 1 or high % 1 or not 0 <= high - low < MOST_OPTIONS:
        raise issue.problem(f"the bounds of {issue.title} must span 1 to {MOST_OPTIONS:,} whole numbers")
    return tuple(map(str, range(int(low), int(high) + 1)))


def _points(issues: dict[str, _Tag], document: _Document) -> Points:
    weights, numbered = _by(document.tags["weight"], "index"), _by(list(issues.values()), "index")
    # Genius gives the root's own weight no part in a utility.
    root = [objective.attributes.get("index") for objective in document.tags["objective"][:1]]
    for index, weight in weights.items():
        if index not in numbered and index not in root:
            raise weight.problem(f"weight {index} is of no issue; nested objectives can't be read")
    points: Points = {}
    for name, issue in issues.items():
        evaluations = _evaluations(issue)
        if issue.text("index") not in weights:
            raise issue.problem(f"the issue {name!r} has no <weight>")
        importance = weights[issue.text("index")].number("value")
        points[name] = {option: importance * evaluation for option, evaluation in evaluations.items()}
    return points


def _evaluations(issue: _Tag) -> dict[str, float]:
    """Each option's worth, before the issue's weight."""
    options = _options(issue)
    if _is_integer(issue):
        line = issue.evaluator
        if line is None or line.attributes.get("ftype", "linear") != "linear":
            raise issue.problem(f"the issue {issue.title} is nonlinear, or has no <evaluator>")
        if "parameter1" in line.attributes:
            # This older form is a line in the value itself, not in its distance from the lower bound.
            slope = line.number("parameter1")
            offset = line.number("parameter0") + slope * int(options[0])
        else:
            offset, slope = line.number("offset"), line.number("slope")
        return {option: min(max(offset + slope * step, 0), 1) for step, option in enumerate(options)}
    written = [item.number("evaluation") for item in issue.items]
    if min(written, default=0) < 0:
        raise issue.problem(f"the issue {issue.title} has a negative evaluation")
    largest = max(written, default=0) or 1
    return {option: evaluation / largest for option, evaluation in zip(options, written, strict=True)}
