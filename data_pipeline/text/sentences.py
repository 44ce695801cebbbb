"""Finds where sentences end inside a paragraph, in cased, lower-cased or tokenized text."""

import re
from collections.abc import Iterator, Sequence

from data_pipeline.text.tokenizer import TITLES

STOPS = frozenset(".!?。！？")
QUOTES = frozenset("\"'")
_BRACKETS = frozenset(")]}")
_OPENING = frozenset(["``", *"`“‘„«‹"])
_CLOSING = frozenset(["''", *"”’»›"])
_SPEECH = frozenset("added asked asks replied said says shouted told tweeted wrote".split())
# After an abbreviation only a capital on one of these shows a new sentence: "the U.S. The".
STARTERS = frozenset(
    "A After Although An And As At But Despite For He Her His However I If In It Its Many "
    "Meanwhile Now On Our She Since So Some That The Their Then There These They This Those We "
    "What When While With Yet You".split()
)
_CAPITAL_START = re.compile(r"[.!?\n]\s[\s\"“]{0,4}[A-Z]")
_SMALL_START = re.compile(r"[.!?]\s[\s\"“]{0,4}[a-z]")


def is_cased(text: str) -> bool:
    """Whether the writer starts sentences with capitals, so that their absence means something."""
    sample = ". " + text[:5000]  # a pattern that could also match at `^` is much slower
    return len(_CAPITAL_START.findall(sample)) >= max(1, len(_SMALL_START.findall(sample)))


def sentence_ends(
    text: str, tokens: Sequence[str], spans: memoryview, cased: bool
) -> Iterator[int]:
    """The index after each sentence of one paragraph's `tokens`, which lie at `spans` in `text`."""

    def written(i: int) -> str:
        return text[spans[i, 0] : spans[i, 1]]

    def attached(i: int) -> bool:
        return 0 < i < len(tokens) and spans[i - 1, 1] == spans[i, 0]

    def closes(i: int) -> bool:
        if tokens[i] not in QUOTES:
            return tokens[i] in _BRACKETS or tokens[i] in STOPS
        if written(i) in _OPENING or written(i) in _CLOSING:
            return written(i) in _CLOSING
        if attached(i) or attached(i + 1):
            return attached(i)
        return tokens[i] in open_quotes or i + 1 == len(tokens)

    def goes_on(stop: int, i: int) -> bool:
        """Whether token `i` continues the sentence that seemed to end at token `stop`."""
        if tokens[i] in ",;:" or (cased and written(i).islower()):
            return True
        if tokens[stop] == ".":  # file.txt, or the number of a list item
            return (attached(i) and not written(i).istitle()) or (
                stop == 1 and tokens[0].isdigit() and len(tokens[0]) < 3
            )
        return tokens[i - 1] in QUOTES and not _SPEECH.isdisjoint(tokens[i : i + 2])

    open_quotes: set[str] = set()
    end = 0
    for i in (i for i, token in enumerate(tokens) if token[-1] in STOPS or token in QUOTES):
        token = tokens[i]
        if i < end:
            continue
        if token in QUOTES:
            if not (token == "'" and token not in open_quotes and tokens[i - 1].endswith("s")):
                open_quotes ^= {token}  # but not the apostrophe of "players'"
            continue
        end = i + 1
        while end < len(tokens) and closes(end):
            open_quotes.discard(tokens[end])
            end += 1
        if end == len(tokens):
            break
        if token in STOPS or not STOPS.isdisjoint(tokens[i:end]):
            if not goes_on(i, end):
                yield end
        elif token not in TITLES and written(end) in STARTERS:
            yield end
    yield len(tokens)
