"""Seeded starting values for a model's weights."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from data_pipeline.settings import TrainingSettings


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
