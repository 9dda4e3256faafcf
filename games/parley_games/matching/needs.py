"""Needs, refusals and limits, judged option by option. "Met" takes evidence: the rest is unknown."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar, NamedTuple

from parley_games.matching.index import Finding, Findings, OptionIndex, Presence
from parley_games.matching.periods import as_phrase
from parley_games.matching.quantities import bears_on, is_surely_about, keeps_within
from parley_games.matching.words import alternatives
from parley_games.wording import limit_text, shown
from parley_protocol.constraints import Limit
from parley_protocol.grid import OPTION, Cells, CheckResult, HardNeed, Way

_MATCHES: dict[Presence, str] = {"has": "matches", "lacks": "does not match", "maybe": "may or may not match"}


class Judgement(NamedTuple):
    verdict: CheckResult
    reason: str
    is_risky: bool = False
    is_assumed: bool = False


_MARKED_YES = Judgement("met", f"{OPTION} was marked Yes for them")


def cells_of(judgements: Mapping[int, Judgement]) -> tuple[Cells, ...]:
    alike: defaultdict[Judgement, list[int]] = defaultdict(list)
    for number, judgement in judgements.items():
        alike[judgement].append(number)
    return tuple(Cells(options=tuple(numbers), **each._asdict()) for each, numbers in alike.items())


class Term(ABC):
    """One thing or time that a person asks for or refuses."""

    wanted: ClassVar[Presence]

    def __init__(self, index: OptionIndex, term: str, is_allergy: bool = False) -> None:
        self.index, self.term, self.shown, self.is_allergy = index, term, shown(term), is_allergy
        self.topic = index.topic(term)
        self.is_negotiable = self.topic == "features" and not is_allergy
        self.findings = self._find()
        self._is_tied = any(each.basis != "hint" for each in self.findings.values())
        self.judgements = {number: each for span in self._spans() for number, each in self._judge(span)}

    def mark_yes(self, options: Collection[int], overrules_health: bool) -> None:
        for number in self.judgements.keys() & options:
            if overrules_health or self.is_negotiable or self.judgements[number].verdict != "violated":
                self.judgements[number] = _MARKED_YES

    @abstractmethod
    def need(self) -> HardNeed: ...

    @abstractmethod
    def judge_silent(self, number: int, others: list[Finding]) -> Judgement | None:
        """For an option that says nothing of the term, given what the others of its issue say."""

    def _find(self) -> Findings:
        sides = [self.index.find(side, wholly=self.wanted == "has") for side in alternatives(self.term)]
        merged = {
            number: _either([side.get(number) for side in sides]) for number in set[int]().union(*sides)
        }
        return {number: finding for number, finding in merged.items() if finding}

    def _spans(self) -> list[range]:
        """The issues that it bears on. If that can't be told, any of them may matter."""
        about = self.index.issues_about(self.topic)
        spans = enumerate(self.index.spans)
        return [
            s for n, s in spans if n in about or not self.findings.keys().isdisjoint(s)
        ] or self.index.undated

    def _judge(self, span: range) -> Iterator[tuple[int, Judgement]]:
        others = [self.findings[number] for number in span if number in self.findings]
        # Where the options are the things themselves, as "train" and "flight" are, a name is enough.
        is_by_name = self.topic == "features" and any(each.basis == "name" for each in others)
        for number in span:
            option = self.index.options[number]
            if finding := self.findings.get(number):
                yield number, self._judge_finding(option.name, finding)
            elif not self._is_tied:
                yield number, self.unknown(f"no option says anything of {self.shown}")
            elif not (option.tags or is_by_name):
                yield number, self.unknown(f"{OPTION} has no tags, so nothing is known of {self.shown}")
            elif judgement := self.judge_silent(number, others):
                yield number, judgement

    def unknown(self, reason: str, is_maybe: bool = False) -> Judgement:
        # A "maybe" is the worst of unknowns for a refusal, and the best for a need.
        return Judgement("unknown", reason, is_risky=is_maybe == (self.wanted == "lacks"))

    def _judge_finding(self, name: str, finding: Finding) -> Judgement:
        says = f'{OPTION} lists "{finding.label}"' if finding.label != name else f"it is {OPTION}"
        if finding.basis == "date":
            says = f"{OPTION} {_MATCHES[finding.presence]} {self.shown}"
        if finding.presence == "maybe" or (finding.presence == self.wanted and finding.is_qualified):
            reason = says if finding.basis == "date" else f"{says}, which leaves {self.shown} in doubt"
            return self.unknown(reason, finding.presence == "maybe")
        return Judgement("met" if finding.presence == self.wanted else "violated", says)


