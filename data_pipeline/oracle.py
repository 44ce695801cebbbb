"""Greedy oracle labels: which of an article's sentences come closest to its summary."""

import functools
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from data_pipeline.errors import UserError
from data_pipeline.rouge import stemmed_words

Sentences = Sequence[Sequence[str]]  # of tokens

_MOST_CELLS = 10**7  # in the table of sentences by the references' words

_stems_of_token = functools.lru_cache(maxsize=2**18)(stemmed_words)


def greedy(sentences: Sentences, references: Sequence[Sentences]) -> list[int]:
    """The positions of the oracle's sentences, in the order in which it took them.

    Each adds most to ROUGE-1 F1 plus ROUGE-2 F1, until none adds anything. The counts are the
    scorer's, except that a pair of words from two of `sentences` never matches.
    """
    stems = [_stems(sentence) for sentence in sentences]
    targets = [_stems(itertools.chain.from_iterable(reference)) for reference in references]
    if not any(stems) or not any(targets):
        return []
    lengths = np.array([len(each) for each in stems])
    tables = [_counts(stems, targets, n) for n in (1, 2)]
    sizes = [wanted.sum() for _, wanted in tables]

    chosen: list[int] = []
    best = 0.0
    while True:
        scores = np.zeros(len(stems))
        words = lengths[chosen].sum() + lengths
        for n, (found, wanted), size in zip((1, 2), tables, sizes, strict=True):
            hits = np.minimum((found[chosen].sum(0) + found)[:, None], wanted).sum((1, 2))
            scores += 2 * hits / np.maximum((words - n + 1) * len(targets) + size, 1)
        scores[chosen] = 0
        if scores.max() <= best:
            return chosen
        chosen.append(int(scores.argmax()))
        best = scores.max()


def check_size(sentences: Sentences, references: Sequence[Sentences], name: str) -> None:
    """Refuses a row that `greedy` could not afford."""
    words = sum(len(sentence) for reference in references for sentence in reference)
    if len(sentences) * words > _MOST_CELLS:
        raise UserError(
            f"{name!r:.80} has {len(sentences):,} sentences and {words:,} tokens of summary, whose "
            f"product is over the oracle's limit of {_MOST_CELLS:,}: shorten or drop that row"
        )


def _stems(tokens: Iterable[str]) -> list[str]:
    return list(itertools.chain.from_iterable(map(_stems_of_token, tokens)))


def _counts(sentences: Sentences, targets: Sentences, n: int) -> list[NDArray[np.int64]]:
    """How often each of the targets' G n-grams is in each sentence `[N, G]` and target `[R, G]`."""
    texts = [*sentences, *targets]
    grams = [each if n == 1 else list(itertools.pairwise(each)) for each in texts]
    wanted = dict.fromkeys(itertools.chain.from_iterable(grams[len(sentences) :]))
    column_of = dict(zip(wanted, itertools.count(1)))  # column 0 takes all the others
    width = len(column_of) + 1
    columns = map(column_of.get, itertools.chain.from_iterable(grams), itertools.repeat(0))
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in grams])
    cells = rows * width + np.fromiter(columns, np.int64, len(rows))
    table = np.bincount(cells, minlength=len(texts) * width).reshape(-1, width)[:, 1:]
    return [table[: len(sentences)], table[len(sentences) :]]
