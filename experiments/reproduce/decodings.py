"""One system's summaries of some rows: written in chunks, then scored once."""

import json
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from data_pipeline.corpus import Split
from data_pipeline.errors import InputWarning
from data_pipeline.rouge.words import has_words
from experiments.evaluation import summary_output
from experiments.evaluation.evaluate import evaluate
from experiments.reproduce.study import Sample
from experiments.reproduce.units import Record

CHUNK = 256  # rows. A resumed decoding starts at a multiple, and so forms the same batches.


def decode(
    summarize: Callable[[Split], list[Sequence[str]]], sample: Sample, path: Path, deadline: float
) -> Record | None:
    """Goes on with the JSON Lines in `path` until `deadline`. Once there are all, scores them."""
    rows, ids = sample.rows, sample.rows.ids()
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    if len(lines) < len(rows):
        lines = lines[: len(lines) // CHUNK * CHUNK]
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", 1, "utf-8", "backslashreplace", "\n") as file:
            file.truncate(sum(len(line) + 1 for line in lines))
            for start in range(len(lines), len(rows), CHUNK):
                if time.time() >= deadline:
                    return None
                summaries = summarize(rows.select(np.arange(len(rows))[start : start + CHUNK]))
                for name, sentences in zip(ids[start : start + CHUNK], summaries, strict=True):
                    print(summary_output.json_line(name, sentences), file=file)
    lines = path.read_bytes().split(b"\n")[:-1]
    return _scores([json.loads(line)["summary"].split("\n") for line in lines], sample)


def _scores(summaries: list[list[str]], sample: Sample) -> Record:
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # `empty` counts those
        first, *others = (
            evaluate(summaries, sample.rows, byte_limit=limit, decoding=sample.decoding)
            for limit in sample.byte_limits
        )
    return {
        "rouge": np.stack([x.scores.per_document for x in (first, *others)]),  # [limits, D, 5, 3]
        "signature": first.scores.signature,
        "tokens": first.token_counts,
        "empty": (sample.rows.article_lengths > 0) & [not has_words(x) for x in first.summaries],
        "unknown": first.unknown_counts,
        "repeated_trigrams": first.repeated_trigrams,
        "repeated_sentence": first.repeated_sentence,
    }
