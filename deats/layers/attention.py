"""Eq. 6, 7, 14 and 15: attention over the primary encoder's states, with coverage."""

from typing import Any, NamedTuple

import keras
import tensorflow as tf

from deats.layers import attention_loop


class Memory(NamedTuple):
    """What attention needs of an article at every step."""

    keys: tf.Tensor  # [B, S, A], U_a h^p_j
    real: tf.Tensor  # [B, S], the mask


@keras.saving.register_keras_serializable("deats")
class Attention(keras.layers.Layer):
    """a_ij = softmax_j(v_a·tanh(W_a h^d + U_a h^p_j + W_c c^v_ij)), Eq. 15; Eq. 7 at c^v = 0.

    Args:
        units: A.
        hidden_size: H.
    """

    def __init__(self, units: int, hidden_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.hidden_size = units, hidden_size
        self.w_a = self.add_weight(shape=(hidden_size, units), name="w_a")
        self.u_a = self.add_weight(shape=(2 * hidden_size, units), name="u_a")
        self.w_c = self.add_weight(shape=(units,), name="w_c")
        self.v_a = self.add_weight(shape=(units,), name="v_a")

    def prepare(self, states: tf.Tensor, real: tf.Tensor) -> Memory:
        """The keys of the encoder's `states` `[B, S, 2H]`."""
        return Memory(tf.tensordot(states, self.u_a, 1), real)

    def call(self, memory: Memory, query: tf.Tensor, coverage: tf.Tensor) -> tf.Tensor:
        """One step's attention `[B, N, S]`, from states `[B, N, H]` and coverage `[B, N, S]`."""
        query = tf.tensordot(query, self.w_a, 1)
        hidden = attention_loop.hidden(memory.keys[:, None], query, coverage, self.w_c)
        return attention_loop.normalize(hidden, self.v_a, memory.real[:, None])

    def unroll(self, memory: Memory, queries: tf.Tensor, covered: bool) -> tf.Tensor:
        """The attention `[B, T, S]` of each step's state in `queries` `[B, T, H]`.

        If `covered`, a step's coverage is the sum of the attention before it (Eq. 14), else zero.
        The compiled loop stands in for this class's `call` alone, never for a subclass's.
        """
        queries = tf.transpose(queries, [1, 0, 2])
        if type(self).call is Attention.call:
            w_c, v_a = self.w_c * float(covered), tf.convert_to_tensor(self.v_a)
            queries = tf.tensordot(queries, self.w_a, 1)
            attention = attention_loop.run(memory.keys, queries, w_c, v_a, memory.real)
        else:

            def step(last: tuple[tf.Tensor, tf.Tensor], query: tf.Tensor) -> tuple:
                coverage = (last[0] + last[1]) * float(covered)
                return self(memory, query[:, None], coverage[:, None])[:, 0], coverage

            zero = tf.zeros_like(memory.real, queries.dtype)
            attention, _ = tf.scan(step, queries, (zero, zero))
        return tf.transpose(attention, [1, 0, 2])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "hidden_size": self.hidden_size}
