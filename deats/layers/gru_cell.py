"""Eq. 1: the gated recurrent unit."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from data_pipeline.errors import UserError
from deats.layers import gru_loop


class Inputs(NamedTuple):
    """A sequence made ready for `GRUCell.unroll`, time first."""

    raw: tf.Tensor  # [S, B, E]
    projected: tf.Tensor  # [S, B, 3H], its share of u, r and h', which no state changes


def gates(
    projected: tf.Tensor, state: tf.Tensor, by_gates: tf.Tensor, by_candidate: tf.Tensor
) -> tuple[tf.Tensor, ...]:
    """u, r and h' of Eq. 1, each `[B, H]`, from the input's share `[B, 3H]` and the state."""
    size = by_candidate.shape[0]
    update, reset = tf.split(tf.sigmoid(projected[:, : 2 * size] + state @ by_gates), 2, axis=1)
    return update, reset, tf.tanh(projected[:, 2 * size :] + (reset * state) @ by_candidate)


def scan(step: Callable, inputs: Sequence[tf.Tensor], initial: tf.Tensor) -> tf.Tensor:
    """`tf.scan`, but with no loop around a single step, as when decoding a word at a time."""
    if inputs[0].shape[0] == 1:
        return step(initial, [each[0] for each in inputs])[None]
    return tf.scan(step, inputs, initial)


@keras.saving.register_keras_serializable("deats")
class GRUCell(keras.layers.Layer):
    """Eq. 1, as printed. Keras's own GRU resets after the product, and swaps u with 1 - u.

        u = σ(W_u [x, h])    r = σ(W_r [x, h])    h' = tanh(W_h [x, r·h])    h = (1 - u)·h + u·h'

    `kernel` is the part of W_u, W_r and W_h that meets x, `by_gates` the rest of W_u and W_r, and
    `by_candidate` the rest of W_h.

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
        update, _, candidate = gates(projected, state, self.by_gates, self.by_candidate)
        state = (1 - update) * state + update * candidate
        return state, [state]

    def prepare(self, inputs: tf.Tensor) -> Inputs:
        """Does what does not recur for `inputs` `[B, S, E]`, once for any number of readings."""
        raw = tf.transpose(inputs, [1, 0, 2])
        return Inputs(raw, tf.nn.bias_add(tf.tensordot(raw, self.kernel, 1), self.bias))

    def unroll(self, inputs: Inputs, mask: tf.Tensor, initial: tf.Tensor) -> tf.Tensor:
        """The states `[S, B, H]` from `initial` `[B, H]`, unchanged where `mask` `[B, S]` is 0."""
        if self.has_fast_path(inputs):
            return self.fast_path(inputs, mask, initial)

        def step(state: tf.Tensor, now: Sequence[tf.Tensor]) -> tf.Tensor:
            word, is_word = now
            return tf.where(is_word, self(word, [state])[0], state)

        return scan(step, [inputs.raw, tf.transpose(mask > 0)[..., None]], initial)

    def has_fast_path(self, inputs: Inputs) -> bool:
        """The compiled loop stands in for this class's `call` alone, never for a subclass's."""
        return type(self).call is GRUCell.call and inputs.raw.shape[0] != 1

    def fast_path(
        self, inputs: Inputs, weights: tf.Tensor, initial: tf.Tensor, last_only: bool = False
    ) -> tf.Tensor:
        """`gru_loop.run` with this cell's gates, for `weights` `[B·N, S]`."""
        weights = tf.transpose(weights)[..., None]
        kernels = map(tf.convert_to_tensor, (self.by_gates, self.by_candidate))
        run = tf.custom_gradient(lambda *tensors: gru_loop.run(gates, last_only, *tensors))
        return run(inputs.projected, weights, initial, *kernels)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}


@keras.saving.register_keras_serializable("deats")
class KerasCell(GRUCell):
    """Any Keras RNN `cell` with one state, in the place of a `GRUCell`. It runs step by step."""

    def __init__(self, cell: keras.Layer, units: int, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.cell = keras.saving.deserialize_keras_object(cell) if isinstance(cell, dict) else cell

    def build(self, input_shape: Sequence[int | None]) -> None:
        if not self.cell.built:
            self.cell.build(input_shape)

    def call(self, inputs: tf.Tensor, states: Sequence[tf.Tensor]) -> Any:
        return self.cell(inputs, states)

    def prepare(self, inputs: tf.Tensor) -> Inputs:
        raw = tf.transpose(inputs, [1, 0, 2])
        return Inputs(raw, raw)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"cell": self.cell}


def as_cell(cell: Any, units: int | None, name: str) -> GRUCell:
    """The cell for a layer of so many `units` that was given `cell`: by default, that of Eq. 1."""
    if cell is None or hasattr(cell, "unroll"):
        return cell or GRUCell(units or 0, name=name)
    kind, sizes = type(cell).__name__, tf.nest.flatten(getattr(cell, "state_size", []))
    if len(sizes) != 1 or sizes[0] != (units or sizes[0]):
        found = f"a `state_size` of {sizes}" if sizes else "no `state_size`"
        raise UserError(f"a {kind} has {found}: expected a cell with one state of {units or 'H'}")
    return KerasCell(cell, sizes[0], name=name)
