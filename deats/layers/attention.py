"""Eq. 7, 14 and 15: attention over the primary encoder's states, with coverage."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from data_pipeline.modeling.compiling import compiled
from deats.layers import attention_loop


class Memory(NamedTuple):
    """What attention needs of an article at every step."""

    keys: tf.Tensor  # [B, S, A], U_a h^p_j
    real: tf.Tensor  # [B, S], the mask


def next_coverage(coverage: tf.Tensor, attention: tf.Tensor) -> tf.Tensor:
    """Eq. 14, a step at a time: c^v is the sum of the attention at all earlier steps."""
    return coverage + attention


def coverage_at_each_step(attention: tf.Tensor) -> tf.Tensor:
    """The same sum for all the steps of `attention` `[B, T, S]` at once."""
    return tf.cumsum(attention, axis=1, exclusive=True)


def _hidden(
    keys: tf.Tensor, query: tf.Tensor, coverage: tf.Tensor, w_ch: tf.Tensor | None = None
) -> tf.Tensor:
    """The tanh `[..., S, A]` of Eq. 15, for W_a h^d `[..., A]` and c^v `[..., S]`.

    With no `w_ch` it is that of Eq. 7.
    """
    total = keys + query[..., None, :]
    return tf.tanh(total if w_ch is None else total + coverage[..., None] * w_ch)


def _slope(hidden: tf.Tensor) -> tf.Tensor:
    """The derivative of `_hidden`'s tanh, from its value. Change the two together."""
    return 1 - hidden * hidden


def _weights(hidden: tf.Tensor, v_a: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """The attention a `[..., S]` of Eq. 7, which is zero at padding."""
    return tf.nn.softmax(tf.where(mask, tf.tensordot(hidden, v_a, 1), -1e30))


def _scan(attend: Callable, queries: tf.Tensor, mask: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The attention and coverage `[T, B, S]` of `attend(query, coverage)` at each of T steps."""

    def step(last: tuple[tf.Tensor, tf.Tensor], query: tf.Tensor) -> tuple:
        coverage = next_coverage(last[1], last[0])
        return tf.ensure_shape(attend(query, coverage), mask.shape), coverage

    zero = tf.zeros_like(mask, queries.dtype)
    return tf.scan(step, queries, (zero, zero))


@compiled
def _compiled_scan(
    mask: tf.Tensor,
    keys: tf.Tensor,
    queries: tf.Tensor,
    v_a: tf.Tensor,
    w_ch: tf.Tensor | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    return _scan(lambda q, c: _weights(_hidden(keys, q, c, w_ch), v_a, mask), queries, mask)


@keras.saving.register_keras_serializable("deats")
class Attention(keras.layers.Layer):
    """a_ij = softmax_j(v_a·tanh(W_a h^d + U_a h^p_j + W_ch c^v_ij)), Eq. 15; Eq. 7 at c^v = 0.

    Args:
        units: A.
        hidden_size: H.
    """

    def __init__(self, units: int, hidden_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.hidden_size = units, hidden_size
        self.w_a = self.add_weight(shape=(hidden_size, units), name="w_a")
        self.u_a = self.add_weight(shape=(2 * hidden_size, units), name="u_a")
        self.w_c = self.add_weight(shape=(units,), name="w_c")  # W_ch
        self.v_a = self.add_weight(shape=(units,), name="v_a")

    def prepare(self, states: tf.Tensor, real: tf.Tensor) -> Memory:
        """The keys of the encoder's `states` `[B, S, 2H]`."""
        return Memory(tf.tensordot(states, self.u_a, 1), real)

    def call(self, memory: Memory, query: tf.Tensor, coverage: tf.Tensor) -> tf.Tensor:
        """One step's attention `[B, N, S]`, from states `[B, N, H]` and coverage `[B, N, S]`."""
        query = tf.tensordot(query, self.w_a, 1)
        hidden = _hidden(memory.keys[:, None], query, coverage, self.w_c)
        return _weights(hidden, self.v_a, memory.real[:, None])

    def unroll(self, memory: Memory, queries: tf.Tensor, covered: bool) -> tf.Tensor:
        """The attention `[B, T, S]` of each step's state in `queries` `[B, T, H]`.

        If `covered`, a step's coverage is the sum of the attention before it (Eq. 14), else zero.
        The compiled loop stands in for this class's `call` alone, never for a subclass's.
        Its gradient assumes the sum inside Eq. 15's tanh: for another form, keep only the `else`.
        """
        queries = tf.transpose(queries, [1, 0, 2])
        if type(self).call is Attention.call:
            weights = map(tf.convert_to_tensor, [self.v_a, self.w_c] if covered else [self.v_a])
            inputs = memory.keys, tf.tensordot(queries, self.w_a, 1), *weights
            attention = attention_loop.run(_compiled_scan, _hidden, _slope, inputs, memory.real)
        else:

            def attend(query: tf.Tensor, coverage: tf.Tensor) -> tf.Tensor:
                return self(memory, query[:, None], coverage[:, None] * float(covered))[:, 0]

            attention, _ = _scan(attend, queries, memory.real)
        return tf.transpose(attention, [1, 0, 2])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "hidden_size": self.hidden_size}
