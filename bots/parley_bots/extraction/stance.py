"""Works out what a clause says of its thing, by applying its cues from the thing outwards."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.lexicon import word_set
from parley_bots.extraction.tokens import ABSENCES, BOUNDS, CUES, Tag, Token, tags


class Stance(Enum):
    NEEDS = auto()
    REJECTS = auto()
    PREFERS = auto()
    INDIFFERENT = auto()


_NEGATED = {
    Tag.USE: Tag.REFUSE,  # don't eat
    Tag.WANT: Tag.REFUSE,
    Tag.LIKE: Tag.REFUSE,
    Tag.ACCEPT: Tag.REFUSE,  # not ok with
    Tag.NEED: Tag.WAIVE,
    Tag.REFUSE: Tag.WAIVE,  # not allergic to
}
# The stance when the attitude is to having the thing, and when it is to going without it.
_STANCES = {
    Tag.NEED: (Stance.NEEDS, Stance.REJECTS),
    Tag.WANT: (Stance.NEEDS, Stance.REJECTS),
    Tag.LIKE: (Stance.PREFERS, Stance.REJECTS),
    Tag.REFUSE: (Stance.REJECTS, Stance.NEEDS),
    Tag.ACCEPT: (Stance.INDIFFERENT, Stance.INDIFFERENT),
    Tag.WAIVE: (Stance.INDIFFERENT, Stance.INDIFFERENT),
}
_SYNONYMS = {Tag.MUST: Tag.NEED, Tag.NO_DEAL: Tag.REFUSE, Tag.WITH: Tag.USE, Tag.UNLESS: Tag.USE}


def read_stance(clause: Clause) -> Stance | None:
    """None whenever there is doubt: a refusal read as a need is worse than a clause not read."""
    if not clause.is_clear or _is_beyond_the_grammar(clause):
        return None
    leading, trailing = _cues(clause.before), _cues(clause.after)
    if Tag.NO_DEAL in trailing:  # "if it has stairs, I'm out"
        leading = [cue for cue in leading if cue not in (Tag.REMARK, Tag.USE)]
    if not leading + trailing:
        return _plain_stance(clause)

    if _is_the_only_one_acceptable(clause):
        return Stance.NEEDS
    denial = _take_denial(leading)
    attitude = _attitude([*reversed(leading), *reversed(trailing)])
    if sum(cue in (Tag.NO, Tag.DONT) for cue in leading) > 1:
        return None  # "I can't not have it" may be a need or a shrug
    if denial is Tag.NO and not _is_a_sentence(clause.after):
        if attitude is Tag.REFUSE:
            return None  # "don't want no dorms", "Dealbreakers: no pets", "no pets, dealbreaker"
        if any(token.text in ("needed", "required", "necessary") for token in clause.after):
            return Stance.INDIFFERENT
    if denial is Tag.EXCEPT:
        if not {Tag.NO, Tag.DONT} & set(leading):
            return Stance.REJECTS
        return Stance.NEEDS if {Tag.NEED, Tag.WANT, Tag.USE} & set(leading) else None
    if denial and (attitude is None or (attitude is Tag.USE and not leading)):
        return Stance.REJECTS if denial is not Tag.UNLESS else None
    return _STANCES[attitude][bool(denial)] if attitude in _STANCES else None


def _is_the_only_one_acceptable(clause: Clause) -> bool:
    """As in "only Saturday works for me"."""
    cues = clause.leading_cues | clause.trailing_cues
    return cues - {Tag.USE} == {Tag.NEED, Tag.ACCEPT} and any(token.text == "only" for token in clause.before)


def _plain_stance(clause: Clause) -> Stance | None:
    if Tag.SELF_EVIDENT in tags(clause.head):
        return Stance.NEEDS
    return Stance.PREFERS if any(token.text == "please" for token in clause.after) else None


def _cues(tokens: Sequence[Token]) -> list[Tag]:
    cues: list[Tag] = []
    for token in tokens:
        if token.tag is Tag.USE and token.text.endswith(("not do", "never do")):
            cues += [Tag.DONT, Tag.USE]
        elif token.tag in CUES and not (token.tag is Tag.NO and cues[-1:] == [Tag.NO]):  # "no no no"
            cues.append(token.tag)
    return cues


def _take_denial(leading: list[Tag]) -> Tag | None:
    """Removes and returns the cue that makes the clause speak of the thing's absence."""
    if leading and leading[-1] is Tag.NO:
        return leading.pop()
    for at in reversed(range(len(leading))):
        if leading[at] in ABSENCES:
            denial = leading[at]
            del leading[at:]
            return denial
        if leading[at] not in (Tag.USE, Tag.WITH):
            break
    return None


