"""What a line's words and last mark say about it."""

import re

FUNCTION_WORDS = frozenset(
    "a an and are as at be been but by can for from had has have if in into is its may must not "
    "of on or our should than that the their these this to was we were which who will with "
    "would".split()
)
BULLET = re.compile(r"(?:[-*+•‣◦▪·●■–]|\(?(?:\d{1,3}|[a-h]|[ivx]{1,4})[.)]|\(\w{1,3}\))\s++")

_END = re.compile(r"[.!?…。！？।॥؟۔։።][\s\"'”’»」』)\]*_]*+$")
_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0590-\u109f\u3001-\u303f，！？])++"  # and vowel signs
_WORD = re.compile(rf"\W{{0,2}}{_LETTERS}(?:['’-]{_LETTERS})*+\W{{0,3}}")


def is_closed(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(_END.search(text[-8:]))


def word_share(text: str) -> float:
    """The share of words among its first pieces, as against numbers, symbols and code."""
    pieces = [piece for piece in text[:600].split() if piece not in ",.;:?!\"'()--"]
    words = [p for p in pieces if p.isalpha() or _WORD.fullmatch(p)]
    return len(words) / max(1, len(pieces))


def reads_as_a_clause(text: str) -> bool:
    """Whether its words are mostly in lower case, and some are those that bind a sentence."""
    words = text[:600].split()
    lower = sum(map(str.islower, words))
    return 2 * lower > len(words) and not FUNCTION_WORDS.isdisjoint(map(str.lower, words))
