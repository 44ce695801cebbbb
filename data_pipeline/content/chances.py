"""The ROUGE that some sentences can expect, given how likely each n-gram is to be in a summary."""

import dataclasses
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from data_pipeline.content.ngrams import Ngrams
from data_pipeline.text import Text

# Both were chosen on validation articles.
_REFERENCE_PER_HIT = 1.25  # a reference's length, for each of its words that the article has
_BIGRAM_WEIGHT = 1.0
_SHORTEST = 8  # words added to a sentence's length, so that a rating does not favour a scrap


@dataclasses.dataclass(frozen=True, eq=False)
class Chances:
    """What a content selector made of one article. The arrays may end in padding.

    Attributes:
        words: `[W, K]`, the probability that the reference uses each word once, twice... K times.
        bigrams: `[P]`, the probability that it has each bigram.
    """

    ngrams: Ngrams
    words: NDArray[np.float32]
    bigrams: NDArray[np.float32]

    def expected_f1(self, sentences: Sequence[Sequence[str]], sets: NDArray) -> NDArray[np.float64]:
        """ROUGE-1 plus ROUGE-2 `[M]` of M `sets`. Each is a row of 0 and 1 over the `sentences`."""
        words, bigrams = map(np.array, zip(*map(self.ngrams.counts, sentences), strict=True))
        sets = sets.astype(np.float32)
        lengths = sets @ words.sum(axis=1) + _REFERENCE_PER_HIT * self.words.sum()
        hits = _hits(sets, words, self.words)
        hits += _BIGRAM_WEIGHT * _hits(sets, bigrams, self.bigrams[:, None])
        return 2 * hits / np.maximum(lengths, 1)

    def ratings(self, text: Text) -> NDArray[np.float64]:
        """`[n]`, the hits that each sentence can expect for its length."""
        ngrams, count = self.ngrams, len(text.sentence_ends) + 1
        # Only its first use in a sentence counts for a word.
        _, first = np.unique(ngrams.sentences * len(self.words) + ngrams.words, return_index=True)
        hits = np.bincount(ngrams.sentences[first], self.words[ngrams.words[first], 0], count)
        hits = hits + np.bincount(ngrams.sentences, self.bigrams[ngrams.bigrams], count)
        return (hits / (np.bincount(ngrams.sentences, ngrams.words > 0, count) + _SHORTEST))[1:]


@runtime_checkable
class ContentModel(Protocol):
    """A content selector, as those who must not load TensorFlow know it."""

    def chances(self, texts: Sequence[Text]) -> list[Chances]: ...


def _hits(sets: NDArray, counts: NDArray[np.int64], chances: NDArray[np.float32]) -> NDArray:
    """The matches `[M]` that each set expects. As in ROUGE, a second use needs one to match."""
    used = np.flatnonzero(counts.any(axis=0))
    totals = sets @ counts[:, used].astype(np.float32)
    return sum((totals > use) @ chances[used, use] for use in range(chances.shape[1]))  # type: ignore[return-value]
