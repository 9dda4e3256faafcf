"""Gives a scenario that was stored without a grid the rows by which its own rules judged it.

No result of this folder may change, since stored scores rest on it. vocabulary/ is the one of version 2.
"""

from collections.abc import Container
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from parley_games.matching.index import Finding, OptionIndex
from parley_games.matching.labels import read_label
from parley_games.matching.migrations.version1 import row_in_version_1
from parley_games.matching.needs import Judgement, Term
from parley_games.matching.rows import Resolver
from parley_games.matching.vocabulary import key_of
from parley_protocol.constraints import OPTION, HardNeed, SpendingLimit
from parley_protocol.council import RULES_VERSION, CouncilScenario, Party


def with_grid(scenario: CouncilScenario) -> CouncilScenario:
    if scenario.agenda.version == RULES_VERSION or not any(each.constraints for each in scenario.parties):
        return scenario
    return _with_grid(msgspec.json.encode(scenario))


@lru_cache(maxsize=16)
def _with_grid(stored: bytes) -> CouncilScenario:
    scenario = msgspec.json.decode(stored, type=CouncilScenario)
    agenda = scenario.agenda
    index = OptionIndex(agenda.issues, agenda.aliases, Path(__file__).with_name("vocabulary"))

    def resolved(party: Party) -> Party:
        if not party.constraints:
            return party
        row = _Resolver2(agenda, index, party.constraints, confirmed=False).row()
        if agenda.version != 2:
            row = row_in_version_1(agenda, party.constraints, row)
        return replace(party, row=row)

    return replace(scenario, parties=tuple(map(resolved, scenario.parties)))


class _Term2(Term):
    """In version 2 silence in the tags could meet an allergy or a diet, and any Yes overruled one."""

    def need(self, marked_yes: Container[int], overrules_health: bool) -> HardNeed:
        return super().need(marked_yes, overrules_health=True)

    def refusal_in_silence(self, number: int, others: list[Finding]) -> Judgement:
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
        familiar = vocabulary.phrases["harmless"] | vocabulary.phrases["familiar"]
        for claim in read_label(tag, vocabulary)[:1]:
            known = [each in vocabulary or each in familiar for each in claim.things]
            is_a_dish = any(map(vocabulary.parents, claim.things)) and not known[-1]
            return (is_a_dish or not any(known)) and not any(claim.denied)
        return False


class _Resolver2(Resolver):
    """Version 2 knew no periods, no days of a brief, and no allergy that was not in `reject`."""

    term_type = _Term2

    def refusals(self) -> list[str]:
        return list(dict.fromkeys(self.constraints.reject))

    def is_in_brief(self, term: str) -> bool:
        return self.agenda.brief

    def over_one_period(self, budget: SpendingLimit) -> SpendingLimit:
        return budget
