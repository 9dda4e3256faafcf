"""The pieces that every stage of the grammar works on."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto


class Tag(StrEnum):
    """A token's part in the grammar. phrases.toml lists the phrases of each."""

    # What things are made of
    WORD = auto()
    NUMBER = auto()  # a figure that is not money
    TOPIC = auto()
    SELF_EVIDENT = auto()
    ACTIVITY = auto()

    # Negation: "no X" denies a thing, "don't like X" a verb
    NO = auto()
    DONT = auto()
    WITHOUT = auto()
    UNLESS = auto()
    EXCEPT = auto()

    # Attitudes to a thing
    MUST = auto()  # wants a verb after it
    NEED = auto()  # "don't need" waives
    WANT = auto()  # "don't want" refuses
    LIKE = auto()
    REFUSE = auto()
    NO_DEAL = auto()
    ACCEPT = auto()
    WAIVE = auto()
    ALLERGY = auto()  # these two come from grounding/cues.toml
    BUSY = auto()
    USE = auto()  # a verb with no attitude of its own
    WITH = auto()
    REMARK = auto()  # the clause is about the past, or a doubt, and asks for nothing

    # Money
    AMOUNT = auto()
    AT_MOST = auto()
    AT_LEAST = auto()
    UNDER = auto()
    OVER = auto()
    BUDGET = auto()
    STRETCH = auto()
    RATE = auto()

    # Flexibility
    FLEXIBLE = auto()
    MODERATE = auto()
    RIGID = auto()
    HEDGE = auto()

    # Small words
    AUX = auto()
    PERSON = auto()
    ARTICLE = auto()
    VAGUE = auto()
    PREPOSITION = auto()
    TO = auto()
    THAN = auto()
    TOO = auto()
    FILLER = auto()
    COURTESY = auto()  # understood, and asks for nothing

    # What links a clause to the one before
    RUN_ON = auto()
    AND = auto()
    OR = auto()
    BUT = auto()
    COMMA = auto()
    DASH = auto()
    COLON = auto()
    QUESTION = auto()
    SEMICOLON = auto()
    STOP = auto()
    LINE = auto()
    PARAGRAPH = auto()


NOUNS = frozenset({Tag.WORD, Tag.NUMBER, Tag.TOPIC, Tag.SELF_EVIDENT, Tag.ACTIVITY})
NEGATIONS = frozenset({Tag.NO, Tag.DONT, Tag.REFUSE, Tag.NO_DEAL})
ABSENCES = frozenset({Tag.WITHOUT, Tag.UNLESS, Tag.EXCEPT})
ATTITUDES = frozenset(
    {Tag.MUST, Tag.NEED, Tag.WANT, Tag.LIKE, Tag.REFUSE, Tag.NO_DEAL, Tag.ACCEPT, Tag.WAIVE}
)
CUES = NEGATIONS | ABSENCES | ATTITUDES | {Tag.USE, Tag.WITH, Tag.REMARK}
BOUNDS = frozenset({Tag.AT_MOST, Tag.AT_LEAST, Tag.UNDER, Tag.OVER})
TEMPERS = frozenset({Tag.FLEXIBLE, Tag.MODERATE, Tag.RIGID})
CONJUNCTIONS = frozenset({Tag.AND, Tag.OR, Tag.BUT})
LINKS_BY_STRENGTH = (
    *(Tag.COMMA, Tag.AND, Tag.OR, Tag.BUT, Tag.DASH, Tag.SEMICOLON),
    *(Tag.STOP, Tag.LINE, Tag.PARAGRAPH, Tag.QUESTION, Tag.COLON),
)
LINKS = frozenset(LINKS_BY_STRENGTH)
PAUSES = frozenset({Tag.COLON, Tag.DASH, Tag.QUESTION})
"""The links that can stand between a label and its value."""


@dataclass(frozen=True, slots=True)
class Figure:
    """A number or a range, which may be money."""

    value: float
    low: float | None = None
    """Where a range starts; `value` is where it ends."""
    currency: str | None = None


@dataclass(frozen=True, slots=True)
class Token:
    tag: Tag
    text: str
    """In standard spelling. `start` and `end` say where to find it as it was typed."""
    start: int
    end: int
    trails: bool = False
    """It follows the thing that it speaks of."""
    figure: Figure | None = None


def tags(tokens: Iterable[Token]) -> set[Tag]:
    return {token.tag for token in tokens}
