"""The gradient of attention over all decoder steps, written by hand and compiled.

The backward loop computes each step's tanh again: keeping them would take 800 MB a `paper` batch.
"""

from collections.abc import Callable

import tensorflow as tf

from data_pipeline.modeling.compiling import compiled

Tensors = tuple[tf.Tensor, ...]


def run(forward: Callable, hidden: Callable, inputs: Tensors, mask: tf.Tensor) -> tf.Tensor:
    """The attention `[T, B, S]` that `forward` gives, made differentiable by `_backward`.

    Args:
        forward: Gives the attention and coverage of every step, from `inputs` and `mask`.
        hidden: Gives the tanh of Eq. 15.
        inputs: The keys `[B, S, A]`, the queries `[T, B, A]`, W_ch and v_a.
    """

    @tf.custom_gradient
    def attend(*inputs: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], Tensors]]:
        attention, coverage = forward(*map(tf.stop_gradient, inputs), mask)
        return attention, lambda d: _backward(hidden, *inputs, attention, coverage, d)

    return attend(*inputs)


@compiled
def _backward(
    hidden: Callable,
    keys: tf.Tensor,
    queries: tf.Tensor,
    w_ch: tf.Tensor,
    v_a: tf.Tensor,
    attention: tf.Tensor,
    coverage: tf.Tensor,
    d_attention: tf.Tensor,
) -> Tensors:
    steps = tf.shape(queries)[0]

    def step(t: tf.Tensor, sums: Tensors, d_queries: tf.TensorArray) -> tuple:
        d_coverage, d_keys, d_w_ch, d_v_a = sums
        d_now = d_attention[t] + d_coverage  # this step's attention is in every later coverage
        d_score = attention[t] * (d_now - tf.reduce_sum(attention[t] * d_now, 1, keepdims=True))
        activations = hidden(keys, queries[t], coverage[t], w_ch)
        d_hidden = d_score[..., None] * (1 - activations * activations)  # still to be scaled by v_a
        sums = (
            d_coverage + tf.reduce_sum(d_hidden * (v_a * w_ch), axis=2),
            d_keys + d_hidden,
            d_w_ch + tf.einsum("bs,bsa->a", coverage[t], d_hidden),
            d_v_a + tf.einsum("bs,bsa->a", d_score, activations),
        )
        sums = tuple(tf.ensure_shape(x, like.shape) for x, like in zip(sums, zeros, strict=True))
        return t - 1, sums, d_queries.write(t, tf.reduce_sum(d_hidden, axis=1))

    zeros = tuple(map(tf.zeros_like, (attention[0], keys, w_ch, v_a)))
    _, (_, d_keys, d_w_ch, d_v_a), d_queries = tf.while_loop(
        lambda t, *_: t >= 0, step, (steps - 1, zeros, tf.TensorArray(keys.dtype, steps))
    )
    return d_keys * v_a, d_queries.stack() * v_a, d_w_ch * v_a, d_v_a
