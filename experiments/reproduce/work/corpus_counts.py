"""The counts of the AES paper's Table 1."""

from pathlib import Path

import numpy as np

from data_pipeline.corpus import Row, Split
from experiments.reproduce import store


def count(path: Path, **splits: Split) -> None:
    """Stores, under each split's name, its six figures in the order of the paper's rows."""
    store.save(path, **{name: _figures(rows) for name, rows in splits.items()})


def _figures(rows: Split) -> list[float]:
    longest, sentences, highlights = np.array([_of_row(row) for row in rows]).T
    return [
        len(rows),
        longest.max(),
        sentences.max(),
        rows.article_lengths.sum() / max(1, sentences.sum()),
        sentences.mean(),
        highlights.mean(),
    ]


def _of_row(row: Row) -> tuple[int, int, int]:
    lengths = np.diff([0, *row.article.sentence_ends])
    return lengths.max(initial=0), len(lengths), sum(map(len, row.reference_tokens[:1]))
