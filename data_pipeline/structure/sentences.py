"""Finds the sentences of real prose, where the tokenizer's rules for news fall short."""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from data_pipeline.text import Text
from data_pipeline.text.sentences import STARTERS, STOPS, is_cased, sentence_ends
from data_pipeline.text.tokenized import stopped
from data_pipeline.text.tokenizer import scan

_ABBREVIATIONS = frozenset(
    "adv al amb appx assoc asst atty cf dist eds engr eq eqs esp excl figs govt ibid incl intl "
    "mme natl pres resp secy ste tbsp tsp viz".split()
)
# So is a short word before a number ("Ksh. 200", "Art. XII"), or one with no vowel ("Cllr. Lee").
_ABBREVIATED = re.compile(
    r"[A-Za-z]{1,4}\.(?: |\n(?!\n))(?:[$£€(+]?\d|[IVX]{2,5}\b)"
    r"|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}y?\.(?= \w)"
)
# Two sentences that lack a space between them. Any other stop with none after it is in a name.
_GLUED = re.compile(rf"(?<![.@/=])\w++[.?!](?:{'|'.join(STARTERS)})(?![\w@/=]|\.\w)")
# Other scripts' marks, as the tokens that the sentence rules know.
_MARKS = {**dict.fromkeys("।॥۔։።．｡", "。"), "؟": "?", "」": ")", "』": ")"}
_LONGEST_NAME = 100  # characters

_ENDLESS = 100  # tokens
_PASSAGE = range(15, 36)  # tokens, in which text without punctuation is cut
_OPENERS = "okay so now anyway first next finally but however because then we i they the it".split()


def split(paragraphs: Sequence[str]) -> tuple[Text, list[int], bool]:
    """The paragraphs as one text, the paragraph of each sentence, and whether ends were guessed."""
    source = "\n\n".join(paragraphs)
    tokens, spans = _scanned(source)
    starts = np.cumsum([0, *(len(paragraph) + 2 for paragraph in paragraphs)])
    edges, cased = np.searchsorted(spans[:, 0], starts).tolist(), is_cased(source)
    ends = [
        start + end
        for start, stop in itertools.pairwise(edges)
        if start < stop
        for end in sentence_ends(source, tokens[start:stop], spans.data[start:stop], cased)
    ]
    guessed = list(_passage_ends(tokens, ends))
    ends = sorted(ends + guessed)
    owners = (np.searchsorted(edges, ends) - 1).tolist()
    return stopped(Text(source, tokens, spans, ends)), owners, bool(guessed)


def _scanned(source: str) -> tuple[list[str], NDArray[np.int32]]:
    """The tokens, with `al.` and `node.js` whole, so that no model takes their stops for ends."""
    tokens, spans = scan(source)
    kept, head = np.ones(len(tokens), bool), 0
    for i in [i for i, token in enumerate(tokens[1:-1], 1) if token in ".?!"]:
        if source.startswith("!=", spans[i, 0]):
            tokens[i] = "≠"
        head = i - 1 if kept[i - 1] else head
        word, start = tokens[head], spans[head, 0]
        if spans[head, 1] < spans[i, 0] or not word[-1].isalnum() or len(word) > _LONGEST_NAME:
            continue
        known = word in _ABBREVIATIONS and (word != "al" or tokens[i - 2] in ("et", "."))
        short = tokens[i] == "." and (known or _ABBREVIATED.match(source, start))
        inner = spans[i, 1] == spans[i + 1, 0] and tokens[i + 1][0].isalnum()
        if short or (inner and word.isascii() and not _GLUED.match(source, start)):
            end = i + 1 if short else i + 2
            tokens[head], spans[head, 1] = word + "".join(tokens[i:end]), spans[end - 1, 1]
            kept[i:end] = False
    return list(itertools.compress(map(_MARKS.get, tokens, tokens), kept.tolist())), spans[kept]


def _passage_ends(tokens: list[str], ends: list[int]) -> Iterator[int]:
    """Where to cut text that has no punctuation: before the likeliest opening word in reach."""
    bounds = list(itertools.pairwise([0, *ends]))
    throughout = bool(ends) and statistics.median(end - start for start, end in bounds) > _ENDLESS
    for start, end in bounds:
        if end - start <= _ENDLESS or not (throughout or tokens[end - 1].isalnum()):
            continue
        if 50 * sum(token in STOPS or token in ",;" for token in tokens[start:end]) > end - start:
            continue  # it is punctuated, and merely long
        while end - start > _PASSAGE.stop + _PASSAGE.start // 2:
            reach = [start + length for length in reversed(_PASSAGE)]
            start = min(reach, key=lambda i: [*_OPENERS, tokens[i]].index(tokens[i]))
            start -= tokens[start - 1] in ("and", "okay", "so")
            yield start
