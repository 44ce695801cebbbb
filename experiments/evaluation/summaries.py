"""Scores summaries of a corpus's rows as the papers did: both sides tokenized first."""

from collections.abc import Iterable, Sequence

import numpy as np

from data_pipeline import rouge
from data_pipeline.corpus import Row
from data_pipeline.text import tokenize, tokenize_summary
from experiments.scoring.scores import SHOWN

Tokenized = list[list[str]]  # a summary's sentences of tokens


def tokenized(summary: str | Sequence[str]) -> Tokenized:
    """From its sentences, or from a string with a sentence a line. A single line is split."""
    if isinstance(summary, str):
        text = tokenize_summary(summary)
    else:
        text = tokenize(as_lines(summary), sentence_per_line=True)
    # A model's `[UNK]` stays one token. As three, any two would count as a repeated trigram.
    return [" ".join(each).replace("[ unk ]", "[unk]").split(" ") for each in text.sentences]


def as_lines(sentences: Iterable[str]) -> str:
    """A sentence a line, whatever line breaks the source had inside them."""
    return "\n".join(" ".join(sentence.split()) for sentence in sentences)


def references_of(row: Row) -> list[list[str]]:
    return [joined(reference) for reference in row.reference_tokens]


def mean_f1(summaries: Sequence[Sequence[str]], rows: Sequence[Row]) -> dict[str, float]:
    """ROUGE-1, 2 and L from 0 to 100, without intervals, for watching a run."""
    pairs = zip(summaries, rows, strict=True)
    scores = [rouge.score(joined(tokenized(each)), references_of(row)) for each, row in pairs]
    f1 = dict(zip(rouge.MEASURES, 100 * np.mean(scores, axis=0)[:, -1], strict=True))
    return {name: float(f1[name]) for name in SHOWN}


def joined(summary: Tokenized) -> list[str]:
    return [" ".join(sentence) for sentence in summary]
