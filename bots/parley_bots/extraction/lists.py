"""Spreads what is said of one thing over the rest of its list: "no X, Y or Z", "X and Y are vital"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.lexicon import word_set
from parley_bots.extraction.tokens import ABSENCES, ATTITUDES, NEGATIONS, Tag, tags

_JOINS = frozenset({Tag.AND, Tag.OR})
_LIST_LINKS = _JOINS | {Tag.COMMA}
# Each item copies the words of the clause that it follows, so the cap keeps a long list linear.
_MOST_TOKENS = 30
_MOST_ITEM_WORDS = 5
_SOUNDS_WANTED = ("near", "close", "quiet", "private", "good", "cheap", "clean")


def spread_over_lists(clauses: Sequence[Clause]) -> list[Clause]:
    spread = list(clauses)
    for first, end in _runs_of_items(clauses):
        left = clauses[first - 1] if first and clauses[first].link in _LIST_LINKS else None
        right = clauses[end] if end < len(clauses) and clauses[end].link in _LIST_LINKS else None
        spread[first:end] = _spread(left, clauses[first:end], right)
    for at in range(1, len(spread)):
        left, right = spread[at - 1], spread[at]
        # "No wifi or AC is a dealbreaker": both ends speak of both things.
        if right.link is Tag.OR and _leads(left) and _closes(right):
            spread[at - 1 : at + 1] = replace(left, after=right.after), replace(right, before=left.before)
    return list(_under_headings(spread))


def _runs_of_items(clauses: Sequence[Clause]) -> Iterator[tuple[int, int]]:
    first = None
    for at, clause in enumerate(clauses):
        if first is not None and not (_is_item(clause) and clause.link in _LIST_LINKS):
            yield first, at
            first = None
        if first is None and _is_item(clause):
            first = at
    if first is not None:
        yield first, len(clauses)


def _is_item(clause: Clause) -> bool:
    if not clause.is_thing or clause.subject or clause.trailing_cues or Tag.TOO in tags(clause.before):
        return False
    if clause.link in _JOINS:  # it may have a plain verb of its own: "must have wifi and be central"
        return clause.leading_cues <= {Tag.USE} and not tags(clause.before) & {Tag.PERSON, Tag.AUX}
    is_circumstance = clause.head[0].tag is Tag.NUMBER and clause.head[-1].text in word_set("circumstances")
    is_reason = clause.head[-1].text in word_set("ailments")
    return clause.is_bare and len(clause.head) <= _MOST_ITEM_WORDS and not (is_circumstance or is_reason)


def _leads(clause: Clause) -> bool:
    return clause.is_thing and clause.size <= _MOST_TOKENS and bool(clause.leading_cues)


def _closes(clause: Clause) -> bool:
    return (
        clause.is_thing
        and clause.size <= _MOST_TOKENS
        and bool(clause.trailing_cues)
        and not clause.leading_cues
    )


def _spread(left: Clause | None, items: Sequence[Clause], right: Clause | None) -> list[Clause]:
    left = left if left and (_leads(left) or (_closes(left) and items[0].link in _JOINS)) else None
    right = right if right and _closes(right) and right.link in _JOINS else None
    # The left list ends at its last "and" or "or". What follows belongs to the right, if that can take it.
    closed = max((at + 1 for at, item in enumerate(items) if item.link in _JOINS), default=0) if left else 0
    if right and not (left and (Tag.COMMA in right.links or "is" in {token.text for token in right.after})):
        theirs = [replace(item, after=right.after) for item in items[closed:]]
        return _following(left, items[:closed], closed) + theirs
    return _following(left, items, closed)


def _following(left: Clause | None, items: Sequence[Clause], closed: int) -> list[Clause]:
    if not left:
        return list(items)
    is_refusal = bool((left.leading_cues | left.trailing_cues) & (NEGATIONS | ABSENCES))
    # "No dorms, ensuite" is more likely two wishes than one list.
    is_list = left.leading_cues != {Tag.NO} or len(items) > 1
    followers = []
    for at, item in enumerate(items):
        is_doubtful = is_refusal and (
            _sounds_wanted(item, left) if at < closed else closed or not is_list or _sounds_wanted(item, left)
        )
        inherited = replace(item, before=left.before + item.before, after=left.after, is_clear=left.is_clear)
        followers.append(item if is_doubtful else inherited)
    return followers


def _sounds_wanted(item: Clause, refusal: Clause) -> bool:
    """As the ends of "no dorms and a big pool" and "avoid hostels, pet friendly please" do."""
    if item.link is Tag.OR:
        return False
    return (
        Tag.SELF_EVIDENT in tags(item.head)
        or item.head[0].text in _SOUNDS_WANTED
        or item.head[-1].text.endswith(("free", "friendly"))
        or bool(item.leading_cues)
        or (Tag.ARTICLE in tags(item.before) and Tag.ARTICLE not in tags(refusal.before))
    )


def _under_headings(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """A heading rules the rest of its line, or, alone on its line, the lines down to a blank one."""
    heading, ends_at = None, {Tag.PARAGRAPH}
    for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
        if following and _is_heading(clause, following):
            is_block = following.links & {Tag.LINE, Tag.PARAGRAPH}
            heading, ends_at = clause, {Tag.PARAGRAPH} if is_block else {Tag.PARAGRAPH, Tag.LINE, Tag.STOP}
            first_item = following
            continue
        is_label = following and following.link is Tag.COLON
        if (
            heading
            and clause is not first_item
            and (clause.links & ends_at or is_label or clause.link is Tag.BUT)
        ):
            heading = None
        if heading and (clause.is_bare or (clause.is_thing and clause.leading_cues == {Tag.NO})):
            yield replace(clause, before=heading.before + clause.before)
        else:
            yield clause


def _is_heading(clause: Clause, following: Clause) -> bool:
    if clause.head or clause.size > _MOST_TOKENS or not clause.leading_cues & (ATTITUDES | NEGATIONS):
        return False
    if following.link is Tag.COMMA:  # "If possible, a sea view"
        return following.is_bare and clause.leading_cues == {Tag.LIKE} and Tag.COMMA not in clause.links
    return following.link is Tag.COLON or (following.link in (Tag.DASH, Tag.LINE) and following.is_bare)
