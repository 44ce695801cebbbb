"""Padded batches of ids, as `tf.data` datasets."""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.corpus import Row, Split
from data_pipeline.errors import UserError
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, STOP, Vocabulary

Order = Iterable[NDArray[np.int64]]  # each batch's indexes into a split

# XLA compiles once for each shape, so lengths are rounded up to multiples of these.
SOURCE_STEP = 50
TARGET_STEP = 10
DOCUMENT_STEP = 10
SENTENCE_STEP = 50


class PointerBatch(NamedTuple):
    """Articles and summaries as ids of each article's extended vocabulary, padded with `PAD`.

    Attributes:
        source: `[B, S]` int32.
        target: `[B, T]` int32. It ends with `STOP` unless it was cut, and has no `START`.
    """

    source: tf.Tensor
    target: tf.Tensor


def pad(rows: Sequence[Sequence[int]], multiple: int = 1) -> NDArray[np.int32]:
    """`rows` as one array, whose width is the next multiple that holds the longest."""
    width = -(-max(1, *map(len, rows)) // multiple) * multiple
    padded = np.full((len(rows), width), PAD, np.int32)
    for line, row in zip(padded, rows, strict=True):
        line[: len(row)] = row
    return padded


def in_turn(rows: Split, size: int) -> list[NDArray[np.int64]]:
    """The order that takes every row once, as they come, `size` at a time."""
    if empty := len(rows) - len(rows.usable()):
        raise UserError(f"{empty:,} of the rows lack an article or a summary: give rows.usable()")
    return np.split(np.arange(len(rows)), range(size, len(rows), size))


def dataset(
    build: Callable[[list[Row]], Any], spec: Any, rows: Split, order: Order
) -> tf.data.Dataset:
    """`build` of the rows of each batch in `order`, made ahead of use. `spec` types its result."""

    def generate() -> Iterable[Any]:
        return (build([rows[index] for index in indexes]) for indexes in order)

    batches = tf.data.Dataset.from_generator(generate, output_signature=spec)
    if isinstance(order, Sized):  # so that Keras knows how long an epoch is
        batches = batches.apply(tf.data.experimental.assert_cardinality(len(order)))
    return batches.prefetch(2)


def pointer_batches(
    rows: Split, order: Order, vocabulary: Vocabulary, source_length: int, target_length: int
) -> tf.data.Dataset:
    """A `PointerBatch` for each entry of `order`, cut to the given lengths."""

    def build(batch: list[Row]) -> PointerBatch:
        sources, targets = [], []
        for row in batch:
            article = row.article.tokens[:source_length]
            summary = [token for sentence in row.reference_tokens[0] for token in sentence]
            extra = vocabulary.extend(article)
            sources.append(vocabulary.encode(article, extra))
            targets.append([*vocabulary.encode(summary, extra), STOP][:target_length])
        return PointerBatch(pad(sources, SOURCE_STEP), pad(targets, TARGET_STEP))

    ids = tf.TensorSpec([None, None], tf.int32)
    return dataset(build, PointerBatch(ids, ids), rows, order)


class SentenceBatch(NamedTuple):
    """Articles as sentences of ids, padded with `PAD`, and which of them to extract.

    Attributes:
        words: `[B, N, L]` int32. A padding sentence is all `PAD`.
        labels: `[B, N]` int32, 1 or 0; 0 at padding.
    """

    words: tf.Tensor
    labels: tf.Tensor


def sentence_ids(
    text: Text, vocabulary: Vocabulary, sentence_length: int, start: int = 0, end: int | None = None
) -> NDArray[np.int32]:
    """`[N, L]`, the ids of sentences `[start, end)` of `text`, each cut to `sentence_length`."""
    ends = text.sentence_ends
    edges = np.array([ends[start - 1] if start else 0, *ends[start:end]])
    ids = np.array(vocabulary.encode(text.tokens[edges[0] : edges[-1]]), np.int32)
    places = edges[:-1, None] + np.arange(min(np.diff(edges).max(), sentence_length))
    return np.where(places < edges[1:, None], ids.take(places - edges[0], mode="clip"), PAD)


def pad_documents(documents: Sequence[NDArray[np.int32]]) -> NDArray[np.int32]:
    """`[B, N, L]` from the `sentence_ids` of B documents."""
    shape = np.max([ids.shape for ids in documents], axis=0)
    padded = np.full((len(documents), *shape), PAD, np.int32)
    for block, ids in zip(padded, documents, strict=True):
        block[: ids.shape[0], : ids.shape[1]] = ids
    return padded


def sentence_batches(
    rows: Split,
    order: Order,
    vocabulary: Vocabulary,
    document_length: int,
    sentence_length: int,
    start_of: Callable[[list[int]], int] = lambda labels: 0,
) -> tf.data.Dataset:
    """A `SentenceBatch` for each entry of `order`, rounded up and cut to the given lengths.

    `rows` must have labels: `data_pipeline.labels.labelled` gives any rows theirs. `start_of`
    gives the first sentence to take of an article with these labels.
    """

    def build(batch: list[Row]) -> SentenceBatch:
        documents, labels = [], []
        for row in batch:
            assert row.labels is not None, f"the row {row.id} has no labels"
            start = start_of(row.labels)
            end = start + document_length
            documents.append(sentence_ids(row.article, vocabulary, sentence_length, start, end))
            labels.append(row.labels[start:end])
        words = pad_documents(documents)
        room = [(0, 0), (0, -words.shape[1] % DOCUMENT_STEP), (0, -words.shape[2] % SENTENCE_STEP)]
        return SentenceBatch(
            np.pad(words, room, constant_values=PAD)[:, :document_length, :sentence_length],
            pad(labels, DOCUMENT_STEP)[:, :document_length],
        )

    spec = SentenceBatch(*(tf.TensorSpec([None] * rank, tf.int32) for rank in (3, 2)))
    return dataset(build, spec, rows, order)
