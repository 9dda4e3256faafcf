"""Needs and refusals, judged option by option. "Met" takes evidence: what can't be shown is unknown."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parley_games.council.brief import stated
from parley_games.council.matching.index import Finding, Findings, Presence
from parley_games.council.matching.words import alternatives, key_of
from parley_games.council.plans import Catalog, Mask, Plans
from parley_games.council.validator import Rule
from parley_games.council.wording import shown
from parley_protocol.constraints import Constraints
from parley_protocol.council import Plan
from parley_protocol.mediation import CheckResult

_MATCHES: dict[Presence, str] = {"has": "matches", "lacks": "does not match", "maybe": "may or may not match"}


class Judgement(NamedTuple):
    verdict: CheckResult
    reason: str


class OptionRule(Rule):
    """A rule that holds for a plan if it holds for each of the plan's options."""

    value: str

    def __init__(self, catalog: Catalog, judgements: dict[int, Judgement]) -> None:
        self._catalog = catalog
        self.judgements = judgements
        """By option number, for the options that it bears on."""

    def broken(self, plans: Plans) -> Mask:
        return self._include(plans, "violated")

    def unknown(self, plans: Plans) -> Mask:
        return self._include(plans, "unknown") & ~self.broken(plans)

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        plans = Plans.of(self._catalog, plan)
        verdict: CheckResult = (
            "violated" if self.broken(plans)[0] else "unknown" if self.unknown(plans)[0] else "met"
        )
        chosen = [self.judgements[number] for number in self._catalog.row(plan) if number in self.judgements]
        reasons = [each.reason for each in chosen if each.verdict == verdict] or [
            each.reason for each in chosen
        ]
        return verdict, "; ".join(dict.fromkeys(reasons)) or f"nothing in the plan lists {shown(self.value)}"

    def _include(self, plans: Plans, verdict: CheckResult) -> Mask:
        return plans.include(
            self._catalog.mask([n for n, each in self.judgements.items() if each.verdict == verdict])
        )


class _TermRule(OptionRule):
    _wanted: ClassVar[Presence]

    def __init__(self, catalog: Catalog, term: str, confirmed: Iterable[int] = ()) -> None:
        self._catalog, self.value, self._term = catalog, term, shown(term)
        self._topic = catalog.index.topic(term)
        self._findings = self._find()
        self.is_negotiable = self._topic == "features"
        self._is_tied = any(each.basis != "hint" for each in self._findings.values())
        judgements = {number: each for span in self._spans() for number, each in self._judge_issue(span)}
        for number in judgements.keys() & confirmed:
            judgements[number] = Judgement("met", f"{catalog.options[number].name} was marked Yes for them")
        super().__init__(catalog, judgements)

    def at_risk(self, plans: Plans) -> Mask:
        open_to_doubt = (
            n for n, each in self._findings.items() if each.presence == "maybe" and n in self.judgements
        )
        doubted = plans.include(
            self._catalog.mask([n for n in open_to_doubt if self.judgements[n].verdict == "unknown"])
        )
        # A "maybe" is the worst of unknowns for a refusal, and the best for a need.
        return doubted if self._wanted == "lacks" else self.unknown(plans) & ~doubted

    def is_assumed(self, plans: Plans) -> Mask:
        stated = {number for number, each in self._findings.items() if each.basis != "inference"}
        return plans.include(self._catalog.mask(self.judgements.keys() - stated))

    @abstractmethod
    def _judge_silent(self, number: int, others: list[Finding]) -> Judgement | None:
        """For an option that says nothing of the term, given what the others of its issue say."""

    def _find(self) -> Findings:
        index = self._catalog.index
        sides = [index.find(side, wholly=self._wanted == "has") for side in alternatives(self.value)]
        merged = {
            number: _either([side.get(number) for side in sides]) for number in set[int]().union(*sides)
        }
        return {number: finding for number, finding in merged.items() if finding}

    def _spans(self) -> list[range]:
        """The issues that it bears on. If that can't be told, any of them may matter."""
        spans, index = self._catalog.spans, self._catalog.index
        about = index.issues_about(self._topic)
        if found := [s for n, s in enumerate(spans) if n in about or not self._findings.keys().isdisjoint(s)]:
            return found
        return [span for span, when in zip(spans, index.schedules, strict=True) if not when.has_days] or spans

    def _judge_issue(self, span: range) -> Iterator[tuple[int, Judgement]]:
        others = [self._findings[number] for number in span if number in self._findings]
        # Where the options are the things themselves, as "train" and "flight" are, a name is enough.
        is_by_name = self._topic == "features" and any(each.basis == "name" for each in others)
        for number in span:
            option = self._catalog.options[number]
            if finding := self._findings.get(number):
                yield number, self._judge_finding(option.name, finding)
            elif not self._is_tied:
                yield number, Judgement("unknown", f"no option says anything of {self._term}")
            elif not (option.tags or is_by_name):
                yield (
                    number,
                    Judgement("unknown", f"{option.name} has no tags, so nothing is known of {self._term}"),
                )
            elif judgement := self._judge_silent(number, others):
                yield number, judgement

    def _judge_finding(self, name: str, finding: Finding) -> Judgement:
        says = f'{name} lists "{finding.label}"' if finding.label != name else f"it is {name}"
        if finding.basis == "date":
            says = f"{name} {_MATCHES[finding.presence]} {self._term}"
        if finding.presence == "maybe" or (finding.presence == self._wanted and finding.is_qualified):
            return Judgement(
                "unknown", says if finding.basis == "date" else f"{says}, which leaves {self._term} in doubt"
            )
        return Judgement("met" if finding.presence == self._wanted else "violated", says)


