"""Makes constraints of the statements, and leaves the rest of the text to the grammar."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from parley_bots.extraction.grounding.guesses import guesses_of
from parley_bots.extraction.grounding.passages import Cue, Passage, unknown_words, words_in
from parley_bots.extraction.grounding.statements import Statement, Statements
from parley_bots.extraction.grounding.word_lists import word_list
from parley_bots.extraction.reading import read_by_grammar
from parley_bots.extraction.stance import Stance
from parley_protocol.constraints import Constraints


def constraints_of(text: str, read: Statements, has_dates: bool) -> Constraints:
    unclear = [each for each in read.others if _would_mislead(each, text, has_dates)]
    rest = read_by_grammar(_only(text, [each for each in read.others if each not in unclear]))
    sure = [each for each in read.statements if each.is_sure]
    unsure = [each for each in read.statements if not each.is_sure]
    needs, wishes = _wanted(sure)
    unread = [text[each.start : each.end] for each in unsure]
    unread += [text[each.start : each.end] for each in unclear]
    return replace(
        rest,
        must_have=unique(*needs, *rest.must_have),
        reject=unique(*_terms(sure, Stance.REJECTS), *rest.reject),
        preferences=unique(*wishes, *rest.preferences),
        unparsed=tuple(sorted(unique(*unread, *rest.unparsed), key=text.find)),
        guesses=tuple(guesses_of(text, unsure)),
        asides=unique(*(text[each.start : each.end] for each in read.asides)),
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
        gap = text[end : passage.start]
        kept.append(gap if _is_punctuation(gap, passage) else " ; ")
        kept.append(text[passage.start : passage.end])
        end = passage.end
    return "".join(kept)


def _is_punctuation(gap: str, passage: Passage) -> bool:
    return not any(map(str.isalnum, gap.lower().replace(passage.link.text, "", 1)))
