"""The sentence labels that extractors learn, made once for a corpus and then stored."""

import dataclasses
import functools
import itertools
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import rich.console
from numpy.typing import NDArray

from data_pipeline.corpus import Corpus, Row, Split
from data_pipeline.errors import UserError
from data_pipeline.files import ZIP_DAMAGE, replacing
from data_pipeline.oracle import check_size, greedy
from data_pipeline.parallel import map_chunks
from data_pipeline.sources import cache_folder

LABELS_VERSION = 1  # raise it when `greedy` comes to choose other sentences


class _Labels(NamedTuple):
    """The labels of a corpus. Those of row r are `values[ends[r - 1] : ends[r]]`."""

    values: NDArray[np.uint8]
    ends: NDArray[np.int64]


@dataclasses.dataclass(frozen=True, eq=False)
class LabelledSplit(Split):
    """Rows that all have `labels`."""

    _labels: _Labels

    def __getitem__(self, index: int) -> Row:
        number, (values, ends) = self.numbers[index], self._labels
        labels = values[ends[number - 1] : ends[number]].tolist()
        return dataclasses.replace(super().__getitem__(index), labels=labels)

    def select(self, which: NDArray[Any]) -> "LabelledSplit":
        return dataclasses.replace(self, listing=self.listing[which])

    @property
    def sentence_counts(self) -> NDArray[np.int64]:
        return np.diff(self._labels.ends)[self.numbers - 1]


def labelled(rows: Split) -> LabelledSplit:
    """`rows` with the corpus's own labels where it has them, and else the greedy oracle's.

    The first call labels the whole corpus, into a file beside its rows or else in the cache.
    """
    return LabelledSplit(rows.corpus, rows.listing, _labels_of(rows.corpus))


@functools.lru_cache(maxsize=1)
def _labels_of(corpus: Corpus) -> _Labels:
    name = f"labels-{LABELS_VERSION}-{corpus.fingerprint}.npz"
    beside, cached = corpus.folder / name, cache_folder() / name
    labels = _read(beside) or _read(cached)
    if labels is None:
        try:
            labels = _make(corpus, beside)
        except OSError:  # the corpus's folder is read-only
            cached.parent.mkdir(parents=True, exist_ok=True)
            labels = _make(corpus, cached)
    positive_rows = np.searchsorted(labels.ends, np.flatnonzero(labels.values), side="right")
    training = corpus.split("train").numbers
    if len(training) and not np.isin(training, positive_rows).any():
        raise UserError(
            "no training sentence gets a positive label, so an extractor has nothing to learn: "
            "expected summaries that share words (a-z, 0-9) with their articles"
        )
    return labels


def _read(file: Path) -> _Labels | None:
    try:
        with file.open("rb") as stream:
            return _Labels(**np.load(stream))
    except ZIP_DAMAGE:
        return None  # missing or damaged: either way it is made anew


def _make(corpus: Corpus, file: Path) -> _Labels:
    with filelock.FileLock(file.with_name(f".{file.stem}.lock")):
        if labels := _read(file):  # another process held the lock, and made it
            return labels
        numbers = corpus.split(None).numbers.tolist()
        with rich.console.Console(stderr=True).status(f"labelling {len(numbers):,} articles"):
            chunks = map_chunks(functools.partial(_label, corpus), numbers)
            rows = list(itertools.chain.from_iterable(chunks))
        labels = _Labels(np.frombuffer(b"".join(rows), np.uint8), np.cumsum([0, *map(len, rows)]))
        with replacing(file) as partial:
            np.savez_compressed(partial, values=labels.values, ends=labels.ends)
        return labels


def _label(corpus: Corpus, numbers: list[int]) -> list[bytes]:
    """A byte for each sentence of each of these rows."""
    result = []
    for row in map(corpus.row, numbers):
        labels = row.labels
        if labels is None:
            check_size(row.article.sentences, row.reference_tokens, row.id)
            chosen = greedy(row.article.sentences, row.reference_tokens)
            labels = [position in chosen for position in range(len(row.article.sentence_ends))]
        result.append(bytes(labels))
    return result
