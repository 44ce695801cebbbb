"""Finds a text's quotations, however its quote marks are written or spaced."""

import bisect
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from data_pipeline.text import Text
from data_pipeline.text.sentences import QUOTES, STOPS

_OPENING = frozenset(["``", *"`“‘„«‹"])
_CLOSING = frozenset(["''", *"”’»›"])
_LONGEST = 6  # sentences that a quotation runs on for, if nothing closes it


def quoted_tokens(text: Text) -> NDArray[np.bool_]:
    """`[S]`, true from the token after each opening mark to its closing mark."""
    inside = np.zeros(len(text.tokens) + 1, bool)
    for start, end in _quotations(text):
        inside[start + 1 : end + 1] = True
    return inside[:-1]


def _quotations(text: Text) -> Iterator[tuple[int, int]]:
    """The places of each one's marks. One that is never closed ends with its paragraph."""
    tokens, starts, opened = text.tokens, {0, *text.sentence_ends}, dict[str, int]()
    for place in [place for place, token in enumerate(tokens) if token in QUOTES]:
        mark = tokens[place]
        if mark in opened and place > (end := _latest_end(text, opened[mark])):
            yield opened.pop(mark), end
        if _opens(text, place, place in starts, mark in opened):
            opened.setdefault(mark, place)  # a quotation of several paragraphs reopens in each
        elif mark in opened and not _is_apostrophe(text, place, opened[mark]):
            yield opened.pop(mark), place
    yield from ((start, _latest_end(text, start)) for start in opened.values())


def _opens(text: Text, place: int, starts_a_sentence: bool, is_open: bool) -> bool:
    written, spans = text.written(place, place + 1), text.spans
    if starts_a_sentence or written in _OPENING or written in _CLOSING:
        return starts_a_sentence or written in _OPENING
    left = spans[place - 1, 1] == spans[place, 0] and text.tokens[place - 1] not in ("(", "--")
    right = place + 1 < len(spans) and spans[place, 1] == spans[place + 1, 0]
    if left or right:
        return not left
    before = text.tokens[place - 1]
    possessive = written == "'" and (before.endswith("s") or before.isdigit())
    return not (is_open or before in STOPS or (possessive and before not in ("was", "is", "as")))


def _is_apostrophe(text: Text, place: int, opening: int) -> bool:
    """Whether it is that of `players'`, inside quoted speech."""
    speech = opening == 0 or text.tokens[opening - 1] in STOPS | QUOTES | {":"}
    following = "".join(text.tokens[place + 1 : place + 2])
    plural = text.tokens[place] == "'" and text.tokens[place - 1].endswith("s")
    return speech and plural and following.isalpha()


def _latest_end(text: Text, opening: int) -> int:
    """The last token of the paragraph, or of the longest quotation that is believable."""
    first = bisect.bisect_right(text.sentence_ends, opening)
    for end in text.sentence_ends[first : first + _LONGEST]:
        if (
            end == len(text.tokens)
            or "\n\n" in text.source[slice(*text.spans[end - 1 : end + 1, 0])]
        ):
            break
    return end - 1
