"""The gradient of attention over all decoder steps, written by hand and compiled.

The backward loop computes each step's tanh again: keeping them would take 800 MB a `paper` batch.
"""

from collections.abc import Callable

import tensorflow as tf

from data_pipeline.modeling.compiling import compiled

Tensors = tuple[tf.Tensor, ...]


def run(
    forward: Callable, hidden: Callable, slope_at: Callable, inputs: Tensors, mask: tf.Tensor
) -> tf.Tensor:
    """The attention `[T, B, S]` that `forward` gives, made differentiable by `_backward`.

    Args:
        forward: Gives the attention and coverage of every step, from `mask` and `inputs`.
        hidden: Gives the tanh of Eq. 15.
        slope_at: Gives its derivative, from its value.
        inputs: The keys `[B, S, A]`, the queries `[T, B, A]`, v_a and, with coverage, W_ch.
    """

    @tf.custom_gradient
    def attend(*inputs: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], Tensors]]:
        attention, coverage = forward(mask, *map(tf.stop_gradient, inputs))
        return attention, lambda d: _backward(hidden, slope_at, attention, coverage, d, *inputs)

    return attend(*inputs)


@compiled
def _backward(
    hidden: Callable,
    slope_at: Callable,
    attention: tf.Tensor,
    coverage: tf.Tensor,
    d_attention: tf.Tensor,
    keys: tf.Tensor,
    queries: tf.Tensor,
    v_a: tf.Tensor,
    w_ch: tf.Tensor | None = None,
) -> Tensors:
    """The sums over the tanh's slope leave out its factor v_a, which is applied once at the end."""
    steps = tf.shape(queries)[0]

    def step(t: tf.Tensor, sums: Tensors, d_queries: tf.TensorArray) -> tuple:
        d_coverage, d_keys, d_v_a, d_w_ch = sums
        d_now = d_attention[t] + d_coverage  # this step's attention is in every later coverage
        d_score = attention[t] * (d_now - tf.reduce_sum(attention[t] * d_now, 1, keepdims=True))
        activations = hidden(keys, queries[t], coverage[t], w_ch)
        slope = slope_at(activations)
        d_keys += d_score[..., None] * slope
        d_v_a += tf.einsum("bs,bsa->a", d_score, activations)
        if w_ch is None:
            d_query = tf.einsum("bs,bsa->ba", d_score, slope)
        else:
            both = tf.stack([d_score, d_score * coverage[t]], axis=1) @ slope  # [B, 2, A]
            d_query, d_w_ch = both[:, 0], d_w_ch + tf.reduce_sum(both[:, 1], axis=0)
            d_coverage += d_score * tf.tensordot(slope, v_a * w_ch, 1)
        sums = d_coverage, d_keys, d_v_a, d_w_ch
        sums = tuple(tf.ensure_shape(x, like.shape) for x, like in zip(sums, zeros, strict=True))
        return t - 1, sums, d_queries.write(t, d_query)

    zeros = tuple(map(tf.zeros_like, (attention[0], keys, v_a, v_a)))
    _, (_, d_keys, d_v_a, d_w_ch), d_queries = tf.while_loop(
        lambda t, *_: t >= 0, step, (steps - 1, zeros, tf.TensorArray(keys.dtype, steps))
    )
    gradients = d_keys * v_a, d_queries.stack() * v_a, d_v_a
    return gradients if w_ch is None else (*gradients, d_w_ch * v_a)
