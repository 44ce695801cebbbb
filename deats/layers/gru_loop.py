"""The compiled recurrence behind every GRU here, with its gradient written by hand.

Autodiff of a loop adds to the weights' gradient at each step. Here the backward loop carries only
the state's gradient, and the weights' is one matrix product afterwards: about three times faster.
"""

import functools
from collections.abc import Callable

import tensorflow as tf

from data_pipeline.modeling.compiling import compiled

Tensors = tuple[tf.Tensor, ...]
Gates = Callable[..., Tensors]


def run(
    gates: Gates,
    last_only: bool,
    projected: tf.Tensor,
    weights: tf.Tensor,
    initial: tf.Tensor,
    by_gates: tf.Tensor,
    by_candidate: tf.Tensor,
) -> tuple[tf.Tensor, Callable[[tf.Tensor], Tensors]]:
    """Runs `h += α·u·(h' - h)` over time, which is Eq. 1 put into Eq. 5 and simplified.

    Args:
        gates: Gives u, r and h' of Eq. 1.
        last_only: Whether to give the last state `[B·N, H]` alone.
        projected: `[S, B, 3H]`, the inputs' share of the gates.
        weights: `[S, B·N, 1]`, α or a mask. Each of the B sequences is read N times, side by side.
        initial: `[B·N, H]`.
        by_gates: `[H, 2H]`, the state's weights in u and r.
        by_candidate: `[H, H]`, its weights in h'.

    Returns:
        `[S, B·N, H]`, the state after each step, and the function for `tf.custom_gradient`.
    """
    # Unless it is told not to, an eager tape records the loop for autodiff all the same.
    inputs = projected, weights, initial, by_gates, by_candidate
    last, history, *kept = _forward(gates, *map(tf.stop_gradient, inputs))

    def gradient(d_states: tf.Tensor) -> Tensors:
        d_projected, d_weights, d_initial, reset_before = _backward(
            tf.convert_to_tensor(d_states), weights, by_gates, by_candidate, history, *kept
        )
        size = by_candidate.shape[0]
        flat, before = tf.reshape(d_projected, [-1, 3 * size]), tf.reshape(history[:-1], [-1, size])
        d_by_gates = tf.matmul(before, flat[:, : 2 * size], transpose_a=True)
        d_by_candidate = tf.matmul(reset_before, flat[:, 2 * size :], transpose_a=True)
        steps, batch = tf.shape(projected)[0], tf.shape(projected)[1]
        d_projected = tf.reduce_sum(tf.reshape(flat, [steps, batch, -1, 3 * size]), axis=2)
        return d_projected, d_weights, d_initial, d_by_gates, d_by_candidate

    return last if last_only else history[1:], gradient


@compiled
def _forward(
    gates: Gates,
    projected: tf.Tensor,
    weights: tf.Tensor,
    initial: tf.Tensor,
    by_gates: tf.Tensor,
    by_candidate: tf.Tensor,
) -> Tensors:
    """The last state, the S + 1 states from `initial` on, and each step's u, r and h'."""
    steps, batch = tf.shape(projected)[0], tf.shape(projected)[1]
    readings, width = tf.shape(initial)[0] // batch, 3 * by_candidate.shape[0]

    def step(t: tf.Tensor, state: tf.Tensor, history: tf.TensorArray, kept: list) -> tuple:
        shared = tf.broadcast_to(projected[t][:, None], [batch, readings, width])
        update, reset, candidate = gates(
            tf.reshape(shared, [-1, width]), state, by_gates, by_candidate
        )
        state = tf.ensure_shape(state + weights[t] * update * (candidate - state), initial.shape)
        kept = [each.write(t, x) for each, x in zip(kept, (update, reset, candidate), strict=True)]
        return t + 1, state, history.write(t + 1, state), kept

    array = functools.partial(tf.TensorArray, initial.dtype, element_shape=initial.shape)
    start = 0, initial, array(steps + 1).write(0, initial), [array(steps) for _ in range(3)]
    _, last, history, kept = tf.while_loop(lambda t, *_: t < steps, step, start)
    return last, *(each.stack() for each in (history, *kept))


@compiled
def _backward(
    d_states: tf.Tensor,
    weights: tf.Tensor,
    by_gates: tf.Tensor,
    by_candidate: tf.Tensor,
    history: tf.Tensor,
    updates: tf.Tensor,
    resets: tf.Tensor,
    candidates: tf.Tensor,
) -> Tensors:
    """`d_states` is the gradient of every state, or of the last alone."""
    steps, last_only = tf.shape(updates)[0], d_states.shape.rank == 2
    d_last = d_states if last_only else tf.zeros_like(history[0])
    from_gates, from_candidate = tf.transpose(by_gates), tf.transpose(by_candidate)

    def step(
        t: tf.Tensor, d_state: tf.Tensor, d_projected: tf.TensorArray, d_weights: tf.TensorArray
    ) -> tuple:
        state, update, reset, candidate = history[t], updates[t], resets[t], candidates[t]
        if not last_only:
            d_state += d_states[t]
        d_moved = d_state * update
        d_weight = d_moved * (candidate - state)
        d_update = weights[t] * d_weight * (1 - update)
        d_candidate = weights[t] * d_moved * (1 - candidate * candidate)
        d_reset_state = d_candidate @ from_candidate
        d_gates = tf.concat([d_update, d_reset_state * state * reset * (1 - reset)], axis=1)
        d_state += d_reset_state * reset + d_gates @ from_gates - weights[t] * d_moved
        return (
            t - 1,
            tf.ensure_shape(d_state, d_last.shape),
            d_projected.write(t, tf.concat([d_gates, d_candidate], axis=1)),
            d_weights.write(t, tf.reduce_sum(d_weight, axis=1, keepdims=True)),
        )

    empty = [tf.TensorArray(history.dtype, steps) for _ in range(2)]
    _, d_initial, d_projected, d_weights = tf.while_loop(
        lambda t, *_: t >= 0, step, (steps - 1, d_last, *empty)
    )
    reset_before = tf.reshape(resets * history[:-1], [-1, by_candidate.shape[0]])
    return d_projected.stack(), d_weights.stack(), d_initial, reset_before