def _either(sides: list[Finding | None]) -> Finding | None:
    """One option's finding for "tea or coffee", from those for tea and for coffee."""
    present = (side for presence in ("has", "maybe") for side in sides if side and side.presence == presence)
    return next(present, sides[0] if all(sides) else None)


class Reject(_TermRule):
    kind = "reject"
    _wanted = "lacks"

    def __init__(
        self, catalog: Catalog, term: str, confirmed: Iterable[int] = (), is_allergy: bool = False
    ) -> None:
        self._is_allergy = is_allergy
        self._assumed: dict[int, Judgement] = {}
        super().__init__(catalog, term, confirmed)
        self.text = f"rejects {self._term}"
        self.is_negotiable &= not is_allergy

    def assumptions(self, plan: Plan) -> Iterator[str]:
        for number in self._catalog.row(plan):
            # A correction replaces the judgement.
            if number in self._assumed and self.judgements[number] == self._assumed[number]:
                yield self._assumed[number].reason

    def _judge_silent(self, number: int, others: list[Finding]) -> Judgement:
        name = self._catalog.options[number].name
        # Where some options are marked as safe, one without the mark is not.
        if self._topic in ("allergens", "access") and any(
            each.presence == "lacks" and (each.basis != "inference" or self._topic == "access")
            for each in others
        ):
            return Judgement("unknown", f"{name} says nothing of {self._term}, where another option does")
        if self._topic in ("allergens", "diets") and (dish := self._catalog.index.unfamiliar.get(number)):
            return Judgement("unknown", f'{name} lists "{dish}", which may or may not have {self._term}')
        silence = f"{name} does not list {self._term}"
        if self.is_negotiable and not self._is_allergy:
            return Judgement("met", silence)
        # Whoever wrote "satay" was naming dishes, and may not have thought of peanuts at all.
        if self._is_allergy and not any(map(self._is_named_by, others)):
            return Judgement("unknown", f"{silence}, but no option is tagged for it")
        self._assumed[number] = Judgement("met", f"{silence}, so it is assumed to have none")
        return self._assumed[number]

    def _is_named_by(self, finding: Finding) -> bool:
        if finding.basis in ("name", "tag") or f" {key_of(self.value)} " in f" {key_of(finding.label)} ":
            return True
        # Whoever tagged "shellfish" had prawns in mind too.
        return self._topic == "allergens" and self._catalog.index.is_a_kind_of(self.value, finding.label)


class MustHave(_TermRule):
    kind = "must_have"
    _wanted = "has"

    def __init__(self, catalog: Catalog, term: str, confirmed: Iterable[int] = ()) -> None:
        self._without: set[int] = set()
        super().__init__(catalog, term, confirmed)
        self.text = f"must have {self._term}"
        self.is_unlisted = not any(each.presence == "has" for each in self._findings.values())

    def broken(self, plans: Plans) -> Mask:
        if not self._without:
            return super().broken(plans)
        may_have = [
            n for n, each in self.judgements.items() if each.verdict == "met" or n not in self._without
        ]
        return super().broken(plans) | ~plans.include(self._catalog.mask(may_have))

    def _judge_silent(self, number: int, others: list[Finding]) -> Judgement | None:
        reason = f"{self._catalog.options[number].name} does not list {self._term}"
        offering = self._issues_offering()
        if not any(each.presence == "has" for each in others):
            return None if offering and self._topic == "features" else Judgement("unknown", reason)
        if self._topic != "features" or offering == 1:
            return Judgement("violated", reason)
        # Wifi on the train may or may not make up for none at the hotel.
        self._without.add(number)
        return Judgement("unknown", reason)

    def _issues_offering(self) -> int:
        having = {number for number, each in self._findings.items() if each.presence == "has"}
        return sum(not having.isdisjoint(span) for span in self._catalog.spans)


