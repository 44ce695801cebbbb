"""A text with its tokens and sentences, each tied to the source's own characters."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from data_pipeline.text.paragraphs import line_ends, paragraph_ends
from data_pipeline.text.sentences import QUOTES, STOPS, is_cased, sentence_ends
from data_pipeline.text.tokenizer import scan

_END_MARKS = STOPS | QUOTES | {"...", ")"}


@dataclass(frozen=True, eq=False)
class Text:
    """A tokenized text.

    Attributes:
        source: The text as it was given.
        tokens: Its tokens, in lower case.
        spans: `[S, 2]`, each token's characters in `source`. An added full stop has none.
        sentence_ends: The index in `tokens` after each sentence.
        raw: Whether it is all of `source`, in sentences that the tokenizer found. A summary for
            a reader is then made of its prose. Any other text is summarized as it stands.
    """

    source: str
    tokens: list[str]
    spans: NDArray[np.int32]
    sentence_ends: list[int]
    raw: bool = field(default=False, kw_only=True)

    @property
    def bounds(self) -> list[tuple[int, int]]:
        """Each sentence's `[start, end)` in `tokens`."""
        return list(itertools.pairwise([0, *self.sentence_ends]))

    @property
    def sentences(self) -> list[list[str]]:
        """Each sentence's tokens."""
        return [self.tokens[start:end] for start, end in self.bounds]

    def written(self, start: int, end: int) -> str:
        """The source's characters for `tokens[start:end]`."""
        return self.source[self.spans[start, 0] : self.spans[end - 1, 1]]

    def only(self, pieces: Sequence[range]) -> "Text":
        """The tokens in `pieces`, a sentence each, still tied to the characters of the whole."""
        places = list(itertools.chain.from_iterable(pieces))
        ends = list(itertools.accumulate(map(len, pieces)))
        return Text(self.source, [self.tokens[i] for i in places], self.spans[places], ends)


def tokenize(source: str, *, sentence_per_line: bool = False) -> Text:
    """Finds the tokens and sentences of `source`. A sentence with no end mark gets a full stop."""
    found, spans = scan(source)
    cased = is_cased(source)
    breaks = line_ends(source) if sentence_per_line else list(paragraph_ends(source, cased))
    edges = np.searchsorted(spans[:, 0], [0, *breaks]).tolist()
    places = spans.data  # gives plain integers as fast as a list, in a twentieth of the memory

    ends: list[int] = []
    for start, end in itertools.pairwise(edges):
        if start < end and sentence_per_line:
            ends.append(end)
        elif start < end:
            inner = sentence_ends(source, found[start:end], places[start:end], cased)
            ends.extend(start + index for index in inner)
    return stopped(Text(source, found, spans, ends, raw=not sentence_per_line))


def stopped(text: Text) -> Text:
    """`text` with a full stop after each sentence that has no end mark."""
    tokens: list[str] = []
    spans, ends, unmarked = text.spans, [], []
    for start, end in itertools.pairwise([0, *text.sentence_ends]):
        tokens += text.tokens[start:end]
        if tokens[-1] not in _END_MARKS and tokens[-1] not in "]}":
            tokens.append(".")
            unmarked.append(end)
        ends.append(len(tokens))
    if unmarked:
        spans = np.insert(spans, unmarked, spans[np.array(unmarked) - 1, 1:], axis=0)
    return Text(text.source, tokens, spans, ends, raw=text.raw)


def tokenize_summary(summary: str) -> Text:
    """Tokenizes a summary: several lines are a sentence each, and a single line is split."""
    return tokenize(summary, sentence_per_line=len(summary.strip().splitlines()) > 1)
