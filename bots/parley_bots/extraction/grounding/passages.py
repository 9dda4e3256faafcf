"""Cuts a text into passages, each with at most one mention or amount and the words that speak of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby, pairwise

from parley_bots.extraction.figures import fold_figures
from parley_bots.extraction.grounding.mentions import Mention
from parley_bots.extraction.grounding.word_lists import CUES, word_list
from parley_bots.extraction.senses import settle_senses
from parley_bots.extraction.spelling import read_words
from parley_bots.extraction.tokens import BOUNDS, LINKS, LINKS_BY_STRENGTH, TEMPERS, Tag, Token, tags

Tokens = tuple[Token, ...]

_MENTION = "\0"
_MONEY = BOUNDS | {Tag.AMOUNT, Tag.BUDGET, Tag.RATE, Tag.STRETCH}
_MARKS = {
    **dict.fromkeys("❌✖✗✘🚫⛔👎🙅🤢🤮☠💀⚠", "nope"),
    **dict.fromkeys("✅✔✓☑", "yes"),
    **dict.fromkeys("😍🥰😋🤤🤩", "preferred"),
}
# "It's so gloomy" is one clause.
_BEFORE_AN_ADJECTIVE = ("is", "are", "am", "was", "were", "be", "get", "gets")
_MAY_LEAD = ("only", "free", "available", "i can", "we can", "nope", "yes")
PADDING = frozenset({Tag.FILLER, Tag.COURTESY})


class Cue(Enum):
    NOT = auto()
    WITHOUT = auto()
    REFUSE = auto()
    ALLERGY = auto()
    BUSY = auto()
    NEED = auto()
    LIKE = auto()
    ACCEPT = auto()
    WAIVE = auto()
    HEDGE = auto()


NEGATIVE = frozenset({Cue.NOT, Cue.WITHOUT, Cue.REFUSE, Cue.ALLERGY, Cue.BUSY})
_CUES = {
    **dict.fromkeys((Tag.NO, Tag.DONT), Cue.NOT),
    **dict.fromkeys((Tag.WITHOUT, Tag.EXCEPT, Tag.UNLESS), Cue.WITHOUT),
    **dict.fromkeys((Tag.REFUSE, Tag.NO_DEAL), Cue.REFUSE),
    **dict.fromkeys((Tag.NEED, Tag.MUST, Tag.WANT), Cue.NEED),
    **dict.fromkeys((Tag.REMARK, Tag.THAN, *BOUNDS), Cue.HEDGE),
    Tag.ALLERGY: Cue.ALLERGY,
    Tag.BUSY: Cue.BUSY,
    Tag.LIKE: Cue.LIKE,
    Tag.ACCEPT: Cue.ACCEPT,
    Tag.WAIVE: Cue.WAIVE,
}


def cue_of(token: Token) -> Cue | None:
    if token.tag is Tag.USE and token.text.endswith(("not do", "never do")):
        return Cue.NOT
    return None if token.tag in BOUNDS and token.text in word_list("neutral") else _CUES.get(token.tag)


def cues_in(tokens: Sequence[Token]) -> list[Cue]:
    return [cue for token in tokens if (cue := cue_of(token))]


def unknown_words(tokens: Sequence[Token]) -> list[Token]:
    nouns = (token for token in tokens if token.tag in (Tag.WORD, Tag.NUMBER, Tag.ACTIVITY, Tag.SELF_EVIDENT))
    return [token for token in nouns if token.text not in word_list("neutral") and token.text[-1:].isalnum()]


def words_in(tokens: Iterable[Token]) -> list[str]:
    """With each phrase taken apart again."""
    return [word for token in tokens for word in token.text.split()]


def names_a_harm(tokens: Sequence[Token]) -> bool:
    """Even inside a phrase: to the grammar, "be sick" is praise."""
    return not word_list("harms").isdisjoint(words_in(tokens))


@dataclass(frozen=True, slots=True)
class Passage:
    """One with no mention has all its words in `before`."""

    link: Token
    """The strongest of what stands between it and the passage before."""
    before: Tokens
    mention: Mention | None
    after: Tokens
    start: int
    end: int

    @property
    def words(self) -> Tokens:
        return self.before + self.after

    @property
    def cues(self) -> set[Cue]:
        return set(cues_in(self.words))

    @property
    def has_amount(self) -> bool:
        return Tag.AMOUNT in tags(self.words)

    @property
    def is_for_the_grammar(self) -> bool:
        """It gives an amount, or says how flexible its writer is."""
        return not self.mention and bool(tags(self.before) & {Tag.AMOUNT, *TEMPERS})


def cut_passages(text: str, mentions: Sequence[Mention]) -> Iterator[Passage]:
    by_start = {mention.start: mention for mention in mentions}
    words = list(_without_padding(list(fold_figures(list(_with_mentions(text, mentions))))))
    link = Token(Tag.PARAGRAPH, "", 0, 0)
    tagged = _without_false_wishes(settle_senses(list(CUES.tag(words))))
    for is_link, group in groupby(tagged, lambda token: token.tag in LINKS):
        tokens = tuple(group)
        if is_link:
            strongest = max(tokens, key=lambda token: LINKS_BY_STRENGTH.index(token.tag))
            link = tokens[-1] if tokens[-1].tag is Tag.OR else strongest  # "Not Friday. Or Tuesday"
            continue
        for part in _parts(tokens):
            at = next((at for at, token in enumerate(part) if token.text == _MENTION), len(part))
            mention = by_start[part[at].start] if at < len(part) else None
            yield Passage(link, part[:at], mention, part[at + 1 :], part[0].start, part[-1].end)
            link = replace(link, tag=Tag.RUN_ON, text="")


def _with_mentions(text: str, mentions: Sequence[Mention]) -> Iterator[Token]:
    at = 0
    for mention in mentions:
        yield from _words_of(text, at, mention.start)
        yield Token(Tag.WORD, _MENTION, mention.start, mention.end)
        at = mention.end
        if text[at : at + 2].lower() in ("'s", "’s"):  # "Friday's out"
            yield Token(Tag.WORD, "is", at, at + 2)
            at += 2
        elif text[at : at + 1] == "-" and text[at + 1 : at + 2].isalpha():  # "lactose-intolerant"
            at += 1
    yield from _words_of(text, at, len(text))


def _without_padding(words: Sequence[Token]) -> Iterator[Token]:
    """Marks what can ask for nothing: "for three years", "tragically", and whose need it is."""
    texts = ["", *(each.text for each in words), ""]
    for earlier, word, following in zip(texts, words, texts[2:], strict=False):
        is_age = word.figure and not word.figure.currency and following in ("years", "year", "months", "yrs")
        is_adverb = (
            len(word.text) > 6 and word.text.endswith("ly") and word.text not in word_list("not_adverbs")
        )
        if word.text in _MARKS:
            yield replace(word, tag=Tag.WORD, text=_MARKS[word.text])
        elif word.text.endswith("'s") and following != "orders":  # "Milly's allergic", "my mum's 70th"
            yield from (replace(word, text=word.text.removesuffix("'s")), replace(word, text="is"))
        elif word.text == "so" and (following in word_list("harms") or earlier in _BEFORE_AN_ADJECTIVE):
            continue
        elif is_age or (is_adverb and (word.text,) not in CUES.phrases):
            yield replace(word, tag=Tag.FILLER, figure=None)
        elif word.figure and following in ("th", "st", "nd", "rd") and word.figure.value > 31:
            yield replace(word, tag=Tag.WORD, text="birthday", figure=None)
        else:
            yield word


def _without_false_wishes(tokens: Sequence[Token]) -> Iterator[Token]:
    """Nothing is asked for in "swell up like a balloon", or in "crowds give me panic attacks"."""
    for at, token in enumerate(tokens):
        if token.text == "like" and at and tokens[at - 1].text in ("up", "is", "feel", "feels", "me"):
            yield replace(token, tag=Tag.PREPOSITION)
        elif token.text in ("give me", "gives") and names_a_harm(tokens[at + 1 : at + 5]):
            yield replace(token, tag=Tag.AUX)
        else:
            yield token


def _words_of(text: str, start: int, end: int) -> Iterator[Token]:
    # The letter keeps a dash after a mention from passing for a bullet at the start of a line.
    lead = "x " if start else ""
    shift = start - len(lead)
    words = (word for word in read_words(lead + text[start:end]) if word.start >= len(lead))
    return (replace(word, start=word.start + shift, end=word.end + shift) for word in words)


def _parts(tokens: Tokens) -> Iterator[Tokens]:
    """Writers leave out commas, so the words between two heads are shared out."""
    heads = [at for at, token in enumerate(tokens) if token.text == _MENTION or token.tag is Tag.AMOUNT]
    start = 0
    is_poll = _is_poll(tokens, heads)
    for head, following in pairwise(heads):
        if tokens[head].tag is tokens[following].tag is Tag.AMOUNT:
            continue
        between = tokens[head + 1 : following]
        if tokens[head].tag is Tag.AMOUNT:
            share = next(
                (at for at, token in enumerate(between) if token.tag not in _MONEY | PADDING), len(between)
            )
        elif is_poll:
            share = len(between)
        else:
            is_settled = bool(cues_in(tokens[start:head]))
            share = _trailing_share(between, is_settled and tokens[following].tag is not Tag.AMOUNT)
        yield tokens[start : head + 1 + share]
        start = head + 1 + share
    yield tokens[start:]


def _is_poll(tokens: Tokens, heads: Sequence[int]) -> bool:
    """As in "Fri no Sat yes Sun no", where one word answers each."""
    is_alternating = list(heads) == list(range(0, len(tokens), 2)) and len(tokens) % 2 == 0
    return is_alternating and all(map(cue_of, tokens[1::2]))


def _trailing_share(between: Tokens, is_settled: bool) -> int:
    """How many of the words after a mention are still about it."""
    cued = [at for at, token in enumerate(between) if cue_of(token)]
    share = 0
    for at in cued:
        token = between[at]
        may_lead = cue_of(token) is Cue.BUSY or token.text in _MAY_LEAD
        is_next_statement = is_settled or Tag.PERSON in tags(between[:at]) or token.text.endswith("can")
        if not token.trails or (may_lead and is_next_statement and (at == cued[-1] or token.text == "only")):
            break
        share = at + 1
    return share
