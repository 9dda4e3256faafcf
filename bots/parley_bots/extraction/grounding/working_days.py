"""A day off suits a dinner and rules out a meeting, so what someone says of their job can go either way."""

import re
from collections.abc import Iterable

from parley_bots.extraction.grounding.passages import Passage
from parley_bots.extraction.grounding.word_lists import word_list
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import Tag

_OFF = re.compile(r"not work|\boff\b")
_ON = ("work", "working", "on shift", "on duty")


def is_for_work(issue_names: Iterable[str]) -> bool:
    return not word_list("work_events").isdisjoint(re.findall(r"\w+", " ".join(issue_names).lower()))


def guess_from_work(passage: Passage, stance: Stance | None, for_work: bool) -> Stance | None:
    """The likelier stance on a date, if the passage speaks of work and so leaves it open."""
    if any(each.tag is Tag.ACCEPT and _OFF.search(each.text) for each in passage.words):
        return Stance.REJECTS if for_work else stance
    if for_work and any(each.tag is Tag.BUSY and each.text in _ON for each in passage.words):
        return Stance.NEEDS if stance is Stance.REJECTS else Stance.REJECTS
    return None
