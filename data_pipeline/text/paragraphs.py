"""Tells the line breaks that end a paragraph from those that only wrap it."""

import itertools
import re
from collections.abc import Iterator

_BULLET = re.compile(r"(?:[-*•‣◦▪·]|\d{1,3}[.)])\s")
_WRAP_WIDTHS = range(30, 201)


def line_ends(text: str) -> list[int]:
    """The offset after each line."""
    return list(itertools.accumulate(map(len, text.splitlines(keepends=True))))


def paragraph_ends(text: str, cased: bool) -> Iterator[int]:
    """The offset after each paragraph, heading or list item.

    A blank line always ends one. A single break does unless the text was wrapped there: the line
    is about as full as its neighbours or, in `cased` text, the next one starts in lower case.
    """
    lines = zip(map(str.strip, text.splitlines()), line_ends(text), strict=True)
    for written, group in itertools.groupby(lines, key=lambda line: bool(line[0])):
        if not written:
            continue
        block = list(group)
        width = max(len(line) for line, _ in block)
        for (line, end), (following, _) in itertools.pairwise(block):
            next_word = following.split(maxsplit=1)[0]
            full = width in _WRAP_WIDTHS and len(line) + 1 + len(next_word) > 0.8 * width
            wrapped = full or (cased and following[0].islower())
            if not wrapped or _BULLET.match(following):
                yield end
        yield block[-1][1]
