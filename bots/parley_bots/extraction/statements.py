"""What one clause asks: for certain if a pattern reads all of it, and otherwise as a safe guess."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from parley_bots.extraction.mentions import Mention, find_mentions
from parley_bots.extraction.patterns import WORDS, has_word, matches
from parley_games.matching.index import OptionIndex

_MOST_WORDS = 3
_JOINT = re.compile(r"(,? (?:and|or|nor) |, | ?/ ?(?=[a-z]{3}))")
_LEAD = re.compile(r"(?:(?:on|a|an|the|some|any|somewhere with|somewhere) )*")


class Statement(NamedTuple):
    kind: str
    """One of the kinds of pattern. The days or times that someone can make are `days` or `times`."""
    term: str = ""


def read(clause: str, index: OptionIndex) -> list[Statement] | None:
    for kind, slot in matches(clause):
        if not slot:
            return [Statement(kind)]
        # In "I prefer life to peanuts", the pattern would pass over what matters.
        if any(
            not each.is_date and each.kind != "features"
            for each in find_mentions(clause.replace(slot, "", 1), index)
        ):
            continue
        parts = _JOINT.split(slot)
        items = [item for part in parts[::2] if (item := _item(part, index))]
        if index.options and clause.startswith("not "):
            # "Not then" and "not great" name no thing, so here only a known one counts.
            items = [item for item in items if item.end]
        joints = [joint.strip(", ") for joint in parts[1::2]]
        if len(items) > len(joints) and _is_a_list(kind, items, joints, has_heading=":" in clause):
            statements = list(_statements(kind, items, is_choice=bool({"or", "/"} & set(joints))))
            if statements:
                return statements
    return None


def guess(clause: str, sentence: str, index: OptionIndex) -> Iterator[Statement]:
    """Where the words could go either way, a day or a food is taken to be refused."""
    mentions = find_mentions(clause, index)
    rest = clause
    for mention in reversed(mentions):
        rest = rest[: mention.start] + rest[mention.end :]
    is_bare = not set(re.findall(r"[a-z]+", rest)) - {"or", "and", "the", "for", "me"}
    is_negative = has_word("negative", sentence if is_bare else rest)
    barriers = {"strobe", "stair", *index.vocabulary.signs_of("stair")}
    for mention in mentions:
        if mention.is_date:
            is_wanted = not is_negative and (is_bare or has_word("positive", rest))
            yield Statement(mention.kind if is_wanted else "reject", mention.term)
        elif mention.implies:
            yield Statement(mention.implies, mention.term)
        elif has_word("comforts", mention.term) or (
            mention.kind == "access" and barriers.isdisjoint(index.things(mention.term))
        ):
            yield Statement("must_have", mention.term)
        elif has_word("health", sentence):
            yield Statement("allergy", mention.term)
        elif is_negative:
            yield Statement("must_have" if "without" in rest else "reject", mention.term)
        elif mention.kind == "features" and has_word("needing", rest):
            yield Statement("must_have", mention.term)
        elif not has_word("liking", rest) and (
            mention.kind != "features" or not (is_bare or has_word("positive", rest))
        ):
            yield Statement("reject", mention.term)


def _item(text: str, index: OptionIndex) -> Mention | None:
    """The one thing or day that these words name."""
    term = _LEAD.sub("", text, 1)
    mentions = find_mentions(text, index)
    for mention in mentions:
        before, after = text[: mention.start], text[mention.end :].strip()
        if _LEAD.fullmatch(before) and (
            not after or ((index.options or mention.implies) and after in WORDS["generic"])
        ):
            return mention
    is_name = re.fullmatch(r"[\w' /&-]+", term) and len(term.split()) <= _MOST_WORDS
    if not is_name or WORDS["grammar"] & set(term.split()) or any(each.is_date for each in mentions):
        return None
    # "Dodgy hostels" is no tag, and a guess at "hostels" is safer than a term that matches nothing.
    if any(each.implies for each in mentions) or (index.options and mentions and not index.find(term)):
        return None
    return Mention(term, index.topic(term), 0, 0)


def _is_a_list(kind: str, items: list[Mention], joints: list[str], has_heading: bool) -> bool:
    """In "no dorms, private room" and "no dorms and a pool", the second may be wanted."""
    if not joints or has_heading or all(each.kind != "features" for each in items):
        return True
    if kind == "reject":
        return joints[-1] in ("or", "nor", "/")
    return bool(joints[-1]) and not {"and", "or"} <= set(joints)


def _statements(kind: str, items: list[Mention], is_choice: bool) -> Iterator[Statement]:
    """None at all, unless the pattern makes sense of every item."""
    terms = [each.term for each in items]
    are_dates = all(each.is_date for each in items)
    are_implied = [each.implies for each in items]
    if are_dates and kind in ("available", "must_have"):
        yield from (Statement(each.kind, each.term) for each in items)
    elif are_dates and kind == "busy":
        yield from (Statement("reject", term) for term in terms)
    elif kind == "condition" and all(are_implied) and not is_choice:
        yield from (Statement(each.implies or "", each.term) for each in items)
    elif kind == "must_have":
        # "Requirements: peanuts" more likely warns of them.
        if "reject" not in are_implied and all(each.implies or each.kind != "allergens" for each in items):
            yield from (Statement(kind, term) for term in ([" or ".join(terms)] if is_choice else terms))
    elif kind in ("reject", "allergy", "preferences", "indifferent") and not any(are_implied):
        yield from (Statement(kind, term) for term in terms)
