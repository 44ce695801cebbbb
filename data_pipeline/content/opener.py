"""The layer that tells whether a sentence could open a summary.

An article's first sentence has to stand alone, so every article labels one sentence that can and
several that mostly cannot. The layer sees a sentence by itself, or its place would give it away.
"""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from data_pipeline.content.tagger import with_neighbours

OPENER_LENGTH = 40  # tokens that are read of a sentence
_START = 3  # tokens that are each seen apart, since most of what points back is among them


@keras.saving.register_keras_serializable("content")
class Opener(keras.layers.Layer):
    """A convolution over a sentence, pooled, and one hidden layer.

    Args:
        units: H.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, tokens_shape: Sequence[int | None]) -> None:
        size = self.units
        self.w_near = self.add_weight(shape=(3 * (tokens_shape[-1] or 0), size), name="w_near")
        self.w_hidden = self.add_weight(shape=((_START + 2) * size, size), name="w_hidden")
        self.biases = self.add_weight(shape=(2, size), name="biases")
        self.w_out = self.add_weight(shape=(size, 1), name="w_out")
        self.b_out = self.add_weight(shape=(1,), name="b_out")

    def call(self, tokens: tf.Tensor, *, real: tf.Tensor) -> tf.Tensor:
        """A logit `[N]` for each sentence of `tokens` `[N, L, ·]`, under `real` `[N, L]`."""
        mask = tf.cast(real, tokens.dtype)[..., None]
        states = mask * tf.nn.relu(with_neighbours(mask * tokens, 1) @ self.w_near + self.biases[0])
        pooled = [tf.reduce_max(states, 1), tf.reduce_sum(states, 1) / OPENER_LENGTH]
        seen = tf.concat([*pooled, *tf.unstack(states[:, :_START], _START, axis=1)], axis=1)
        hidden = tf.nn.relu(seen @ self.w_hidden + self.biases[1])
        return (hidden @ self.w_out + self.b_out)[:, 0]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
