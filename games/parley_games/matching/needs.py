"""Needs, refusals and limits, judged option by option. "Met" takes evidence: the rest is unknown."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from parley_games.matching.index import Finding, Findings, OptionIndex, Presence, having
from parley_games.matching.quantities import bears_on, is_surely_about, keeps_within
from parley_games.matching.vocabulary import alternatives
from parley_games.wording import limit_text, shown
from parley_protocol.constraints import OPTION, Cells, CheckResult, HardNeed, Limit, TermKind, Way

_MATCHES: dict[Presence, str] = {"has": "matches", "lacks": "does not match", "maybe": "may or may not match"}


class Judgement(NamedTuple):
    verdict: CheckResult
    reason: str
    is_risky: bool = False
    is_assumed: bool = False


_MARKED_YES = Judgement("met", f"{OPTION} was marked Yes for them")


def _grouped(judgements: Mapping[int, Judgement]) -> tuple[Cells, ...]:
    """Options that were judged alike share their cells."""
    alike: defaultdict[Judgement, list[int]] = defaultdict(list)
    for number, judgement in judgements.items():
        alike[judgement].append(number)
    return tuple(Cells(options=tuple(numbers), **each._asdict()) for each, numbers in alike.items())


def bare_need(index: OptionIndex, kind: TermKind, term: str, is_allergy: bool) -> HardNeed:
    """What is asked, with no option judged yet."""
    verb, remedy = ("must have", "do without") if kind == "must_have" else ("rejects", "put up with")
    need = HardNeed(kind=kind, value=term, text=f"{verb} {shown(term)}", remedy=f"{remedy} {shown(term)}")
    return replace(need, remedy=None) if is_allergy or index.topic(term) != "features" else need


class Term:
    """One thing or time that a person asks for or refuses."""

    def __init__(self, index: OptionIndex, kind: TermKind, term: str, is_allergy: bool) -> None:
        self.index, self.term, self.shown, self.is_allergy = index, term, shown(term), is_allergy
        self.topic = index.topic(term)
        self._need = bare_need(index, kind, term, is_allergy)
        self.is_negotiable = self._need.remedy is not None
        self._wanted = "has" if kind == "must_have" else "lacks"
        self._findings = _either([index.find(side, kind == "must_have") for side in alternatives(term)])
        self._bases = {each.basis for each in self._findings.values()}
        if self.is_negotiable and kind == "must_have" and "date" in self._bases:
            self._need = replace(self._need, remedy=f"come at another time than {self.shown}")
        self._having = having(self._findings)
        self._without: set[int] = set()
        """The options that lack it, where another issue's may make up for that."""

    def need(self, marked_yes: Container[int], overrules_health: bool) -> HardNeed:
        spans = self.index.spans_about(self.topic, self._findings)
        judgements = {number: each for span in spans for number, each in self._judge(span)}
        for number, each in judgements.items():
            may_overrule = overrules_health or self.is_negotiable or each.verdict != "violated"
            judgements[number] = _MARKED_YES if may_overrule and number in marked_yes else each
        may_have = (n for n, each in judgements.items() if each.verdict == "met" or n not in self._without)
        return replace(
            self._need,
            cells=_grouped(judgements),
            ways=(Way(tuple(may_have)),) if self._without else (),
            is_unlisted=self._wanted == "has" and not self._having,
        )

    def unknown(self, reason: str, is_maybe: bool = False) -> Judgement:
        # A "maybe" is the worst of unknowns for a refusal, and the best for a need.
        return Judgement("unknown", reason, is_risky=is_maybe == (self._wanted == "lacks"))

    def refusal_in_silence(self, number: int, others: list[Finding]) -> Judgement:
        """For an option that says nothing of what is refused, given what the others of its issue say."""
        if self.is_negotiable:
            return Judgement("met", f"{OPTION} does not list {self.shown}")
        return self.unknown(f"{OPTION} says nothing of {self.shown}")

    def _need_in_silence(self, number: int, span: range) -> Judgement | None:
        reason = f"{OPTION} does not list {self.shown}"
        offering = [each for each in self.index.spans if not self._having.isdisjoint(each)]
        if span not in offering:
            return None if offering and self.topic == "features" else self.unknown(reason)
        if self.topic != "features" or len(offering) == 1:
            return Judgement("violated", reason)
        # Wifi on the train may or may not make up for none at the hotel.
        self._without.add(number)
        return self.unknown(reason)

    def _judge(self, span: range) -> Iterator[tuple[int, Judgement]]:
        others = [self._findings[number] for number in span if number in self._findings]
        # Where the options are the things themselves, as "train" and "flight" are, a name is enough.
        is_by_name = self.topic == "features" and any(each.basis == "name" for each in others)
        for number in span:
            option = self.index.options[number]
            if finding := self._findings.get(number):
                yield number, self._judge_finding(option.name, finding)
            elif self._bases <= {"hint"}:
                yield number, self.unknown(f"no option says anything of {self.shown}")
            elif not (option.tags or is_by_name):
                yield number, self.unknown(f"{OPTION} has no tags, so nothing is known of {self.shown}")
            elif self._wanted == "lacks":
                yield number, self.refusal_in_silence(number, others)
            elif judgement := self._need_in_silence(number, span):
                yield number, judgement

    def _judge_finding(self, name: str, finding: Finding) -> Judgement:
        says = f'{OPTION} lists "{finding.label}"' if finding.label != name else f"it is {OPTION}"
        if finding.basis == "date":
            says = f"{OPTION} {_MATCHES[finding.presence]} {self.shown}"
        if finding.presence == "maybe" or (finding.presence == self._wanted and finding.is_qualified):
            reason = says if finding.basis == "date" else f"{says}, which leaves {self.shown} in doubt"
            return self.unknown(reason, finding.presence == "maybe")
        return Judgement("met" if finding.presence == self._wanted else "violated", says)


