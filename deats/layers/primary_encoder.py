"""Eq. 2 and 3: the first reading of the article."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from deats.layers.gru_cell import as_cell


class Encoding(NamedTuple):
    """An article as the primary encoder read it."""

    states: tf.Tensor  # [B, S, 2H], h^p_t; of no meaning at padding
    content: tf.Tensor  # [B, H], C^p
    final: tf.Tensor  # [B, H], the decoder's first state


@keras.saving.register_keras_serializable("deats")
class PrimaryEncoder(keras.layers.Layer):
    """A bidirectional GRU (Eq. 2) and the article's content vector (Eq. 3).

    Args:
        units: H.
        forward, backward: Cells to use in place of two `GRUCell`s.
    """

    def __init__(
        self,
        units: int,
        forward: keras.Layer | None = None,
        backward: keras.Layer | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.forward = as_cell(forward, units, "forward")
        self.backward = as_cell(backward, units, "backward")
        self.content = keras.layers.Dense(units, activation="tanh", name="content")
        self.bridge = keras.layers.Dense(units, activation="tanh", name="bridge")

    def build(self, words_shape: Sequence[int]) -> None:
        self.forward.ensure_built(words_shape[-1])
        self.backward.ensure_built(words_shape[-1])
        self.content.build((None, 2 * self.units))
        self.bridge.build((None, 2 * self.units))

    def call(self, words: tf.Tensor, real: tf.Tensor) -> Encoding:
        """Reads embeddings `[B, S, E]` under the mask `real` `[B, S]`."""
        mask = tf.cast(real, words.dtype)
        zero = tf.zeros([tf.shape(words)[0], self.units], words.dtype)
        # Padding leaves a state as it is, so the backward GRU is still zero at the last real word.
        rightward = self.forward.unroll(self.forward.prepare(words), mask, zero)
        leftward = self.backward.unroll(
            self.backward.prepare(tf.reverse(words, [1])), tf.reverse(mask, [1]), zero
        )
        states = tf.concat([rightward, tf.reverse(leftward, [0])], axis=2)  # [S, B, 2H]
        states = tf.transpose(states, [1, 0, 2])
        averaging = tf.math.divide_no_nan(mask, tf.reduce_sum(mask, axis=1, keepdims=True))
        mean = tf.squeeze(averaging[:, None] @ states, 1)
        ends = tf.concat([rightward[-1], leftward[-1]], axis=1)
        return Encoding(states, self.content(mean), self.bridge(ends))

    def get_config(self) -> dict[str, Any]:
        cells = {"forward": self.forward, "backward": self.backward}
        return super().get_config() | {"units": self.units} | cells

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "PrimaryEncoder":
        return cls(**keras.saving.deserialize_keras_object(config))
