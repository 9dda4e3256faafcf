"""Version 2 let silence in the tags meet an allergy or a diet, and knew no periods or days of a brief."""

from pathlib import Path

from parley_games.matching.index import Finding
from parley_games.matching.labels import read_label
from parley_games.matching.needs import Judgement, Reject
from parley_games.matching.rows import Resolver
from parley_games.matching.words import key_of
from parley_protocol.grid import OPTION, SpendingLimit

VOCABULARY = Path(__file__).with_name("vocabulary")


class Version2(Resolver):
    def refusals(self) -> list[str]:
        return list(dict.fromkeys(self.constraints.reject))

    def may_overrule_health(self) -> bool:
        return True

    def refusal(self, term: str, is_allergy: bool) -> Reject:
        return _Reject(self.index, term, is_allergy)

    def is_dated(self, term: str) -> bool:
        return False

    def over_one_period(self, budget: SpendingLimit) -> SpendingLimit:
        return budget


class _Reject(Reject):
    def judge_silent(self, number: int, others: list[Finding]) -> Judgement:
        if self.topic in ("allergens", "access") and any(
            each.presence == "lacks" and (each.basis != "inference" or self.topic == "access")
            for each in others
        ):
            return self.unknown(f"{OPTION} says nothing of {self.shown}, where another option does")
        dish = next(filter(self._is_unfamiliar, self.index.options[number].tags), None)
        if dish and self.topic in ("allergens", "diets"):
            return self.unknown(f'{OPTION} lists "{dish}", which may or may not have {self.shown}')
        silence = f"{OPTION} does not list {self.shown}"
        if self.is_allergy and not any(map(self._is_named_by, others)):
            return self.unknown(f"{silence}, but no option is tagged for it")
        if self.is_negotiable:
            return Judgement("met", silence)
        return Judgement("met", f"{silence}, so it is assumed to have none", is_assumed=True)

    def _is_named_by(self, finding: Finding) -> bool:
        if finding.basis in ("name", "tag") or f" {key_of(self.term)} " in f" {key_of(finding.label)} ":
            return True
        groups = set[str]().union(*map(self.index.vocabulary.with_ancestors, self.index.things(self.term)))
        return self.topic == "allergens" and not groups.isdisjoint(self.index.things(finding.label))

    def _is_unfamiliar(self, tag: str) -> bool:
        vocabulary = self.index.vocabulary
        familiar = vocabulary.phrases("harmless") | vocabulary.phrases("familiar")
        for claim in read_label(tag, vocabulary)[:1]:
            known = [each in vocabulary or each in familiar for each in claim.things]
            is_a_dish = any(map(vocabulary.parents, claim.things)) and not known[-1]
            return (is_a_dish or not any(known)) and not any(claim.denied)
        return False
