"""What a remark is about, by naive Bayes. remarks/ has model-written examples, in a file for each matter."""

import re
from collections import defaultdict
from collections.abc import Collection
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from parley_games.council.matching.words import stem

# Lower bars gained few agreed plans and broke more needs in silence. docs/constraints.md has the method.
LIKELY, NEAR_CERTAIN = 0.5, 0.9
_MOST_NEW_WORDS = 1
_SMOOTHING = 0.5
# Words and their pairs repeat one another's evidence, so their sum would be too sure of itself.
_DAMPING = 0.3
_NAME = re.compile(r"(?<= )[A-Z][a-z]+")


class Matter(StrEnum):
    NOTHING = auto()  # greetings, offers, banter and emphasis
    MONEY = auto()
    ENGAGEMENT = auto()  # what keeps someone busy, with no word of when
    TIME = auto()
    REACTION = auto()  # what a thing does to someone, with no word of which thing
    DISLIKE = auto()
    FOOD = auto()
    HEALTH = auto()
    MOBILITY = auto()
    CHILDREN = auto()
    PETS = auto()
    TRANSPORT = auto()
    CONNECTION = auto()
    OTHER = auto()  # any other request, and whatever takes one back


def is_about(remark: str, matters: Collection[Matter], least_chance: float = LIKELY) -> bool:
    """Whether it is likely about these matters, and is in words that their examples use."""
    counts, words = _counts(), _words(remark)
    among = np.array([each in matters for each in Matter])
    new = {word for word in words if word not in counts or not counts[word][among].any()}
    if len(new) > _MOST_NEW_WORDS or any(word in counts and counts[word].sum() > 1 for word in new):
        return False
    # "Lychees make my lips swell" is a reaction in all but the word that matters.
    if Matter.REACTION in matters and not new <= set(_words(" ".join(_NAME.findall(remark)))):
        return False
    return bool(_chances(words)[among].sum() >= (NEAR_CERTAIN if new else least_chance))


def _chances(words: list[str]) -> NDArray[np.float64]:
    counts, totals = _counts(), _totals()
    seen = [counts[each] for each in _features(words) if each in counts]
    floor = _SMOOTHING / totals.sum()
    evidence = sum(np.log(each / totals + floor) for each in seen)
    scores = np.log(totals) + evidence / max(len(seen), 1) ** _DAMPING
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _words(text: str) -> list[str]:
    words = re.findall(r"\w+", re.sub("['’]", "", text))
    return [stem(word) if word.isalpha() else "0" for word in words]


def _features(words: list[str]) -> list[str]:
    return list(dict.fromkeys((*words, *map(" ".join, pairwise(("", *words, ""))))))


@cache
def _counts() -> dict[str, NDArray[np.float64]]:
    """By word or pair of words, how many examples of each matter have it."""
    counts = defaultdict[str, NDArray[np.float64]](lambda: np.zeros(len(Matter)))
    for column, matter in enumerate(Matter):
        examples = files(__package__).joinpath("remarks", f"{matter}.txt").read_text(encoding="utf-8")
        for example in examples.splitlines():
            for feature in _features(_words(example)):
                counts[feature][column] += 1
    return dict(counts)


@cache
def _totals() -> NDArray[np.float64]:
    totals: NDArray[np.float64] = np.sum(list(_counts().values()), axis=0)
    return totals