def _attitude(cues: Sequence[Tag]) -> Tag | None:
    """What the cues add up to, innermost first; REMARK if to nothing that can be relied on."""
    attitude = None
    for cue in cues:
        attitude = _applied(_SYNONYMS.get(cue, cue), attitude)
        if attitude is Tag.REMARK:
            break
    return attitude


def _applied(cue: Tag, inner: Tag | None) -> Tag:
    if cue in (Tag.NO, Tag.DONT):
        return _NEGATED.get(inner or Tag.USE, Tag.REMARK)
    if cue is Tag.REMARK or cue in ABSENCES:
        return Tag.REMARK
    if inner in (None, Tag.USE):
        return cue
    assert inner
    if cue is Tag.USE or inner is Tag.WAIVE:
        return inner
    if inner is Tag.REFUSE:  # "want to avoid", but "happy to skip"
        return Tag.WAIVE if cue in (Tag.ACCEPT, Tag.WAIVE) else Tag.REFUSE
    if cue is Tag.REFUSE:  # "refuse to accept", but "I need X, it's a dealbreaker"
        return Tag.REFUSE if inner is Tag.ACCEPT else Tag.REMARK
    return Tag.LIKE if Tag.LIKE in (cue, inner) else cue


def _is_a_sentence(after: Sequence[Token]) -> bool:
    return any(
        token.tag in (Tag.AUX, Tag.NO_DEAL) or token.text.startswith(("is ", "are ", "be "))
        for token in after
    )


def _is_beyond_the_grammar(clause: Clause) -> bool:
    if tags(clause.before + clause.after) & (BOUNDS | {Tag.THAN}) or Tag.BUDGET in tags(clause.before):
        return True
    if clause.after and clause.after[0].text in ("me", "us"):  # the thing ends in a verb: "no wifi kills me"
        return True
    if any(one.text == "it" and other.text in ("by", "for") for one, other in pairwise(clause.before)):
        return True  # "need it by Friday" is no need of Fridays
    return _has_unknown_verb(clause) or _is_no_thing(clause)


def _is_no_thing(clause: Clause) -> bool:
    """In "whatever Sam wants", "I want more" and "I'd be glad", the head is not what is asked for."""
    if clause.after and clause.after[0].text in ("wants", "likes", "needs", "prefers", "hates"):
        return True
    if len(clause.head) > 1:
        return False
    word, lead = clause.head[0], [token.text for token in clause.before]
    if word.text in word_set("not_things") or word.text.isdigit():
        return True
    is_said_of_the_writer = lead[:1] in (["i"], ["we"]) and not (clause.subject or {"it", "to"} & set(lead))
    return is_said_of_the_writer and lead[-1] == "be" and word.tag is Tag.WORD


def _has_unknown_verb(clause: Clause) -> bool:
    """In "I can't wait" and "I need to check", a verb stands where the thing should."""
    lead = [token for token in clause.before if token.tag in {*CUES, Tag.TO, Tag.ARTICLE}]
    if not lead or clause.head[0].tag is Tag.ACTIVITY:
        return False
    last = lead[-1]
    if last.tag is Tag.ARTICLE:  # "I'm not a morning person" lacks one instead
        return len(lead) > 1 and lead[-2].tag is Tag.DONT and lead[-2].text.startswith(("am ", "is ", "are "))
    if last.text in ("must", "has to", "needs to"):  # "it must fold flat" is a need all the same
        return any(token.text in ("i", "we") for token in clause.before)
    return last.tag in (Tag.DONT, Tag.MUST, Tag.TO)
