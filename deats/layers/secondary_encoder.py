"""Eq. 5: the second reading of the article, which skips what does not matter."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from deats.layers.gru_cell import Inputs, as_cell, scan


@keras.saving.register_keras_serializable("deats")
class SkipConnectionCell(keras.layers.Layer):
    """h_t = (1 - α_t)·h_{t-1} + α_t·GRU(x_t, h_{t-1}), Eq. 5.

    Args:
        gru: The cell that the connection skips.
    """

    def __init__(self, gru: keras.Layer, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.gru = as_cell(gru, None, "gru")

    def build(self, word_shape: Sequence[int]) -> None:
        self.gru.ensure_built(word_shape[-1])

    def call(self, word: tf.Tensor, importance: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        """One step: x_t `[B, E]`, α_t `[B, 1]` and h_{t-1} `[B, H]` give h_t."""
        return (1 - importance) * state + importance * self.gru(word, [state])[0]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"gru": self.gru}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "SkipConnectionCell":
        return cls(**keras.saving.deserialize_keras_object(config))


@keras.saving.register_keras_serializable("deats")
class SecondaryEncoder(keras.layers.Layer):
    """Runs Eq. 5 over the article from a zero state, and gives the last state h^s_m.

    Args:
        units: H.
        cell: A `SkipConnectionCell`, or a cell to put inside one in place of a `GRUCell`.
    """

    def __init__(self, units: int, cell: keras.Layer | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        if cell is None or not hasattr(cell, "gru"):
            cell = SkipConnectionCell(as_cell(cell, units, "gru"), name="cell")
        self.cell = cell

    def build(self, importance_shape: Sequence[int]) -> None:
        """Nothing is left to build: `prepare` comes first, and knows the embeddings' size."""

    def prepare(self, words: tf.Tensor) -> Inputs:
        """What every stage needs of the embeddings `[B, S, E]`."""
        if not self.cell.built:
            self.cell.build(words.shape)
        return self.cell.gru.prepare(words)

    def call(self, words: Inputs, importance: tf.Tensor) -> tf.Tensor:
        """h^s_m `[B, N, H]` under each hypothesis's α `[B, N, S]`, which is 0 at padding."""
        batch, hypotheses, length = tf.unstack(tf.shape(importance))
        importance = tf.reshape(importance, [batch * hypotheses, length])
        zero = tf.zeros([batch * hypotheses, self.units], importance.dtype)
        if type(self.cell).call is SkipConnectionCell.call and self.cell.gru.has_fast_path(words):
            final = self.cell.gru.fast_path(words, importance, zero, last_only=True)
        else:
            steps = tf.repeat(words.raw, hypotheses, axis=1), tf.transpose(importance)[..., None]
            final = scan(lambda state, now: self.cell(*now, state), steps, zero)[-1]
        return tf.reshape(final, [batch, hypotheses, self.units])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "cell": self.cell}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "SecondaryEncoder":
        return cls(**keras.saving.deserialize_keras_object(config))
