"""Text becomes words in one standard spelling, each remembering where it was typed."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from parley_bots.extraction.lexicon import GRAMMAR, shorthand, word_set
from parley_bots.extraction.tokens import Tag, Token

_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+"  # \w leaves out accents and Indic vowel signs
_PIECE = re.compile(
    rf"""
      (?P<paragraph> \n[ \t\r]*\n )
    | (?P<line>      [\n•·▪●◦‣] | ^[ \t]*(?:[-*–>]|\d{{1,2}}[.)](?!\d)) | (?<=[ ])\d\) )
    | (?P<number>    \d{{1,3}}(?:[ \u00a0\u202f'’]\d{{3}}){{1,4}}(?:[.,]\d\d?)?(?![,.]?\d) | \d+(?:[.,]\d+)* )
    | (?P<word>      (?:rs|approx|incl|e\.g|i\.e|vs|st)\. | (?:a/c|n/a|w/o|p/[mp]|b&bs?|r&b|q&a)\b
                   | w/ | /[-=] | [<>]=
                   | (?:us|ca?|au?|nz|sg?|hk|r)\$ | {_LETTERS}(?:['’‘`\u00b4-]{_LETTERS})*
                   | (?<=\d)[-/:](?=[^\W_]) )
    | (?P<comma>     [,()\[\]\uff0c\u3001] )
    | (?P<dash>      -+>? | [–—→] | => )
    | (?P<colon>     : (?![()]) )
    | (?P<question>  \? )
    | (?P<semicolon> [;|] )
    | (?P<stop>      [.!…。।] )
    | (?P<symbol>    [^\s"“”'‘’`*_#:\ufe0f\ufeff\u200b] )
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_NEXT_WORD = re.compile(r" ([a-zA-Z-]{1,20})")
_APOSTROPHES = str.maketrans("’‘`\u00b4", "''''")
_CONTRACTIONS = {
    "n't": "not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'d": "would",
    "'ll": "will",
    "'s": "is",
}


def read_words(text: str) -> Iterator[Token]:
    for piece in _PIECE.finditer(text):
        typed = piece[0].lower()
        if piece.lastgroup == "word":
            following = _NEXT_WORD.match(text, piece.end())
            words = _standard(typed, bool(following and following[1].lower() in word_set("follows_is")))
            yield from (Token(Tag.WORD, word, *piece.span()) for word in words)
        elif piece.lastgroup == "symbol":
            is_known = typed in GRAMMAR.words or typed in "$£€₹¥₩₽₺₱฿₦₫%"
            yield Token(Tag.WORD if is_known else Tag.FILLER, typed, *piece.span())
        else:
            yield Token(Tag(str(piece.lastgroup)), typed, *piece.span())


@lru_cache(maxsize=4096)
def _standard(typed: str, could_be_is: bool) -> tuple[str, ...]:
    word = typed.translate(_APOSTROPHES).removesuffix(".").removesuffix("-ish")
    if word in shorthand():
        return shorthand()[word]
    for ending, verb in _CONTRACTIONS.items():
        stem = word.removesuffix(ending)
        if stem != word and (ending != "'s" or could_be_is or stem in word_set("takes_is")):
            return stem, verb
    if (parts := tuple(word.split("-"))) in GRAMMAR.phrases:
        return parts
    word = _corrected(word)
    return () if word in word_set("intensifiers") else (word,)


def _corrected(word: str) -> str:
    if not 4 <= len(word) <= 14 or word in GRAMMAR.words or word in word_set("not_typos"):
        return word
    alike = [
        known
        for known in word_set("often_mistyped")
        if known[0] == word[0] and abs(len(known) - len(word)) <= 1
    ]
    return next(iter(get_close_matches(word, alike, n=1, cutoff=0.8)), word)
