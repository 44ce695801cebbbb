"""The compiled loop of attention over decoder steps, with its gradient written by hand.

The backward loop computes each step's tanh again: keeping them would take 800 MB a `paper` batch.
"""

from collections.abc import Callable

import tensorflow as tf

from data_pipeline.modeling.compiling import compiled

Tensors = tuple[tf.Tensor, ...]


def hidden(keys: tf.Tensor, query: tf.Tensor, coverage: tf.Tensor, w_c: tf.Tensor) -> tf.Tensor:
    """The tanh `[..., S, A]` of Eq. 15, for a query `[..., A]` and its coverage `[..., S]`."""
    return tf.tanh(keys + query[..., None, :] + coverage[..., None] * w_c)


def normalize(activations: tf.Tensor, v_a: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
    """The attention `[..., S]` of Eq. 7, which is zero at padding."""
    return tf.nn.softmax(tf.where(real, tf.reduce_sum(activations * v_a, axis=-1), -1e30))


def run(
    keys: tf.Tensor, queries: tf.Tensor, w_c: tf.Tensor, v_a: tf.Tensor, real: tf.Tensor
) -> tf.Tensor:
    """The attention `[T, B, S]` of `queries` `[T, B, A]`, each covered by those before it."""

    @tf.custom_gradient
    def attend(*inputs: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], Tensors]]:
        attention, coverage = _forward(*map(tf.stop_gradient, inputs), real)
        return attention, lambda d_attention: _backward(*inputs, attention, coverage, d_attention)

    return attend(keys, queries, w_c, v_a)


@compiled
def _forward(
    keys: tf.Tensor, queries: tf.Tensor, w_c: tf.Tensor, v_a: tf.Tensor, real: tf.Tensor
) -> Tensors:
    def step(last: Tensors, query: tf.Tensor) -> Tensors:
        coverage = last[0] + last[1]
        attention = normalize(hidden(keys, query, coverage, w_c), v_a, real)
        return tf.ensure_shape(attention, real.shape), coverage

    zero = tf.zeros_like(real, keys.dtype)
    return tf.scan(step, queries, (zero, zero))


@compiled
def _backward(
    keys: tf.Tensor,
    queries: tf.Tensor,
    w_c: tf.Tensor,
    v_a: tf.Tensor,
    attention: tf.Tensor,
    coverage: tf.Tensor,
    d_attention: tf.Tensor,
) -> Tensors:
    steps = tf.shape(queries)[0]

    def step(t: tf.Tensor, sums: Tensors, d_queries: tf.TensorArray) -> tuple:
        d_coverage, d_keys, d_w_c, d_v_a = sums
        d_now = d_attention[t] + d_coverage  # this step's attention is in every later coverage
        d_score = attention[t] * (d_now - tf.reduce_sum(attention[t] * d_now, 1, keepdims=True))
        activations = hidden(keys, queries[t], coverage[t], w_c)
        d_hidden = d_score[..., None] * (1 - activations * activations)  # still to be scaled by v_a
        sums = (
            d_coverage + tf.reduce_sum(d_hidden * (v_a * w_c), axis=2),
            d_keys + d_hidden,
            d_w_c + tf.einsum("bs,bsa->a", coverage[t], d_hidden),
            d_v_a + tf.einsum("bs,bsa->a", d_score, activations),
        )
        sums = tuple(tf.ensure_shape(x, like.shape) for x, like in zip(sums, zeros, strict=True))
        return t - 1, sums, d_queries.write(t, tf.reduce_sum(d_hidden, axis=1))

    zeros = tuple(map(tf.zeros_like, (attention[0], keys, w_c, v_a)))
    _, (_, d_keys, d_w_c, d_v_a), d_queries = tf.while_loop(
        lambda t, *_: t >= 0, step, (steps - 1, zeros, tf.TensorArray(keys.dtype, steps))
    )
    return d_keys * v_a, d_queries.stack() * v_a, d_w_c * v_a, d_v_a
