"""Makes constraints of the statements, and leaves the rest of the text to the grammar."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from parley_bots.extraction.grounding.accounting import Statements
from parley_bots.extraction.grounding.guesses import guesses_of
from parley_bots.extraction.grounding.matters import Matter, is_about
from parley_bots.extraction.grounding.passages import PADDING, Cue, Passage, unknown_words, words_in
from parley_bots.extraction.grounding.statements import Statement
from parley_bots.extraction.grounding.word_lists import word_list
from parley_bots.extraction.lexicon import GRAMMAR
from parley_bots.extraction.reading import read_by_grammar
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import BOUNDS, tags
from parley_protocol.constraints import Constraints

# These may say how much, or among how many.
_MAY_COUNT = re.compile(r"\d|\b(?:for|between|us|all|both|half|share|split)\b", re.IGNORECASE)


def constraints_of(text: str, read: Statements, has_dates: bool) -> Constraints:
    unclear = [each for each in read.others if _would_mislead(each, text, has_dates)]
    rest = read_by_grammar(_only(text, [each for each in read.others if each not in unclear]))
    sure = [each for each in read.statements if each.is_sure]
    unsure = [each for each in read.statements if not each.is_sure]
    needs, wishes = _wanted(sure)
    riders = _riders(text, read.others, rest)
    unread = [text[each.start : each.end] for each in unsure]
    unread += [text[each.start : each.end] for each in unclear]
    unread += [each for each in rest.unparsed if each not in riders]
    return replace(
        rest,
        must_have=unique(*needs, *rest.must_have),
        reject=unique(*_terms(sure, Stance.REJECTS), *rest.reject),
        preferences=unique(*wishes, *rest.preferences),
        unparsed=tuple(sorted(unique(*unread), key=text.find)),
        guesses=tuple(guesses_of(text, unsure)),
        asides=unique(*(text[each.start : each.end] for each in read.asides), *riders),
    )


def unique(*terms: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms))


def _terms(statements: Iterable[Statement], stance: Stance) -> list[str]:
    return [each.mention.term for each in statements if each.stance is stance]


def _wanted(statements: Sequence[Statement]) -> tuple[list[str], list[str]]:
    """The needs and the wishes."""
    needs: list[str] = []
    wishes = _terms(statements, Stance.PREFERS)
    for earlier, each in zip([None, *statements], statements, strict=False):
        if each.stance is Stance.NEEDS and not each.mention.is_date:
            if (
                each.is_alternative
                and earlier
                and earlier.stance is Stance.NEEDS
                and not earlier.mention.is_date
            ):
                needs[-1] += f" or {each.mention.term}"
            else:
                needs.append(each.mention.term)
    for kind in ("days", "times"):
        dates = [each for each in statements if each.mention.kind == kind]
        if free := [each for each in dates if each.stance is Stance.NEEDS]:
            # Someone who lists the days that they can make can't make the others, unless they list those too.
            if _terms(dates, Stance.REJECTS) and not any(each.is_exclusive for each in free):
                wishes.append(" or ".join(_terms(free, Stance.NEEDS)))
            else:
                needs.append(" or ".join(unique(*_terms(free, Stance.NEEDS), *_terms(dates, Stance.PREFERS))))
    return needs, wishes


def _riders(text: str, passages: Sequence[Passage], found: Constraints) -> list[str]:
    """What the grammar left over of a budget that it read: "the grant caps at $300", "£15 til payday"."""
    amounts = [each for each in passages if each.has_amount]
    if found.budget_max is None or len(amounts) != 1:
        return []
    typed = text[amounts[0].start : amounts[0].end]
    # With no word of a limit, "£40 is daft" would pass for a budget of £40.
    matters = {Matter.MONEY, Matter.NOTHING} if tags(amounts[0].words) & BOUNDS else {Matter.MONEY}
    pieces = (each for each in found.unparsed if each in typed and not _MAY_COUNT.search(each))
    return [each for each in pieces if is_about(each, matters)]


def _would_mislead(passage: Passage, text: str, has_dates: bool) -> bool:
    """Whether a passage that names nothing among the options is better reported than left to the grammar."""
    if passage.is_for_the_grammar:
        return False
    # To the grammar, "the second one works" asks for nothing. Among dates it may rule the others out.
    if has_dates and Cue.ACCEPT in passage.cues and unknown_words(passage.words):
        return True
    alone = read_by_grammar(text[passage.start : passage.end])
    if alone == Constraints():  # an objection must come to something: "Jo not so much"
        return Cue.REFUSE in passage.cues and Cue.NOT not in passage.cues
    # "A cot please" is as likely a need, and nobody is told of a wish that no option meets.
    is_polite_need = bool(alone.preferences) and word_list("softening").isdisjoint(words_in(passage.words))
    no_things = word_list("neutral") | word_list("harms")  # "you know what I can't have" refuses no "know"
    return is_polite_need or any(term in no_things for term in (*alone.must_have, *alone.reject))


def _only(text: str, passages: Sequence[Passage]) -> str:
    """The text with all but these passages left out."""
    kept, end = [], 0
    for passage in passages:
        start, stop = _without_courtesies(passage)
        gap = text[end:start]
        kept += [gap if _is_punctuation(gap, passage) else " ; ", text[start:stop]]
        end = stop
    return "".join(kept)


def _without_courtesies(passage: Passage) -> tuple[int, int]:
    """Its span, less any padding round a budget that the grammar doesn't know: "₹500 from my side"."""
    if not passage.is_for_the_grammar:
        return passage.start, passage.end
    kept = [
        each
        for each in passage.words
        if each.tag not in PADDING or tuple(each.text.split()) in GRAMMAR.phrases
    ]
    return kept[0].start, kept[-1].end


def _is_punctuation(gap: str, passage: Passage) -> bool:
    return not any(map(str.isalnum, gap.lower().replace(passage.link.text, "", 1)))
