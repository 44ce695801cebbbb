"""Scores summaries of a corpus's rows as the papers did: both sides tokenized first."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from data_pipeline import rouge
from data_pipeline.corpus import Row
from data_pipeline.text import tokenize
from experiments.scoring import Scores, score_all

Tokenized = list[list[str]]  # a summary's sentences of tokens

_LEAD = 3


def tokenized(sentences: Sequence[str]) -> Tokenized:
    return tokenize(as_lines(sentences), sentence_per_line=True).sentences


def as_lines(sentences: Iterable[str]) -> str:
    """A sentence a line, whatever line breaks the source had inside them."""
    return "\n".join(" ".join(sentence.split()) for sentence in sentences)


def score(
    summaries: Sequence[Tokenized],
    rows: Iterable[Row],
    *,
    byte_limit: int | None,
    scorer: str,
    notes: Mapping[str, str],
) -> Scores:
    return score_all(
        [_joined(summary) for summary in summaries],
        [_references(row) for row in rows],
        byte_limit=byte_limit,
        scorer=scorer,
        notes={"words": "tokenized", **notes},
    )


def mean_f1(summaries: Sequence[Sequence[str]], rows: Sequence[Row]) -> dict[str, float]:
    """ROUGE-1, 2 and L from 0 to 100, without intervals, for watching a run."""
    pairs = zip(summaries, rows, strict=True)
    scores = [rouge.score(_joined(tokenized(each)), _references(row)) for each, row in pairs]
    f1 = dict(zip(rouge.MEASURES, 100 * np.mean(scores, axis=0)[:, -1], strict=True))
    return {name: float(f1[name]) for name in ("rouge-1", "rouge-2", "rouge-l")}


def copying(summaries: Sequence[Tokenized], rows: Iterable[Row]) -> dict[str, float]:
    """What ROUGE hides: the summaries' length, and how much of them is copied, and from where.

    Shares are percentages of all the summaries' n-grams, taken within sentences.
    """
    novel, total, in_lead = np.zeros(3), np.zeros(3), 0
    for summary, row in zip(summaries, rows, strict=True):
        for n in (1, 2, 3):
            own, source = _ngrams(summary, n), set(_ngrams([row.article.tokens], n))
            novel[n - 1] += sum(ngram not in source for ngram in own)
            total[n - 1] += len(own)
        lead = set(_ngrams(row.article.sentences[:_LEAD], 3))
        in_lead += sum(trigram in lead for trigram in own)
    shares = 100 * novel / np.maximum(total, 1)
    return {
        "tokens": float(total[0] / len(summaries)),
        "trigrams_in_lead": float(100 * in_lead / max(total[2], 1)),
        **{f"novel_{n}grams": float(share) for n, share in enumerate(shares, 1)},
    }


def _ngrams(sentences: Tokenized, n: int) -> list[tuple[str, ...]]:
    return [gram for each in sentences for gram in zip(*(each[i:] for i in range(n)), strict=False)]


def _joined(summary: Tokenized) -> list[str]:
    return [" ".join(sentence) for sentence in summary]


def _references(row: Row) -> list[list[str]]:
    return [_joined(reference) for reference in row.reference_tokens]
