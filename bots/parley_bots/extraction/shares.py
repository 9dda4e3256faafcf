"""A budget is for one person, so "£100 for the 4 of us" is £25."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from parley_bots.extraction.tokens import LINKS, Tag, Token

_REACH = 10
_SHARED = re.compile(
    r"(?P<lead>(?:(?:max|maximum|tops|total|in total|all in|altogether|budget|or less|at most) )*)"
    r"(?:for|per|between|among|across|(?:split|shared) (?:between|among|by)|split|to cover) "
    r"(?:(?:the |all |us |a (?:family|group|party|table) of )?(?P<count>#)"
    r"(?: of us| people| ways| adults| guests| pax|(?= $| [^a-z#]| max| tops| and| but| please))"
    r"|(?P<pair>(?:the )?both of us|us both|the pair of us|me and my \w+|(?:a |the )?couple(?! of))"
    r"|(?P<all>all of us|us all|(?<=between )us|everyone|the (?:whole )?(?:group|table|family|lot of us)))"
)
_EACH = {"each", "pp", "head", "person", "apiece"}
_TOTAL = {"total", "altogether", "combined"}
_OWN = {"my", "myself"}
_CLAUSE_ENDS = LINKS - {Tag.COLON, Tag.DASH}


def share_out(words: Sequence[Token]) -> list[Token]:
    """Each shared amount becomes one person's part. If the sharers aren't counted, it is no amount at all."""
    shared: list[Token] = []
    at = 0
    while at < len(words):
        word, rest = words[at], words[at + 1 : at + _REACH]
        at += 1
        spelled = (
            " ".join("#" if each.figure else "." if each.tag in LINKS else each.text for each in rest) + " "
        )
        found = word.figure and (word.figure.currency or word.figure.value >= 20) and _SHARED.match(spelled)
        if not (found and word.figure):
            shared.append(word)
            continue
        taken, lead = rest[: found[0].count(" ") + 1], rest[: found["lead"].count(" ")]
        count = 2 if found["pair"] else next((each.figure.value for each in taken if each.figure), 0)
        is_each = bool(_EACH & {each.text for each in (*shared[-3:], *rest[len(taken) : len(taken) + 2])})
        if is_each or (count >= 1 and count % 1 == 0):
            parts, figure = 1 if is_each else count, word.figure
            low = None if figure.low is None else round(figure.low / parts, 2)
            word = replace(word, figure=replace(figure, value=round(figure.value / parts, 2), low=low))
            shared += [word, *lead]
        else:
            shared += [Token(Tag.REMARK, "", word.start, word.start), replace(word, end=taken[-1].end)]
        at += len(taken)
    return shared


def is_a_total(words: Sequence[Token], amount: float | None) -> bool:
    """Whether the amount is called a total, with no word of whom it is for."""
    for _, group in groupby(words, lambda word: word.tag in _CLAUSE_ENDS):
        clause = list(group)
        said = {each.text for each in clause}
        has_amount = any(each.figure and each.figure.value == amount for each in clause)
        if has_amount and said & _TOTAL and not said & (_EACH | _OWN):
            return True
    return False
