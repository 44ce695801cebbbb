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
    references = [references_of(row) for row in rows]
    return score_against(summaries, references, byte_limit=byte_limit, scorer=scorer, notes=notes)


def score_against(
    summaries: Sequence[Tokenized],
    references: Sequence[list[list[str]]],
    *,
    byte_limit: int | None,
    scorer: str,
    notes: Mapping[str, str],
) -> Scores:
    """As `score`, given the `references_of` each row."""
    return score_all(
        [_joined(summary) for summary in summaries],
        references,
        byte_limit=byte_limit,
        scorer=scorer,
        notes={"words": "tokenized", **notes},
    )


def references_of(row: Row) -> list[list[str]]:
    return [_joined(reference) for reference in row.reference_tokens]


def mean_f1(summaries: Sequence[Sequence[str]], rows: Sequence[Row]) -> dict[str, float]:
    """ROUGE-1, 2 and L from 0 to 100, without intervals, for watching a run."""
    pairs = zip(summaries, rows, strict=True)
    scores = [rouge.score(_joined(tokenized(each)), references_of(row)) for each, row in pairs]
    f1 = dict(zip(rouge.MEASURES, 100 * np.mean(scores, axis=0)[:, -1], strict=True))
    return {name: float(f1[name]) for name in ("rouge-1", "rouge-2", "rouge-l")}


def copying(summaries: Sequence[Tokenized], rows: Iterable[Row]) -> dict[str, float]:
    """What ROUGE hides: the summaries' length, and how much of them is copied, and from where.

    Shares are percentages of all the summaries' n-grams, taken within sentences.
    """
    return copying_from([copied(*pair) for pair in zip(summaries, rows, strict=True)])


def copied(summary: Tokenized, row: Row) -> list[int]:
    """A summary's 1, 2 and 3-grams, the novel ones of each, and its trigrams in the lead."""
    own = [_ngrams(summary, n) for n in (1, 2, 3)]
    novel = [_absent(each, [row.article.tokens], n) for n, each in enumerate(own, 1)]
    in_lead = len(own[2]) - _absent(own[2], row.article.sentences[:_LEAD], 3)
    return [*map(len, own), *novel, in_lead]


def copying_from(counts: Sequence[list[int]]) -> dict[str, float]:
    """As `copying`, given what each summary `copied`."""
    total, novel, (in_lead,) = np.split(np.sum(counts, axis=0), [3, 6])
    shares = 100 * novel / np.maximum(total, 1)
    return {
        "tokens": float(total[0] / len(counts)),
        "trigrams_in_lead": float(100 * in_lead / max(total[2], 1)),
        **{f"novel_{n}grams": float(share) for n, share in enumerate(shares, 1)},
    }


def _absent(ngrams: list[tuple[str, ...]], source: Tokenized, n: int) -> int:
    missing = set(ngrams).difference(_ngrams(source, n))
    return sum(ngram in missing for ngram in ngrams)


def _ngrams(sentences: Tokenized, n: int) -> list[tuple[str, ...]]:
    return [gram for each in sentences for gram in zip(*(each[i:] for i in range(n)), strict=False)]


def _joined(summary: Tokenized) -> list[str]:
    return [" ".join(sentence) for sentence in summary]
