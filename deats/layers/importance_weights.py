"""Eq. 4: how much each word matters at this stage."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from deats.layers.primary_encoder import Encoding


class Words(NamedTuple):
    """What Eq. 4 needs of an article at every stage."""

    states: tf.Tensor  # [B, S, 2H], h^p_t
    content: tf.Tensor  # [B, H], C^p
    hidden: tf.Tensor  # [B, S, A], W_1 [h^p_t, C^p, 0] + b_1


@keras.saving.register_keras_serializable("deats")
class ImportanceWeights(keras.layers.Layer):
    """α_t = σ(information + saliency - redundancy + b_2), Eq. 4.

        information = W_2 tanh(W_1 [h^p_t, C^p, C^d] + b_1)
        saliency = h^p_t W_s C^p + h^p_t W_s C^d
        redundancy = C^p W_r C^d

    Args:
        units: A, the height of W_1.
        hidden_size: H.
    """

    def __init__(self, units: int, hidden_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.hidden_size = units, hidden_size
        self.w_1 = self.add_weight(shape=(4 * hidden_size, units), name="w_1")
        self.b_1 = self.add_weight(shape=(units,), initializer="zeros", name="b_1")
        self.w_2 = self.add_weight(shape=(units,), name="w_2")
        self.b_2 = self.add_weight(shape=(), initializer="zeros", name="b_2")
        self.w_s = self.add_weight(shape=(2 * hidden_size, hidden_size), name="w_s")
        self.w_r = self.add_weight(shape=(hidden_size, hidden_size), name="w_r")

    def start_at(self, importance: float) -> None:
        """Sets W_2 and b_2 so that every word's α is about `importance`.

        Random weights give an α near 0.5, under which h^s_m remembers only the last few words.
        """
        self.w_2.assign(tf.zeros_like(self.w_2))
        self.b_2.assign(math.log(importance / (1 - importance)))

    def prepare(self, encoding: Encoding) -> Words:
        """The part of Eq. 4 that is the same at every stage."""
        by_state, by_content, _ = self._w_1_parts()
        per_article = encoding.content @ by_content + self.b_1
        hidden = tf.tensordot(encoding.states, by_state, 1) + per_article[:, None]
        return Words(encoding.states, encoding.content, hidden)

    def call(self, words: Words, decoded: tf.Tensor) -> tf.Tensor:
        """α `[B, N, S]` for each hypothesis's C^d, `decoded` `[B, N, H]`."""
        content = words.content[:, None]  # [B, 1, H]
        by_decoded = tf.tensordot(decoded, self._w_1_parts()[2], 1)
        hidden = tf.tanh(words.hidden[:, None] + by_decoded[:, :, None])  # [B, N, S, A]
        information = tf.tensordot(hidden, self.w_2, 1)
        by_contents = tf.tensordot(content + decoded, self.w_s, [[2], [1]])  # [B, N, 2H]
        saliency = tf.matmul(by_contents, words.states, transpose_b=True)
        redundancy = tf.reduce_sum(tf.tensordot(content, self.w_r, 1) * decoded, 2, keepdims=True)
        return tf.sigmoid(information + saliency - redundancy + self.b_2)

    def _w_1_parts(self) -> Sequence[tf.Tensor]:
        size = self.hidden_size
        return tf.split(self.w_1, [2 * size, size, size])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "hidden_size": self.hidden_size}
