"""An article's distinct words and bigrams, as ROUGE counts them, and where each one stands."""

import functools
import itertools
import operator
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from data_pipeline.rouge import stemmed_words
from data_pipeline.text import Text

FEATURES = 20
_OPENING = 100  # tokens


class Ngrams:
    """Numbers the stemmed words and the bigrams of a text, from 1, in the order that they come.

    Attributes:
        words, bigrams: `[S]`, each token's word, and the bigram that ends there. 0 stands for none.
        sentences: `[S]`, each token's sentence, also from 1.
    """

    def __init__(self, text: Text) -> None:
        self.tokens = text.tokens
        stems = list(map(_stem, self.tokens))
        self._word_ids = _numbered(filter(None, stems))
        self.words = _looked_up(self._word_ids, stems)
        self._places = np.flatnonzero(self.words)
        pairs = self._pairs(self.words[self._places])
        self._bigram_ids = _numbered(pairs)
        self.bigrams = np.zeros_like(self.words)
        self.bigrams[self._places[1:]] = _looked_up(self._bigram_ids, pairs)
        self._edges = np.array([0, *text.sentence_ends])
        self.sentences = np.searchsorted(self._edges, np.arange(len(stems)), side="right")

    def counts(self, tokens: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """How often `tokens` have each word and each bigram. Entry 0 counts any others."""
        words = _looked_up(self._word_ids, filter(None, map(_stem, tokens)))
        bigrams = _looked_up(self._bigram_ids, self._pairs(words))
        return (
            np.bincount(words, minlength=len(self._word_ids) + 1),
            np.bincount(bigrams, minlength=len(self._bigram_ids) + 1),
        )

    def _pairs(self, words: NDArray[np.int32]) -> list[int]:
        """A number for each two neighbours. So many tuples would wake the garbage collector."""
        return (words[:-1] * np.int64(len(self._word_ids) + 1) + words[1:]).tolist()

    @functools.cached_property
    def features(self) -> NDArray[np.float32]:
        """`[S, FEATURES]`: where each token stands, and how often and how early it recurs."""
        words, sentences, size = self.words, self.sentences, len(self.words)
        place, start = np.arange(size), self._edges[sentences - 1]
        length = self._edges[sentences] - start
        following = np.zeros_like(words)  # the bigram that starts at each token
        following[self._places[:-1]] = self.bigrams[self._places[1:]]
        first, first_bigram = _first_places(words), _first_places(self.bigrams)

        def log_count(ids: NDArray, within: int = size) -> NDArray:
            counts = np.bincount(ids[:within], minlength=size + 1)
            return (ids > 0) * np.log1p(counts[ids])

        columns = [
            log_count(words) / 2,
            log_count(words, _OPENING),
            log_count(words, 4 * _OPENING) / 2,
            log_count(self.bigrams),
            log_count(following),
            first == place,
            first_bigram == place,
            np.log1p(first) / 4,
            np.log1p(place) / 4,
            place / max(size, 1),
            *(sentences == number for number in (1, 2, 3)),
            1 / (1 + sentences / 6),
            (place - start) / length,
            1 / (1 + place - start),
            np.log(length) / 2,
            np.full(size, np.log1p(size) / 2 - 3),
            np.fromiter(map(len, self.tokens), int, size).clip(max=15) / 8,
            np.fromiter(map(str.isdigit, map(operator.itemgetter(0), self.tokens)), bool, size),
        ]
        return np.array(columns, np.float32).T


def _numbered(items: Iterable[Hashable]) -> dict[Hashable, int]:
    return dict(zip(dict.fromkeys(items), itertools.count(1)))


def _looked_up(ids: dict[Hashable, int], items: Iterable[Hashable]) -> NDArray[np.int32]:
    return np.fromiter(map(ids.get, items, itertools.repeat(0)), np.int32)


def _first_places(ids: NDArray[np.int32]) -> NDArray[np.int64]:
    first = np.full(len(ids) + 1, len(ids))
    np.minimum.at(first, ids, np.arange(len(ids)))
    return first[ids]


@functools.lru_cache(maxsize=1 << 17)
def _stem(token: str) -> str:
    """A token in another script is its own stem, and punctuation has none."""
    return " ".join(stemmed_words(token[:40])) or token * token.isalnum()
