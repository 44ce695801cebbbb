"""Eq. 4 to 6: each sentence's view of the whole document."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("aes")
class SelfAttention(keras.layers.Layer):
    """Lin et al.'s (2017) self-attention: e^t_j = v^t · tanh(W h_j), with a v^t for each position.

    Args:
        units: The height of W.
        positions: The most sentences in a document.
        uniform: A control, which sets every e^t_j to zero.
    """

    def __init__(self, units: int, positions: int, uniform: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.positions, self.uniform = units, positions, uniform

    def build(self, states_shape: Sequence[int | None]) -> None:
        self.w = self.add_weight(shape=(states_shape[-1], self.units), name="w")
        self.v = self.add_weight(shape=(self.positions, self.units), name="v")

    def call(self, states: tf.Tensor, real: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """h̃ `[B, N, C]` and a `[B, N, N]`, by t and then j, from H `[B, N, C]` and its mask."""
        keys = tf.tanh(tf.tensordot(states, self.w, 1))
        scores = tf.einsum("ta,bja->btj", self.v[: tf.shape(states)[1]], keys)  # Eq. 6
        scores = tf.zeros_like(scores) if self.uniform else scores
        attention = tf.nn.softmax(tf.where(real[:, None], scores, scores.dtype.min))  # Eq. 5
        return attention @ states, attention  # Eq. 4

    def get_config(self) -> dict[str, Any]:
        names = ("units", "positions", "uniform")
        return super().get_config() | {name: getattr(self, name) for name in names}