def _either(sides: list[Findings]) -> Findings:
    """The findings for "tea or coffee", from those for tea and for coffee."""
    findings = {number: each for number, each in sides[0].items() if all(number in side for side in sides)}
    for presence in ("maybe", "has"):
        for side in reversed(sides):
            findings |= {number: each for number, each in side.items() if each.presence == presence}
    return findings


def limit_need(index: OptionIndex, limit: Limit, marked_yes: Container[int]) -> HardNeed:
    found = [[each for each in option if bears_on(limit, each)] for option in index.quantities]
    spans = index.spans_about("features", (number for number, each in enumerate(found) if each))
    # "Commute max 40" has no unit, so it can be compared only with tags that all use the same one.
    has_unit = bool(limit.unit) or len({each.unit for option in found for each in option}) == 1
    judgements = {}
    for number in chain(*spans):
        sure = [each for each in found[number] if has_unit and is_surely_about(limit, each)]
        answers = {keeps_within(limit, each) for each in sure or found[number]}
        says = f'{OPTION} lists "{", ".join(each.label for each in sure or found[number])}"'
        if number in marked_yes:
            judgements[number] = _MARKED_YES
        elif not answers:
            judgements[number] = Judgement("unknown", f"{OPTION} gives no figure for {limit.what}")
        elif sure and answers in ({True}, {False}):
            judgements[number] = Judgement("met" if True in answers else "violated", says)
        else:
            reason = f"{says}, which leaves it in doubt"
            judgements[number] = Judgement("unknown", reason, is_risky=answers != {True})
    text, cells = limit_text(limit), _grouped(judgements)
    return HardNeed(kind="limit", value=text, text=f"needs {text}", cells=cells, remedy=f"give up on {text}")


def ruled_out(index: OptionIndex, issue: str, option: str) -> HardNeed:
    """An option that the person said no to. Nobody knows why, so no fix asks them to relent."""
    numbers = index.numbers[issue]
    judgements = dict.fromkeys(numbers.values(), Judgement("met", f"the plan has {OPTION}"))
    judgements[numbers[option]] = Judgement("violated", f"{OPTION} was marked No for them")
    return HardNeed(kind="reject", value=option, text=f"rules out {option}", cells=_grouped(judgements))
