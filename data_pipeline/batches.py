"""`tf.data` batches. This is the only part of the package that imports TensorFlow."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.corpus import Row, Split
from data_pipeline.vocabulary import PAD, STOP, Vocabulary

Order = Iterable[NDArray[np.int64]]  # each batch's indexes into a split

# XLA compiles once for each shape, so lengths are rounded up to multiples of these.
SOURCE_STEP = 50
TARGET_STEP = 10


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


def dataset(
    build: Callable[[list[Row]], Any], spec: Any, rows: Split, order: Order
) -> tf.data.Dataset:
    """`build` of the rows of each batch in `order`, made ahead of use. `spec` types its result."""

    def generate() -> Iterable[Any]:
        return (build([rows[index] for index in indexes]) for indexes in order)

    return tf.data.Dataset.from_generator(generate, output_signature=spec).prefetch(2)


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