def _either(sides: list[Finding | None]) -> Finding | None:
    """One option's finding for "tea or coffee", from those for tea and for coffee."""
    present = (side for presence in ("has", "maybe") for side in sides if side and side.presence == presence)
    return next(present, sides[0] if all(sides) else None)


class Reject(Term):
    wanted = "lacks"

    def need(self) -> HardNeed:
        return HardNeed(
            kind="reject",
            value=self.term,
            text=f"rejects {self.shown}",
            cells=cells_of(self.judgements),
            remedy=f"put up with {self.shown}" if self.is_negotiable else None,
        )

    def judge_silent(self, number: int, others: list[Finding]) -> Judgement:
        if self.is_negotiable:
            return Judgement("met", f"{OPTION} does not list {self.shown}")
        return self.unknown(f"{OPTION} says nothing of {self.shown}")


class MustHave(Term):
    wanted = "has"

    def __init__(self, index: OptionIndex, term: str) -> None:
        self._without: set[int] = set()
        super().__init__(index, term)

    def need(self) -> HardNeed:
        may_have = (
            n for n, each in self.judgements.items() if each.verdict == "met" or n not in self._without
        )
        ask = "come at another time than" if as_phrase(alternatives(self.term)[0]) else "do without"
        return HardNeed(
            kind="must_have",
            value=self.term,
            text=f"must have {self.shown}",
            cells=cells_of(self.judgements),
            ways=(Way(tuple(may_have)),) if self._without else (),
            remedy=f"{ask} {self.shown}" if self.is_negotiable else None,
            is_unlisted=not any(each.presence == "has" for each in self.findings.values()),
        )

    def judge_silent(self, number: int, others: list[Finding]) -> Judgement | None:
        reason = f"{OPTION} does not list {self.shown}"
        having = {number for number, each in self.findings.items() if each.presence == "has"}
        offering = sum(not having.isdisjoint(span) for span in self.index.spans)
        if not any(each.presence == "has" for each in others):
            return None if offering and self.topic == "features" else self.unknown(reason)
        if self.topic != "features" or offering == 1:
            return Judgement("violated", reason)
        # Wifi on the train may or may not make up for none at the hotel.
        self._without.add(number)
        return self.unknown(reason)


def limit_need(index: OptionIndex, limit: Limit, marked_yes: Collection[int]) -> HardNeed:
    found = [[each for each in option if bears_on(limit, each)] for option in index.quantities]
    spans = [span for span in index.spans if any(found[number] for number in span)]
    # "Commute max 40" has no unit, so it can be compared only with tags that all use the same one.
    has_unit = bool(limit.unit) or len({each.unit for option in found for each in option}) == 1
    judgements = {}
    for number in (number for span in spans or index.undated for number in span):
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
            judgements[number] = Judgement("unknown", f"{says}, which leaves it in doubt", answers != {True})
    text = limit_text(limit)
    return HardNeed(
        kind="limit",
        value=text,
        text=f"needs {text}",
        cells=cells_of(judgements),
        remedy=f"give up on {text}",
    )


def ruled_out(index: OptionIndex, issue: str, option: str) -> HardNeed:
    """An option that the person said no to. Nobody knows why, so no fix asks them to relent."""
    numbers = index.numbers[issue]
    judgements = dict.fromkeys(numbers.values(), Judgement("met", f"the plan has {OPTION}"))
    judgements[numbers[option]] = Judgement("violated", f"{OPTION} was marked No for them")
    return HardNeed(kind="reject", value=option, text=f"rules out {option}", cells=cells_of(judgements))
