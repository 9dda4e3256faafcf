"""Makes constraints of the statements, and leaves the rest of the text to the grammar."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from parley_bots.extraction.grounding.guesses import guesses_of
from parley_bots.extraction.grounding.passages import Cue, Passage, unknown_words
from parley_bots.extraction.grounding.statements import Statement, Statements
from parley_bots.extraction.reading import read_by_grammar
from parley_bots.extraction.stance import Stance
from parley_protocol.constraints import Constraints


def constraints_of(text: str, read: Statements, has_dates: bool) -> Constraints:
    # To the grammar, "the second one works" asks for nothing. Among dates it may rule the others out.
    unclear = [each for each in read.others if has_dates and _accepts_something_unknown(each)]
    rest = read_by_grammar(_only(text, [each for each in read.others if each not in unclear]))
    sure = [each for each in read.statements if each.is_sure]
    unsure = [each for each in read.statements if not each.is_sure]
    needs, wishes = _wanted(sure)
    unread = [text[each.start : each.end] for each in unsure] + [
        text[each.start : each.end] for each in unclear
    ]
    return replace(
        rest,
        must_have=unique(*needs, *rest.must_have),
        reject=unique(*_terms(sure, Stance.REJECTS), *rest.reject),
        preferences=unique(*wishes, *rest.preferences),
        unparsed=tuple(sorted(unique(*unread, *rest.unparsed), key=text.find)),
        guesses=tuple(guesses_of(text, unsure)),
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


def _accepts_something_unknown(passage: Passage) -> bool:
    return (
        Cue.ACCEPT in passage.cues and not passage.is_for_the_grammar and bool(unknown_words(passage.words))
    )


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
