"""Puts together the neighbouring clauses that make one statement: "the hotel | must have a pool"."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.tokens import (
    ABSENCES,
    ATTITUDES,
    BOUNDS,
    CUES,
    NEGATIONS,
    Tag,
    Token,
    tags,
)

# A statement is never this long, and the cap keeps joining linear.
_MOST_TOKENS = 60
_NEED = Token(Tag.NEED, "", 0, 0)
_DONT = Token(Tag.DONT, "", 0, 0)
_PAUSES = frozenset({Tag.COMMA, Tag.DASH, Tag.COLON, Tag.QUESTION})


def join_clauses(clauses: Iterable[Clause]) -> Iterator[Clause]:
    held = None
    for clause in clauses:
        if held is None:
            held = clause
        elif _size(held) < _MOST_TOKENS and (joined := _joined(held, clause)):
            held = joined
        else:
            yield held
            held = _in_the_wake_of(held, clause)
    if held:
        yield held


def _size(clause: Clause) -> int:
    return len(clause.subject) + len(clause.before) + len(clause.head) + len(clause.after)


def _joined(first: Clause, second: Clause) -> Clause | None:
    if not first.head:
        return _labelled(first, second)
    if not second.head:
        return _answered(first, second)
    if second.link is Tag.RUN_ON and first.is_thing and not first.trailing_cues:
        return _continued(first, second)
    if second.link in (Tag.COLON, Tag.DASH) and first.is_bare and not second.is_thing:
        return _about(first, second)
    if second.link in _PAUSES and first.is_temper and first.head[0].text == "flexibility":
        return _about(first, second)
    return None


def _labelled(first: Clause, second: Clause) -> Clause | None:
    """ "Budget: 500" and "Max. 500"."""
    is_label = tags(first.before) & (BOUNDS | {Tag.BUDGET}) and second.link not in (Tag.BUT, Tag.AND)
    if is_label and second.is_amount and (second.link is Tag.COLON or not first.leading_cues):
        return _about(first, second)
    return None


def _answered(first: Clause, second: Clause) -> Clause | None:
    """ "Camping? No thanks", "no pool, no deal", "$500, tops" and "a pool, if possible"."""
    said = tags(second.before)
    if second.link not in _PAUSES and not (
        first.is_bare and second.link is Tag.STOP and second.before[0].trails
    ):
        return None
    if first.is_amount:
        fits = bool(said & {Tag.AT_MOST, Tag.AT_LEAST}) and not tags(first.before + first.after) & BOUNDS
    elif first.is_temper:
        fits = Tag.HEDGE in said or second.link is Tag.COLON
    elif first.is_bare:
        is_heading = second.link is Tag.COMMA and not any(token.trails for token in second.before)
        fits = bool(said & CUES) and (not is_heading or said <= {Tag.LIKE, Tag.COURTESY})
    else:
        is_doubtful = first.leading_cues == {Tag.NO} and Tag.PERSON not in said and Tag.REFUSE in said
        fits = Tag.NO_DEAL in said or is_doubtful or second.before[0].text.startswith("if ")
        fits = fits and not first.trailing_cues and Tag.REMARK not in said
    return replace(first, after=first.after + second.before, end=second.end) if fits else None


def _continued(first: Clause, second: Clause) -> Clause | None:
    """The second clause runs on from a thing, and may be saying more about it."""
    is_topic = first.head[-1].tag is Tag.TOPIC and len(first.head) == 1
    is_negative = bool(first.leading_cues & NEGATIONS)
    said = tags(second.before)
    opener = second.before[0].tag if second.before else None

    if second.is_amount:
        if is_negative and Tag.PERSON not in said and said & {Tag.OVER, Tag.UNDER} and not said & CUES:
            # "No camping under 500" may be a refusal and a budget, or a floor.
            return _about(first, second, is_clear=is_topic or Tag.OVER in said)
        is_subject = (is_topic and not is_negative) or not first.leading_cues - {Tag.USE, Tag.REMARK}
        return _about(first, second) if is_subject and Tag.SELF_EVIDENT not in tags(first.head) else None
    if second.is_temper:
        return _about(first, second) if first.is_bare and opener is Tag.AUX else None

    if opener in ABSENCES:
        if is_topic or (is_negative and opener is Tag.WITHOUT) or second.trailing_cues:
            return _about(first, second)
        if first.leading_cues & (ATTITUDES - NEGATIONS) and not is_negative:
            return None  # "a villa without stairs" asks for two things
        # "Lost without wifi" and "no meat except fish" refuse neither wifi nor fish.
        return None if is_negative and opener is Tag.EXCEPT else _about(first, second, is_clear=False)
    if opener is Tag.WITH:
        if is_topic:
            return _about(
                first if first.leading_cues or second.trailing_cues else _cued(first, _NEED), second
            )
        if is_negative:
            return replace(
                first, head=first.head + second.before + second.head, after=second.after, end=second.end
            )
        return None if first.leading_cues & ATTITUDES else _about(first, second, is_clear=False)

    is_verb = opener is not Tag.NO and said & CUES and Tag.PERSON not in said
    if first.is_bare and is_verb and Tag.SELF_EVIDENT not in tags(first.head):
        return _about(first, second)
    # "No wifi | would ruin it" and "I can't imagine | wanting a pool" mean the opposite of their halves.
    is_predicate = opener is Tag.AUX and not said & CUES
    has_unknown_verb = Tag.DONT in first.leading_cues and not first.leading_cues & (ATTITUDES | {Tag.USE})
    if is_predicate or (has_unknown_verb and first.head[0].tag is not Tag.ACTIVITY):
        return _about(first, second, is_clear=False)
    return None


def _in_the_wake_of(first: Clause, second: Clause) -> Clause:
    """The second clause, with the force that it takes from the first."""
    opener = second.before[0].tag if second.before else None
    is_negative = bool(first.leading_cues & NEGATIONS)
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
        is_unclear = is_negative or (first.is_temper and "flex" in first.head[0].text)
        return replace(second, is_clear=not is_unclear)
    if second.link is Tag.OR and Tag.DONT in first.leading_cues:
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
