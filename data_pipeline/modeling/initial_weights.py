"""Starting values for a model's weights: seeded ones, and word vectors from a file."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.readers.word_files import read_word_vectors
from data_pipeline.vocabulary import Vocabulary

_VECTOR_SPREAD = 0.25  # well above the random weights', or the first updates would erase them


def initialize(layers: Iterable[Any], settings: TrainingSettings) -> None:
    """Draws the weights of Keras `layers` uniformly, each from the seed and its own name.

    So two variants of a model start alike in the layers, and the leading rows, that they share.
    """
    for layer in layers:
        for index, weight in enumerate(layer.trainable_weights):
            twins = sum(other.name == weight.name for other in layer.trainable_weights[:index])
            name = zlib.crc32(f"{layer.name}/{weight.name}/{twins}".encode())
            values = np.random.default_rng([settings.seed, name]).random(weight.shape, np.float32)
            weight.assign((2 * values - 1) * settings.init_range)


def set_word_vectors(
    table: Any, vocabulary: Vocabulary, path: Path, encoding: str | None = None
) -> None:
    """Gives the rows of the embeddings `table` the principal components of the file's vectors."""
    vectors, size = read_word_vectors(path, vocabulary, encoding), table.shape[1]
    found = np.array(list(vectors.values()))
    if len(found) <= size:
        raise UserError(f"{path} has {len(found)} of the model's words: expected over {size}")
    if found.shape[1] < size:
        raise UserError(f"{path} has vectors of size {found.shape[1]}: lower `embedding_size`")
    if (found == found[0]).all():
        raise UserError(f"the vectors in {path} are all alike: expected trained ones")
    left, spreads, _ = np.linalg.svd(found - found.mean(axis=0), full_matrices=False)
    components = left[:, :size] * spreads[:size]
    values = table.numpy()
    values[vocabulary.encode(vectors)] = components * _VECTOR_SPREAD / components.std()
    table.assign(values)
