"""Remarks in unknown words that ask for nothing more: "£25 max, the boiler just packed in".

Any remark may be a need in disguise ("I have a pacemaker"). So it takes evidence that it is small talk, or
that it is about a matter which the writer has settled in plain words.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from parley_bots.extraction.grounding.hints import consents
from parley_bots.extraction.grounding.matters import LIKELY, NEAR_CERTAIN, Matter, is_about
from parley_bots.extraction.grounding.passages import Cue, Passage, unknown_words, words_in
from parley_bots.extraction.grounding.statements import Statement
from parley_bots.extraction.grounding.word_lists import settling_terms, suggestions, word_list
from parley_bots.extraction.reading import read_by_grammar
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import Tag
from parley_games.council.matching.index import OptionIndex
from parley_games.council.matching.periods import find_phrases

_CAUSE_FOLLOWS = ("because", "because of", "as", "since", "due to", "thanks to", "while", "for")
_CAUSE_PRECEDES = ("so", "therefore", "hence")
_CAUSES = frozenset(Matter) - {Matter.FOOD, Matter.REACTION, Matter.OTHER}
_NEEDS = frozenset({Matter.CHILDREN, Matter.PETS, Matter.HEALTH, Matter.MOBILITY, Matter.FOOD})
_SIGNATURE = re.compile(r"(?i:regards|wishes|many thanks|cheers|thanks),\s{1,3}([A-Z][a-z]{1,9})[ x.]{0,4}$")
_THE_SAME_DAY = re.compile(r"\b(?:that|those|all) (?:day|morning|afternoon|evening|night)s?\b")


class Asides:
    """Tells them apart in one text, by what its statements settle."""

    def __init__(
        self, text: str, passages: Sequence[Passage], statements: Sequence[Statement], index: OptionIndex
    ) -> None:
        self._text, self._passages, self._index = text, passages, index
        demands = [each for each in statements if each.is_demand]
        self._demanded = {each.mention for each in demands}
        self._reasons = {word for each in self._demanded for word in each.reasons}
        self._settled = {Matter.NOTHING, *_settled_by(demands, index)}
        has_budget = any(each.has_amount for each in passages)
        if has_budget:
            self._settled.add(Matter.MONEY)
        # Someone who was asked for their needs, and only makes a remark, most likely means one by it.
        has_answered = demands or has_budget or any(map(consents, passages))
        self._least_chance = LIKELY if has_answered else NEAR_CERTAIN
        # Any word beside a taste for an allergen may take it back: "like a hole in the head".
        self._is_risky = any(_welcomes_an_allergen(each) for each in statements)

    def includes(self, at: int) -> bool:
        remark = self._passages[at]
        if self._is_risky or remark.has_amount or remark.link.tag is Tag.OR or self._may_rule_out(remark):
            return False
        typed = self._text[remark.start : remark.end]
        if remark is self._passages[-1] and _is_a_signature(typed, self._text):
            return True
        alone = read_by_grammar(typed)
        if alone.must_have or alone.flexibility or Cue.NEED in remark.cues:  # "need a cot", said of a child
            return False
        if alone.reject:  # "I don't drive" asks no more than "near a station" did
            return Matter.TRANSPORT in self._settled and is_about(typed, {Matter.TRANSPORT})
        said = words_in(remark.words)
        if not self._reasons.isdisjoint(said):  # "no strobes, Ruby has seizures"
            rest = " ".join(each for each in said if each not in self._reasons)
            return len(unknown_words(remark.words)) <= 2 or is_about(rest, self._causes)
        return is_about(typed, self._causes if self._is_a_cause(at) else self._settled, self._least_chance)

    def hides_a_need(self, at: int) -> bool:
        """As "the twins are coming along" does, although each of its words is small talk."""
        remark = self._passages[at]
        typed = self._text[remark.start : remark.end]
        return len(remark.words) > 2 and is_about(typed, _NEEDS - self._settled, NEAR_CERTAIN)

    @cached_property
    def _causes(self) -> set[Matter]:
        return self._settled | (_CAUSES - _at_stake(self._index))

    def _may_rule_out(self, remark: Passage) -> bool:
        if remark.link.text == "as" and remark.words[0].tag is Tag.AUX:  # "as is Jo to mango"
            return True
        if self._index.has_dates and _may_name_a_date(remark):
            return True
        words = set(words_in(remark.words)) - self._reasons
        return any(self._index.find(each.term) for word in words for each in suggestions().get(word, ()))

    def _is_a_cause(self, at: int) -> bool:
        """Whether the writer has said what follows from it: "slipped disc, so no karting"."""
        remark = self._passages[at]
        if at and remark.link.text in _CAUSE_FOLLOWS and self._passages[at - 1].mention in self._demanded:
            return True
        following = self._passages[at + 1 : at + 2]
        return any(each.link.text in _CAUSE_PRECEDES and each.mention in self._demanded for each in following)


def _settled_by(demands: Sequence[Statement], index: OptionIndex) -> set[Matter]:
    things = [each for each in demands if not each.mention.is_date]
    terms = {each.mention.term for each in things}
    matters = {
        Matter(matter)
        for matter, settling in settling_terms().items()
        if any(index.are_related(term, other) for term in terms for other in settling)
    }
    if any(each.stance is Stance.REJECTS or each.mention.kind == "allergens" for each in things):
        matters |= {Matter.REACTION, Matter.DISLIKE}
    if len(things) < len(demands):
        matters |= _CAUSES - {Matter.TIME} if index.has_only_dates else {Matter.ENGAGEMENT}
    return matters


def _at_stake(index: OptionIndex) -> set[Matter]:
    """The matters on which the options may differ."""
    matters = {Matter(each) for each, terms in settling_terms().items() if any(map(index.find, terms))}
    if index.has_dates:
        matters |= {Matter.TIME, Matter.ENGAGEMENT}
    return matters | ({Matter.MONEY} if index.has_prices else set())


def _welcomes_an_allergen(statement: Statement) -> bool:
    mention = statement.mention
    return mention.kind == "allergens" and not mention.implies and statement.stance is not Stance.REJECTS


def _is_a_signature(last: str, text: str) -> bool:
    """As in "many thanks, Alan", and not in "no nuts thanks, Dyslexic"."""
    signature = _SIGNATURE.search(text)
    if not (signature and last.startswith(signature[1])):
        return False
    return signature[1].lower() not in suggestions() and not is_about(signature[1], _NEEDS)


def _may_name_a_date(remark: Passage) -> bool:
    said = _THE_SAME_DAY.sub("", " ".join(each.text for each in remark.words if each.tag is not Tag.COURTESY))
    if any(find_phrases(said)) or not word_list("shifting").isdisjoint(said.split()):
        return True
    # A number that counts nothing may be a day, as in "away 13-14" and not in "3 hours away".
    nouns = {each for each in unknown_words(remark.words) if each.tag is Tag.WORD}
    following = (*remark.words[1:], None)
    return any(
        one.tag is Tag.NUMBER and other not in nouns
        for one, other in zip(remark.words, following, strict=True)
    )
