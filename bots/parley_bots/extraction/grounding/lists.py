"""Gives a mention the cues that stand in another passage: its answer, or the head or tail of its list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from parley_bots.extraction.grounding.passages import (
    NEGATIVE,
    Cue,
    Passage,
    cue_of,
    cues_in,
    unknown_words,
    words_in,
)
from parley_bots.extraction.grounding.word_lists import word_list
from parley_bots.extraction.tokens import PAUSES, Tag, Token, tags

_JOINS = frozenset({Tag.AND, Tag.OR, Tag.RUN_ON})
_EVERY = {"every", "all", "any", "everything", "anything", "anywhere"}
_LONGEST_LIST = 20
_MOST_TOKENS = 40


def with_answers(passages: Sequence[Passage]) -> Iterator[Passage]:
    """A verdict joins the mention that it answers: "Friday? No way"."""
    at = 0
    while at < len(passages):
        passage, following = passages[at], passages[at + 1 : at + 3]
        at += 1
        is_request = any(each.text in ("please", "for me") or each.tag is Tag.VAGUE for each in passage.words)
        if passage.mention and not (passage.cues or passage.mention.implies or is_request) and following:
            answer = following[0]
            is_in_list = (
                passage.link.tag in {*_JOINS, Tag.COLON} and at > 1 and bool(cues_in(passages[at - 2].before))
            )
            is_heading = following[1:] and following[1].link.tag is Tag.COLON
            is_threat = answer.link.text in ("or", "otherwise") and answer.cues & NEGATIVE
            if is_threat and not (answer.mention or unknown_words(answer.words)):  # "Friday, or I'm out"
                only = replace(answer.link, tag=Tag.NEED, text="only", trails=True)
                answer = replace(answer, link=replace(answer.link, tag=Tag.COMMA), before=(only,))
            is_close = answer.link.tag not in (Tag.LINE, Tag.PARAGRAPH, Tag.OR)
            # In "quiet. Paella = ambulance" the verdict has a subject of its own.
            is_close &= passage.mention.is_date or not _has_its_own_subject(answer)
            if (
                not (answer.mention or answer.is_for_the_grammar or is_in_list or is_heading)
                and answer.cues
                and is_close
                and not (answer.cues & NEGATIVE and words_for_the_rest(answer))
            ):
                passage = replace(passage, after=passage.after + answer.before, end=answer.end)
                at += 1
        yield passage


def _has_its_own_subject(answer: Passage) -> bool:
    return bool(unknown_words(list(takewhile(lambda each: not cue_of(each), answer.words))))


def words_for_the_rest(passage: Passage) -> list[Token]:
    """They stand for whatever is not named: "the others"."""
    return [each for each in passage.words if each.text.rpartition(" ")[2] in word_list("the_rest")]


def in_its_list(passages: Sequence[Passage], at: int) -> Passage:
    """The passage with the cues of the list that it is in: "no X, Y or Z", "X and Y are out"."""
    item = passages[at]
    if not item.mention:
        return item
    if _is_an_exception(passages[max(at - 1, 0) : at], item):
        return replace(item, before=(replace(item.link, tag=Tag.EXCEPT), *item.before))
    left, right = _list_opener(passages, at), _list_closer(passages, at)
    if item.cues:
        # "I don't like X or want Y", "neither Friday nor Saturday works"
        is_governed = left == at - 1 and item.link.tag is Tag.OR and not item.cues & NEGATIVE
        return (
            replace(item, before=passages[at - 1].before + item.before)
            if is_governed and passages[at - 1].cues & NEGATIVE
            else item
        )
    if left is not None and right is not None:
        commas = [each for each in range(left + 1, right + 1) if passages[each].link.tag not in _JOINS]
        if len(commas) != 1:
            return item
        left, right = (left, None) if at < commas[0] else (None, right)
    source = left if left is not None else right
    if source is None or (
        item.mention.implies and passages[source].cues & NEGATIVE and item.link.tag is not Tag.OR
    ):
        return item
    cued = passages[source]
    lead = tuple(token for token in cued.before if cues_in([token]))
    trail = tuple(token for token in cued.after if cues_in([token]))
    return replace(item, before=lead + item.before, after=item.after + (() if lead else trail))


def _is_an_exception(earlier: Sequence[Passage], item: Passage) -> bool:
    """As in "every day is fine but Thursday"."""
    said = {word for each in earlier for word in words_in(each.words)}
    is_for_all = bool(said & _EVERY) and not any(each.mention or each.cues & NEGATIVE for each in earlier)
    return (
        is_for_all
        and item.link.text == "but"
        and not item.cues
        and not (item.mention and item.mention.implies)
    )


def _list_opener(passages: Sequence[Passage], at: int) -> int | None:
    item = passages[at]
    if not item.cues and (Tag.PERSON in tags(item.before) or Tag.AUX in tags(item.words)):
        return None
    start = at
    while start > max(0, at - _LONGEST_LIST):
        start -= 1
        if passages[start].cues or passages[start].is_for_the_grammar:
            break
    opener, links = passages[start], [each.link for each in passages[start + 1 : at + 1]]
    if start == at or not opener.cues or opener.is_for_the_grammar or len(opener.words) > _MOST_TOKENS:
        return None
    if not opener.mention and links[0].tag in {*PAUSES, Tag.LINE}:  # a heading: "Allergies: nuts, sesame"
        is_heading = not unknown_words(opener.words) and (links[0].tag is Tag.COLON or len(opener.words) == 1)
        return (
            start
            if is_heading and all(link.tag in {*_JOINS, Tag.COMMA, Tag.LINE} for link in links[1:])
            else None
        )
    if not all(link.tag in {*_JOINS, Tag.COMMA} for link in links) or _changes_subject(
        passages[at - 1], item
    ):
        return None
    if not cues_in(opener.before):  # "Friday is out, and Sunday too"
        return start if item.link.tag in (Tag.AND, Tag.OR) and not item.cues else None
    # "No dorms, private room" is two wishes; a longer list, or one that "or" closes, is one.
    goes_on = any(
        each.link.tag in {*_JOINS, Tag.COMMA} and not each.cues and each.mention
        for each in passages[at + 1 : at + 2]
    )
    is_list = item.link.tag in _JOINS or len(links) > 1 or goes_on or Cue.ALLERGY in opener.cues
    return start if is_list or not opener.cues & NEGATIVE else None


def _list_closer(passages: Sequence[Passage], at: int) -> int | None:
    for end in range(at + 1, min(at + _LONGEST_LIST, len(passages))):
        earlier, passage = passages[end - 1], passages[end]
        if (
            passage.link.tag not in {*_JOINS, Tag.COMMA}
            or _changes_subject(earlier, passage)
            or earlier.after
        ):
            return None
        if passage.cues:
            is_own_sentence = cues_in(passage.before) or Tag.PERSON in tags(passage.before)
            is_closer = passage.mention and not is_own_sentence and passage.link.tag in _JOINS
            return end if is_closer and len(passage.words) <= _MOST_TOKENS else None
    return None


def _changes_subject(first: Passage, second: Passage) -> bool:
    """As "no seafood on Friday" does, with no word to make a list of the two."""
    if not (first.mention and second.mention) or second.link.tag in (Tag.AND, Tag.OR):
        return False
    return first.mention.is_date != second.mention.is_date or Tag.PREPOSITION in tags(second.before)
