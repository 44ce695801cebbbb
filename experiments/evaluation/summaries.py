"""Scores summaries of a corpus's rows as the papers did: both sides tokenized first."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from data_pipeline import rouge
from data_pipeline.corpus import Row
from data_pipeline.text import tokenize, tokenize_summary
from experiments.scoring import Scores, score_all

Tokenized = list[list[str]]  # a summary's sentences of tokens


def tokenized(sentences: Sequence[str]) -> Tokenized:
    return _with_whole_unknowns(tokenize(as_lines(sentences), sentence_per_line=True).sentences)


def tokenized_text(summary: str) -> Tokenized:
    """Several lines are a sentence each, and a single line is split."""
    return _with_whole_unknowns(tokenize_summary(summary).sentences)


def _with_whole_unknowns(summary: Tokenized) -> Tokenized:
    """A model's `[UNK]` as one token. As three, any two would count as a repeated trigram."""
    return [" ".join(each).replace("[ unk ]", "[unk]").split(" ") for each in summary]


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


def _joined(summary: Tokenized) -> list[str]:
    return [" ".join(sentence) for sentence in summary]