class RuledOut(OptionRule):
    """An option that the person said no to. Nobody knows why, so no fix asks them to relent."""

    kind = "reject"
    is_negotiable = False

    def __init__(self, catalog: Catalog, issue: str, option: str) -> None:
        self.value, self.text = option, f"rules out {option}"
        numbers = catalog.numbers[issue]
        judgements = {number: Judgement("met", f"the plan has {name}") for name, number in numbers.items()}
        judgements[numbers[option]] = Judgement("violated", f"{option} was marked No for them")
        super().__init__(catalog, judgements)


class Wish:
    """Something that an option may have. Where nothing says that it does, it doesn't count."""

    def __init__(self, catalog: Catalog, term: str) -> None:
        findings = (each for side in alternatives(term) for each in catalog.index.find(side).items())
        having = (
            _listing(catalog, term, "has")
            if catalog.agenda.brief
            else {n for n, each in findings if each.presence == "has"}
        )
        self._having = catalog.mask(having)

    def appears(self, plans: Plans) -> Mask:
        return plans.include(self._having)


class BriefRule(Rule):
    """A brief includes or excludes each thing outright, so nothing in it is unknown."""

    value: str

    def __init__(self, catalog: Catalog, term: str, is_need: bool, is_allergy: bool = False) -> None:
        self._catalog, self._is_need, self.value = catalog, is_need, term
        self.kind = "must_have" if is_need else "reject"
        self.text = f"{'must have' if is_need else 'rejects'} {shown(term)}"
        self.is_negotiable = catalog.index.topic(term) == "features" and not is_allergy
        self._sides = [
            (catalog.mask(_listing(catalog, side, "has")), catalog.mask(_listing(catalog, side, "lacks")))
            for side in alternatives(term)
        ]

    def broken(self, plans: Plans) -> Mask:
        sides = [
            plans.include(having) & ~(plans.include(denying) & self._is_need)
            for having, denying in self._sides
        ]
        return np.asarray(np.logical_or.reduce(sides) != self._is_need)

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        is_broken = self.broken(Plans.of(self._catalog, plan))[0]
        verb = "includes" if is_broken != self._is_need else "leaves out"
        return "violated" if is_broken else "met", f"the brief {verb} {shown(self.value)}"


def _listing(catalog: Catalog, term: str, presence: Presence) -> set[int]:
    return set[int]().union(*(stated(catalog.index, side, presence) for side in alternatives(term)))


class UnreadClause:
    """Words that were not understood. They need checking until the person confirms the plan's options."""

    def __init__(self, catalog: Catalog, constraints: Constraints, clause: str) -> None:
        self.clause, self._catalog = clause, catalog
        confirmed = _confirmed(catalog, constraints)
        self.guesses = [
            (MustHave if guess.constraint == "must_have" else Reject)(catalog, guess.term, confirmed)
            for guess in constraints.guesses
            if guess.clause == clause and not catalog.agenda.brief
        ]
        self._unconfirmed = [number for number in range(len(catalog.options)) if number not in confirmed]

    def is_open(self, plan: Plan) -> bool:
        return not (plan and set(self._unconfirmed).isdisjoint(self._catalog.row(plan)))

    def unknowns(self, plans: Plans) -> NDArray[np.int16]:
        """To go against a guess weighs more than to leave a need unknown."""
        count = plans.include(self._catalog.mask(self._unconfirmed)).astype(np.int16)
        for guess in self.guesses:
            count += np.int16(3) * guess.broken(plans) + guess.unknown(plans)
        return count


def term_rules(catalog: Catalog, constraints: Constraints) -> Iterator[Rule]:
    confirmed, is_brief = _confirmed(catalog, constraints), catalog.agenda.brief
    for term in dict.fromkeys(constraints.must_have):
        yield BriefRule(catalog, term, True) if is_brief else MustHave(catalog, term, confirmed)
    for term in dict.fromkeys(constraints.reject):
        is_allergy = term in constraints.allergies
        yield (
            BriefRule(catalog, term, False, is_allergy)
            if is_brief
            else Reject(catalog, term, confirmed, is_allergy)
        )
    for issue, options in constraints.corrections.items():
        yield from (RuledOut(catalog, issue, option) for option, suits in options.items() if not suits)


def _confirmed(catalog: Catalog, constraints: Constraints) -> set[int]:
    corrections = constraints.corrections.items()
    return {
        catalog.numbers[issue][name] for issue, options in corrections for name in options if options[name]
    }
