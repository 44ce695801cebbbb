"""What a line's words and last mark say about it."""

import re

VERBS = frozenset("are can had has have is may must not should was were will would".split())
LINKING_WORDS = frozenset(
    "a an and as at be been but by for from if in into its of on or our than that the their these "
    "this to we which who with".split()
)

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


def reads_as_a_passage(text: str) -> bool:
    """Whether it is surely several sentences of prose, though it may be set as code."""
    return word_share(text) > 0.85 and len(re.findall(r"[a-z][.!?](?:\s|$)", text[:600])) > 1


def reads_as_a_clause(text: str) -> bool:
    """Whether it has a common verb or a sentence's end, or is a run of lower-case words."""
    words = text[:600].split()
    lower = sum(map(str.islower, words))
    sure = not VERBS.isdisjoint(words) or re.search(r"n['’]t\b|[a-z]{3}[.!?] [A-Z]", text[:600])
    return bool(sure) or (2 * lower > len(words) > 5)
