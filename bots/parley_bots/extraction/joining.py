"""Puts together the neighbouring clauses that make one statement: "the hotel | must have a pool"."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.lexicon import word_set
from parley_bots.extraction.tokens import (
    ABSENCES,
    ATTITUDES,
    BOUNDS,
    CUES,
    NEGATIONS,
    PAUSES,
    Tag,
    Token,
    tags,
)

# A statement is never this long, and the cap keeps joining linear.
_MOST_TOKENS = 60
_NEED = Token(Tag.NEED, "", 0, 0)
_DONT = Token(Tag.DONT, "", 0, 0)
_VERDICTS = {"praise": Tag.LIKE, "insistence": Tag.NEED, "scorn": Tag.REFUSE}
_PAUSES = PAUSES | {Tag.COMMA}


def join_clauses(clauses: Iterable[Clause]) -> Iterator[Clause]:
    held = None
    for clause in clauses:
        if held is None:
            held = clause
        elif held.size < _MOST_TOKENS and (joined := _joined(held, clause)):
            held = joined
        else:
            yield held
            held = _in_the_wake_of(held, clause)
    if held:
        yield held


def _joined(first: Clause, second: Clause) -> Clause | None:
    if not first.head:
        return _labelled(first, second)
    if not second.head:
        return _answered(first, second)
    if first.is_amount and _is_unknown_verdict(second) and tags(first.before) & {Tag.OVER, Tag.UNDER}:
        return replace(first, end=second.end, is_clear=False)  # "anything over 500 | is robbery"
    if second.link is Tag.RUN_ON and first.is_thing and not first.trailing_cues:
        return _continued(first, second)
    if second.link in (Tag.COLON, Tag.DASH) and first.is_bare and not second.is_thing:
        return _about(first, second)
    if second.link in _PAUSES and first.is_temper and first.head[0].text == "flexibility":
        return _about(first, second)
    return None


def _is_unknown_verdict(clause: Clause) -> bool:
    opens_with_verb = bool(clause.before) and clause.before[0].tag in (Tag.AUX, Tag.DONT)
    is_known = clause.leading_cues & ATTITUDES or (clause.leading_cues >= {Tag.DONT, Tag.USE})
    return clause.link is Tag.RUN_ON and clause.is_thing and opens_with_verb and not is_known


def _gist(verdict: Clause) -> Token | None:
    words = {token.text for token in verdict.head}
    gists = [tag for name, tag in _VERDICTS.items() if words & word_set(name)]
    is_plain = (
        not verdict.leading_cues - {Tag.USE}
        and not verdict.trailing_cues
        and Tag.TOO not in tags(verdict.before)
    )
    is_short = len(verdict.head) <= 3 and not words & {"less", "least", "far", "opposite"}
    return (
        Token(gists[0], "", verdict.end, verdict.end) if len(gists) == 1 and is_plain and is_short else None
    )


def _labelled(first: Clause, second: Clause) -> Clause | None:
    """The first clause names what the amount is: "Budget: 500", "Max. 500"."""
    is_label = tags(first.before) & (BOUNDS | {Tag.BUDGET}) and second.link not in (Tag.BUT, Tag.AND)
    if is_label and second.is_amount and (second.link is Tag.COLON or not first.leading_cues):
        return _about(first, second)
    return None


def _answered(first: Clause, second: Clause) -> Clause | None:
    """The second clause passes a verdict on the first: "Camping? No thanks", "no pool, no deal"."""
    said, opener = tags(second.before), second.before[0]
    if Tag.NO_DEAL in said and second.link in _PAUSES | {Tag.AND, Tag.BUT}:
        fits = not first.trailing_cues and not first.leading_cues & ATTITUDES and not first.is_temper
    elif second.link not in _PAUSES:
        fits = first.is_bare and second.link is Tag.STOP and opener.trails
    elif first.is_amount:
        is_unbounded = not tags(first.before + first.after) & BOUNDS
        is_answer = second.link is Tag.QUESTION and bool(said & NEGATIONS)
        fits = is_answer or (is_unbounded and bool(said & {Tag.AT_MOST, Tag.AT_LEAST}))
    elif first.is_temper:
        fits = Tag.HEDGE in said or second.link in (Tag.COLON, Tag.QUESTION)
    elif first.is_bare and second.link is Tag.COMMA:
        fits = any(token.trails or token.tag is Tag.LIKE for token in second.before)
    elif first.is_bare:
        fits = bool(said & CUES)
    else:
        is_doubtful = first.leading_cues == {Tag.NO} and opener.text.endswith("breaker")
        fits = is_doubtful or (opener.tag is Tag.LIKE and opener.trails and not first.trailing_cues)
    return replace(first, after=first.after + second.before, end=second.end) if fits else None


def _continued(first: Clause, second: Clause) -> Clause | None:
    """The second clause runs on from a thing, and may be saying more about it."""
    if second.is_amount:
        return _priced(first, second)
    if second.is_temper:
        return _about(first, second) if first.is_bare and second.opener in (Tag.AUX, Tag.DONT) else None
    if second.opener in ABSENCES:
        return _lacking(first, second)
    if second.opener is Tag.WITH:
        return _equipped(first, second)
    return _predicated(first, second)


def _priced(thing: Clause, amount: Clause) -> Clause | None:
    said = tags(amount.before)
    if said & (CUES - {Tag.USE, Tag.WITH} | {Tag.PERSON}) and thing.leading_cues:
        return None
    if thing.is_negative and said & {Tag.OVER, Tag.UNDER}:
        # "No camping under 500" may be a refusal and a budget, or a floor.
        return _about(thing, amount, is_clear=thing.is_topic or Tag.OVER in said)
    if thing.is_topic and not thing.is_negative:
        return _about(thing, amount)
    has_verb = said & (CUES | {Tag.AUX, Tag.BUDGET, Tag.OVER}) or Tag.REMARK in thing.leading_cues
    is_subject = thing.leading_cues <= {Tag.USE, Tag.REMARK} and Tag.SELF_EVIDENT not in tags(thing.head)
    return _about(thing, amount) if is_subject and has_verb else None


def _lacking(first: Clause, second: Clause) -> Clause | None:
    is_general = first.is_topic or (
        not first.is_negative and any(each.text == "any" for each in first.before)
    )
    if is_general or (first.is_negative and second.opener is Tag.WITHOUT) or second.trailing_cues:
        return _about(first, second)
    if first.is_negative and second.opener is Tag.UNLESS and Tag.NO not in first.leading_cues:
        return _about(first, second, is_clear=not first.leading_cues & (ATTITUDES | {Tag.USE}))
    if first.is_negative or first.leading_cues & ATTITUDES:
        return None  # "a villa without stairs" asks for two things
    return _about(first, second, is_clear=False)  # "helpless without wifi" doesn't refuse wifi


def _equipped(first: Clause, second: Clause) -> Clause | None:
    if first.is_topic:
        return _about(first if first.leading_cues or second.trailing_cues else _cued(first, _NEED), second)
    if first.is_negative:  # "no pizza with pineapple" refuses neither by itself
        head = first.head + second.before + second.head
        return replace(first, head=head, after=second.after, end=second.end)
    return None if first.leading_cues & ATTITUDES else _about(first, second, is_clear=False)


def _predicated(first: Clause, second: Clause) -> Clause | None:
    if _is_unknown_verdict(second) and (verdict := _gist(second)):
        return replace(first, after=(*first.after, *second.before, verdict), end=second.end)
    said = tags(second.before)
    has_verb = second.opener is not Tag.NO and said & CUES and Tag.PERSON not in said
    if first.is_bare and has_verb and Tag.SELF_EVIDENT not in tags(first.head):
        return _about(first, second)
    is_definite = bool(first.before) and first.before[-1].text in ("the", "my", "our")
    is_complement = second.opener in (Tag.TO, Tag.USE, Tag.AUX) and not said & ATTITUDES and said != {Tag.TO}
    if is_complement and (first.is_topic or is_definite) and Tag.NO not in first.leading_cues:
        return _about(first, second)  # "I want the hotel | to have a gym"
    # "No wifi | would ruin it" and "I can't imagine | wanting a pool" mean the opposite of their halves.
    has_unknown_verb = Tag.DONT in first.leading_cues and not first.leading_cues & (ATTITUDES | {Tag.USE})
    is_denied_verb = [token.tag for token in second.before[:2]] == [
        Tag.NO,
        Tag.TO,
    ]  # it's silly | not to swim
    if (
        is_denied_verb
        or _is_unknown_verdict(second)
        or (has_unknown_verb and first.head[0].tag is not Tag.ACTIVITY)
    ):
        return _about(first, second, is_clear=False)
    return None


def _in_the_wake_of(first: Clause, second: Clause) -> Clause:
    """The second clause, with the force that it takes from the first."""
    opener = second.opener
    if second.link is Tag.RUN_ON and opener is Tag.WITH:
        if first.is_amount:
            return _cued(second, _NEED)
        if first.is_thing:
            return replace(second, links=frozenset({Tag.AND}), before=second.before[1:])
    if (
        opener is Tag.EXCEPT
        and second.link in (Tag.RUN_ON, Tag.COMMA)
        and second.leading_cues == {Tag.EXCEPT}
    ):
        # An exception to a refusal is allowed, and an exception to being flexible may go either way.
        is_unclear = first.is_negative or (first.is_temper and "flex" in first.head[0].text)
        return replace(second, is_clear=not is_unclear)
    if second.link is Tag.OR and (Tag.DONT in first.leading_cues or (first.is_negative and not first.head)):
        has_own_verb = tags(second.before) & (ATTITUDES | BOUNDS)
        if has_own_verb and not tags(second.before) & (NEGATIONS | {Tag.PERSON}):
            return _cued(second, _DONT)
    if second.link is Tag.RUN_ON and Tag.REMARK in first.leading_cues and not second.is_amount:
        return replace(second, is_clear=False)
    return second


def _about(first: Clause, second: Clause, *, is_clear: bool = True) -> Clause:
    """One clause with the second's head, and the first's as its subject."""
    return replace(
        second,
        links=first.links,
        before=first.before + first.after + second.before,
        subject=first.subject + first.head,
        start=first.start,
        is_clear=is_clear and first.is_clear,
    )


def _cued(clause: Clause, cue: Token) -> Clause:
    return replace(clause, before=(cue, *clause.before))
