"""What ROUGE hides: the summaries' length, and how much of them is copied, and from where."""

from collections.abc import Sequence

import numpy as np

from data_pipeline.corpus import Row
from experiments.evaluation.summaries import Tokenized

_LEAD = 3


def copied(summary: Tokenized, row: Row) -> list[int]:
    """A summary's 1, 2 and 3-grams, the novel ones of each, and its trigrams in the lead."""
    own = [_ngrams(summary, n) for n in (1, 2, 3)]
    novel = [_absent(each, [row.article.tokens], n) for n, each in enumerate(own, 1)]
    in_lead = len(own[2]) - _absent(own[2], row.article.sentences[:_LEAD], 3)
    return [*map(len, own), *novel, in_lead]


def shares(counts: Sequence[list[int]]) -> dict[str, float]:
    """The figures, given what each summary `copied`.

    Shares are percentages of all the summaries' n-grams, taken within sentences.
    """
    total, novel, (in_lead,) = np.split(np.sum(counts, axis=0), [3, 6])
    novelty = 100 * novel / np.maximum(total, 1)
    return {
        "tokens": float(total[0] / len(counts)),
        "trigrams_in_lead": float(100 * in_lead / max(total[2], 1)),
        **{f"novel_{n}grams": float(share) for n, share in enumerate(novelty, 1)},
    }


def _absent(ngrams: list[tuple[str, ...]], source: Tokenized, n: int) -> int:
    missing = set(ngrams).difference(_ngrams(source, n))
    return sum(ngram in missing for ngram in ngrams)


def _ngrams(sentences: Tokenized, n: int) -> list[tuple[str, ...]]:
    return [gram for each in sentences for gram in zip(*(each[i:] for i in range(n)), strict=False)]
