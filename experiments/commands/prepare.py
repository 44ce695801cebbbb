"""usage: deats prepare --data=SOURCE [--out=DIR]

Tokenizes a corpus once, and describes it. `train` and `evaluate` take the folder as their --data.
"""

import collections
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from absl import flags

from data_pipeline.corpus import Corpus
from data_pipeline.documents import SPLITS
from data_pipeline.errors import printable
from data_pipeline.sources import prepare_source
from experiments import terminal
from experiments.commands.flags import data_flags

_LENGTHS = [f"{part} tokens\nmedian / 95%" for part in ("article", "summary")]
_HEADER = ["split", "articles", *_LENGTHS, "publishers"]
_VOCABULARY_SIZES = (1_000, 10_000, 50_000)

# Rows that a user should know of, and the condition that finds them.
_IN_TRAINING = "article_length > 0 AND digest IN (SELECT digest FROM rows WHERE split = 'train')"
_NOTES = {
    "Empty articles, which training skips": "article_length = 0",
    "Empty summaries, which training skips": "article_length > 0 AND summary_length = 0",
    "Validation articles that are also in training": f"split = 'validation' AND {_IN_TRAINING}",
    "Test articles that are also in training": f"split = 'test' AND {_IN_TRAINING}",
    "Rows that repeat an id within their split": (
        "number NOT IN (SELECT MIN(number) FROM rows GROUP BY split, id)"
    ),
}


def define_flags(values: flags.FlagValues) -> None:
    data_flags.define(values)
    flags.DEFINE_string(
        "out", None, "A new or empty folder for the corpus; else the cache.", flag_values=values
    )


def run(values: flags.FlagValues) -> None:
    if values.out:
        source, options = data_flags.source(values), data_flags.options(values)
        corpus = prepare_source(source, Path(values.out), options, data_flags.progress)
    else:
        corpus = data_flags.corpus(values)
    kind = "synthetic articles" if corpus.is_synthetic else "articles"
    title = f"{len(corpus.split(None)):,} {kind} are prepared in {corpus.folder}"
    table = terminal.table(_HEADER, _splits(corpus), right=(1, 2, 3))
    print(printable("\n".join([title, "", table, "", *_coverage(corpus), *_notes(corpus)])))


def _splits(corpus: Corpus) -> Iterator[list[str]]:
    for name in SPLITS:
        if split := corpus.split(name):
            lengths = [
                "{:,.0f} / {:,.0f}".format(*np.percentile(tokens, [50, 95]))
                for tokens in (split.article_lengths, split.summary_lengths)
            ]
            counts = collections.Counter(split.publishers).items()
            publishers = ", ".join(f"{key} {count:,}" for key, count in sorted(counts)[:5] if key)
            more = ", ..." if len(counts) > 5 else ""
            yield [name, f"{len(split):,}", *lengths, publishers + more]


def _coverage(corpus: Corpus) -> Iterator[str]:
    query = "SELECT SUM(count) FROM words GROUP BY word ORDER BY 1 DESC"
    covered = np.fromiter((count for (count,) in corpus.query(query)), np.int64).cumsum()
    if len(covered):
        yield f"Training has {covered[-1]:,} tokens of {len(covered):,} different words."
    for size in _VOCABULARY_SIZES:
        if size < len(covered):
            yield f"The commonest {size:,} words cover {covered[size - 1] / covered[-1]:.1%}."


def _notes(corpus: Corpus) -> Iterator[str]:
    if drawn := corpus.manifest.get("drawn_splits"):
        yield f"The source names no {' or '.join(drawn)} split: those rows were drawn at random."
    for note, condition in _NOTES.items():
        if ids := [row_id for (row_id,) in corpus.query(f"SELECT id FROM rows WHERE {condition}")]:
            yield f"{note}: {len(ids):,} ({', '.join(ids[:3])}{', ...' if ids[3:] else ''})"
