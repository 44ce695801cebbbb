"""Eq. 1: the gated recurrent unit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from deats.layers import gru_loop


class Inputs(NamedTuple):
    """A sequence made ready for `GRUCell.unroll`, time first."""

    raw: tf.Tensor  # [S, B, E]
    projected: tf.Tensor  # [S, B, 3H], its share of u, r and h', which no state changes


@keras.saving.register_keras_serializable("deats")
class GRUCell(keras.layers.Layer):
    """Eq. 1, as printed. Keras's own GRU resets after the product, and swaps u with 1 - u.

    It is a Keras RNN cell, so `keras.layers.RNN(GRUCell(units))` works; `unroll` is faster.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = self.state_size = self.output_size = units

    def build(self, input_shape: Sequence[int | None]) -> None:
        size = self.units
        self.kernel = self.add_weight(shape=(input_shape[-1], 3 * size), name="kernel")
        self.bias = self.add_weight(shape=(3 * size,), initializer="zeros", name="bias")
        self.by_gates = self.add_weight(shape=(size, 2 * size), name="by_gates")
        self.by_candidate = self.add_weight(shape=(size, size), name="by_candidate")

    def ensure_built(self, input_size: int) -> None:
        """For the layer that owns this cell: a cell that was loaded from a file has its weights."""
        if not self.built:
            self.build((None, input_size))

    def call(
        self, inputs: tf.Tensor, states: Sequence[tf.Tensor]
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """One step: x_t `[B, E]` and `[h_{t-1}]` `[B, H]` give h_t, as output and as state."""
        (state,) = states
        projected = inputs @ self.kernel + self.bias
        update, _, candidate = gru_loop.gates(projected, state, self.by_gates, self.by_candidate)
        state = (1 - update) * state + update * candidate
        return state, [state]

    def prepare(self, inputs: tf.Tensor) -> Inputs:
        """Does what does not recur for `inputs` `[B, S, E]`, once for any number of readings."""
        raw = tf.transpose(inputs, [1, 0, 2])
        return Inputs(raw, tf.nn.bias_add(tf.tensordot(raw, self.kernel, 1), self.bias))

    def unroll(self, inputs: Inputs, weights: tf.Tensor, initial: tf.Tensor) -> tf.Tensor:
        """The states `[S, B·N, H]` of N readings of each sequence, from `initial` `[B·N, H]`.

        `weights` `[B·N, S]` say how much of each step is taken: 1 at a word, 0 at padding, α in
        Eq. 5. The compiled loop stands in for this class's `call` alone, never for a subclass's.
        """
        weights = tf.transpose(weights)[..., None]
        if type(self).call is GRUCell.call and inputs.raw.shape[0] != 1:
            kernels = map(tf.convert_to_tensor, (self.by_gates, self.by_candidate))
            return gru_loop.run(inputs.projected, weights, initial, *kernels)

        def step(state: tf.Tensor, now: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
            word, weight = now
            return (1 - weight) * state + weight * self(word, [state])[0]

        readings = tf.shape(initial)[0] // tf.shape(inputs.raw)[1]
        words = tf.repeat(inputs.raw, readings, axis=1)
        if words.shape[0] == 1:
            return step(initial, (words[0], weights[0]))[None]
        return tf.scan(step, (words, weights), initial)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
