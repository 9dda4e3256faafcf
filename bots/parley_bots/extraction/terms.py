"""Trims a thing to the term that an option would be tagged with: "a lift for my mother" is "lift"."""

import re

from parley_bots.extraction.clauses import Clause, Tokens
from parley_bots.extraction.lexicon import word_set
from parley_bots.extraction.tokens import NOUNS, Tag

_MOST_WORDS = 8
_PLACING = frozenset({"in", "on", "at", "during", "inside"})


def read_term(clause: Clause, text: str) -> str | None:
    """As it was typed, in lower case; None if it is too long to be the name of a thing."""
    words = _without_adjuncts(
        _without_topic(clause.head), compares=any("prefer" in t.text for t in clause.before)
    )
    if len(words) > _MOST_WORDS:
        return None
    typed = " ".join(text[words[0].start : words[-1].end].lower().split())
    # In "wifi's a must", the last word as typed holds the verb too.
    shares_its_end = bool(clause.after) and clause.after[0].start < words[-1].end
    return re.sub(r"['’]\w+$", "", typed) if shares_its_end else typed


def _without_topic(words: Tokens) -> Tokens:
    """What counts in "a room on the ground floor" is the floor."""
    if len(words) > 2 and words[0].tag is Tag.TOPIC:
        if words[1].text in _PLACING:
            return words[next(at for at in range(2, len(words)) if words[at].tag in NOUNS) :]
        if words[1].text in ("near", "close"):
            return words[1:]
    return words


def _without_adjuncts(words: Tokens, compares: bool) -> Tokens:
    for at in range(1, len(words) - 1):
        word, following = words[at].text, words[at + 1]
        is_purpose = (
            word == "for" and following.tag is not Tag.NUMBER and words[at - 1].text not in ("room", "space")
        )
        is_setting = word in _PLACING and following.tag is Tag.ARTICLE
        is_runner_up = compares and word == "to" and words[at - 1].text not in word_set("leads_to")
        if is_purpose or is_setting or is_runner_up:
            return words[:at]
    return words
