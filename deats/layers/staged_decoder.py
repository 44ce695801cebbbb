"""Eq. 8 and 9: the decoder's recurrence, a stage at a time."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from deats.layers.gru_cell import as_cell


@keras.saving.register_keras_serializable("deats")
class StagedDecoder(keras.layers.Layer):
    """A GRU whose first step in a stage also sees the secondary encoder's h^s_m (Eq. 9).

    The paper prints GRU(y_i, [h^d, h^s_m]), whose state has twice the GRU's size. There are two
    ways to read that.

    Args:
        units: H.
        cell: A cell to use in place of a `GRUCell`.
        secondary_into: With "state", the step starts from W_m [h^d, h^s_m], and W_m starts as
            [I, 0]. With "input", h^s_m enters through extra rows of the cell's kernel, which are
            fed zeros at the other steps. By default it is as the settings of its `Deats` say, and
            "input" in any other model.
    """

    def __init__(
        self,
        units: int,
        cell: keras.Layer | None = None,
        secondary_into: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.secondary_into = units, secondary_into
        self.cell = as_cell(cell, units, "cell")
        self.summarizer = keras.layers.Dense(units, activation="tanh", name="content")
        self.summarizer.build((None, units))

    def build(
        self, words_shape: Sequence[int], secondary_shape: Sequence[int] | None = None
    ) -> None:
        extra_rows = secondary_shape[-1] if secondary_shape else 0
        if extra_rows and self.secondary_into == "state":
            shape, extra_rows = (self.units + extra_rows, self.units), 0
            self.w_m = self.add_weight(shape=shape, initializer="identity", name="w_m")
        self.cell.ensure_built(words_shape[-1] + extra_rows)

    def call(
        self, words: tf.Tensor, state: tf.Tensor, secondary: tf.Tensor | None = None
    ) -> tf.Tensor:
        """The states `[B, K, H]` after each of `words` `[B, K, E]`, from `state` `[B, H]`.

        `secondary` `[B, H]` is h^s_m where the words open a stage, zeros where they go on with
        one, and None in a model with no secondary encoder.
        """
        batch, steps = tf.shape(words)[0], tf.shape(words)[1]
        if secondary is not None and self.secondary_into == "state":
            opens = tf.reduce_any(secondary != 0, axis=1, keepdims=True)
            state = tf.where(opens, tf.concat([state, secondary], axis=1) @ self.w_m, state)
        elif secondary is not None:
            first_only = tf.one_hot(0, steps, dtype=words.dtype)[:, None]
            words = tf.concat([words, secondary[:, None] * first_only], axis=2)
        mask = tf.ones([batch, steps], words.dtype)
        return tf.transpose(self.cell.unroll(self.cell.prepare(words), mask, state), [1, 0, 2])

    def content(self, total: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
        """C^d of Eq. 8 from the sum `[..., H]` of the `count` states so far; zero before any."""
        count = tf.cast(count, total.dtype)
        return tf.sign(count) * self.summarizer(total / tf.maximum(count, 1))

    def get_config(self) -> dict[str, Any]:
        own = {"units": self.units, "cell": self.cell, "secondary_into": self.secondary_into}
        return super().get_config() | own

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "StagedDecoder":
        return cls(**keras.saving.deserialize_keras_object(config))
