"""The ROUGE that some sentences can expect, given how likely each n-gram is to be in a summary."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from data_pipeline.content.ngrams import Ngrams
from data_pipeline.text import Text

_BIGRAM_WEIGHT = 0.5  # of ROUGE-2 beside ROUGE-1, chosen on validation stories
_SHORTEST = 8  # words added to a sentence's length, so that a rating does not favour a scrap


@dataclasses.dataclass(frozen=True, eq=False)
class NgramProbabilities:
    """What a content selector made of one text.

    Attributes:
        words: `[W, K]`, the probability that the reference uses each word once, twice... K times.
        bigrams: `[P]`, the probability that it has each bigram.
    """

    ngrams: Ngrams
    words: NDArray[np.float32]
    bigrams: NDArray[np.float32]

    @classmethod
    def zeros(cls, text: Text, uses: int) -> "NgramProbabilities":
        ngrams = Ngrams(text)
        words, bigrams = (each.max(initial=0) + 1 for each in (ngrams.words, ngrams.bigrams))
        return cls(ngrams, np.zeros((words, uses), np.float32), np.zeros(bigrams, np.float32))

    def expected_f1(self, sentences: Sequence[Sequence[str]]) -> Callable[[NDArray], NDArray]:
        """A function from M sets, each a mask over `sentences`, to a sum of ROUGE-1 and -2 `[M]`.

        The reference is taken to be as long as the words that it is expected to share.
        """
        words, bigrams = map(np.array, zip(*map(self.ngrams.counts, sentences), strict=True))
        lengths, reference = words.sum(axis=1), self.words.sum()
        counts, uses = np.hstack([words, bigrams]), self.words.shape[1]
        first_use = _BIGRAM_WEIGHT * np.eye(1, uses, dtype=np.float32)
        probabilities = np.vstack([self.words, self.bigrams[:, None] * first_use])
        used = counts.any(axis=0)
        counts, probabilities = counts[:, used].astype(np.float32), probabilities[used]

        def of(sets: NDArray[np.bool_]) -> NDArray[np.float64]:
            totals = sets @ counts  # as in ROUGE, a second use needs a second to match
            hits = sum((totals > use) @ probabilities[:, use] for use in range(uses))
            return 2 * hits / np.maximum(sets @ lengths + reference, 1)

        return of

    @functools.cached_property
    def ratings(self) -> NDArray[np.float64]:
        """`[n]`, the hits that each sentence can expect for its length, from 0 to 1."""
        ngrams = self.ngrams
        # Only its first use in a sentence counts for a word.
        _, first = np.unique(ngrams.sentences * len(self.words) + ngrams.words, return_index=True)
        hits = np.bincount(ngrams.sentences[first], self.words[ngrams.words[first], 0])
        hits = hits + np.bincount(ngrams.sentences, self.bigrams[ngrams.bigrams])
        return (hits / (np.bincount(ngrams.sentences, ngrams.words > 0) + _SHORTEST) / 2)[1:]


@runtime_checkable
class Selector(Protocol):
    """A content selector, as those who must not load TensorFlow know it."""

    def ngram_probabilities(self, texts: Sequence[Text]) -> list[NgramProbabilities]: ...

    def opener_probabilities(
        self, texts: Sequence[Text], indexes: Sequence[Sequence[int]]
    ) -> list[dict[int, float]]: ...
