"""The RNN of Eq. 2, 7 to 9 and 12: a long short-term memory."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from aes.layers import lstm_loop
from data_pipeline.modeling.precision import product


@keras.saving.register_keras_serializable("aes")
class LSTMCell(keras.layers.Layer):
    """The usual LSTM, with its weights laid out as in Keras's.

    It is a Keras RNN cell, so `keras.layers.RNN(LSTMCell(units))` works; `unroll` is faster.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = self.output_size = units
        self.state_size = [units, units]

    def build(self, input_shape: Sequence[int | None]) -> None:
        size = self.units
        self.kernel = self.add_weight(shape=(input_shape[-1], 4 * size), name="kernel")
        self.recurrent = self.add_weight(shape=(size, 4 * size), name="recurrent")
        self.bias = self.add_weight(shape=(4 * size,), initializer="zeros", name="bias")

    def call(
        self, inputs: tf.Tensor, states: Sequence[tf.Tensor]
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """One step: `inputs` `[B, ·]` and `[hidden, memory]` give the output and the next pair."""
        hidden, memory = states
        after = lstm_loop.step(inputs @ self.kernel + self.bias, hidden, memory, self.recurrent)
        return after.hidden, [after.hidden, after.memory]

    def unroll(self, inputs: tf.Tensor, initial: tf.Tensor | None = None) -> tf.Tensor:
        """The hidden states `[B, N, H]` after `inputs` `[B, N, ·]`, from `initial` or from zero.

        The fast loop stands in for this class's `call` alone, never for a subclass's.
        """
        zero = tf.zeros([tf.shape(inputs)[0], self.units], inputs.dtype)
        initial = zero if initial is None else initial
        inputs = tf.transpose(inputs, [1, 0, 2])
        if type(self).call is LSTMCell.call:
            projected = tf.nn.bias_add(product(inputs, self.kernel), self.bias)
            states = lstm_loop.run(projected, initial, tf.convert_to_tensor(self.recurrent))
        else:
            states, _ = tf.scan(lambda last, now: self(now, last)[1], inputs, [initial, zero])
        return tf.transpose(states, [1, 0, 2])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
