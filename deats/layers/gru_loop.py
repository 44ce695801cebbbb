"""The compiled recurrence behind every GRU here, with its gradient written by hand.

Autodiff of a loop adds to the weights' gradient at each step. Here the backward loop carries only
the state's gradient, and the weights' is one matrix product afterwards: about three times faster.
"""

from collections.abc import Callable

import tensorflow as tf

from data_pipeline.modeling.compiling import compiled

Tensors = tuple[tf.Tensor, ...]
Gates = Callable[..., Tensors]


def run(
    gates: Gates,
    projected: tf.Tensor,
    weights: tf.Tensor,
    initial: tf.Tensor,
    by_gates: tf.Tensor,
    by_candidate: tf.Tensor,
) -> tuple[tf.Tensor, Callable[[tf.Tensor], Tensors]]:
    """Runs `h += α·u·(h' - h)` over time, which is Eq. 1 put into Eq. 5 and simplified.

    Args:
        gates: Gives u, r and h' of Eq. 1.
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
    states, *kept = _forward(gates, *map(tf.stop_gradient, inputs))

    def gradient(d_states: tf.Tensor) -> Tensors:
        d_projected, d_weights, d_initial, before, reset_before = _backward(
            tf.convert_to_tensor(d_states), weights, initial, by_gates, by_candidate, states, *kept
        )
        size = by_candidate.shape[0]
        flat = tf.reshape(d_projected, [-1, 3 * size])
        d_by_gates = tf.matmul(before, flat[:, : 2 * size], transpose_a=True)
        d_by_candidate = tf.matmul(reset_before, flat[:, 2 * size :], transpose_a=True)
        steps, batch = tf.shape(projected)[0], tf.shape(projected)[1]
        d_projected = tf.reduce_sum(tf.reshape(flat, [steps, batch, -1, 3 * size]), axis=2)
        return d_projected, d_weights, d_initial, d_by_gates, d_by_candidate

    return states, gradient


@compiled
def _forward(
    gates: Gates,
    projected: tf.Tensor,
    weights: tf.Tensor,
    initial: tf.Tensor,
    by_gates: tf.Tensor,
    by_candidate: tf.Tensor,
) -> Tensors:
    steps, batch = tf.shape(projected)[0], tf.shape(projected)[1]
    readings, width = tf.shape(initial)[0] // batch, 3 * by_candidate.shape[0]

    def step(t: tf.Tensor, state: tf.Tensor, kept: list[tf.TensorArray]) -> tuple:
        shared = tf.broadcast_to(projected[t][:, None], [batch, readings, width])
        update, reset, candidate = gates(
            tf.reshape(shared, [-1, width]), state, by_gates, by_candidate
        )
        state = tf.ensure_shape(state + weights[t] * update * (candidate - state), initial.shape)
        values = (state, update, reset, candidate)
        return t + 1, state, [array.write(t, x) for array, x in zip(kept, values, strict=True)]

    empty = [tf.TensorArray(initial.dtype, steps, element_shape=initial.shape) for _ in range(4)]
    *_, kept = tf.while_loop(lambda t, *_: t < steps, step, (0, initial, empty))
    return tuple(array.stack() for array in kept)


@compiled
def _backward(
    d_states: tf.Tensor,
    weights: tf.Tensor,
    initial: tf.Tensor,
    by_gates: tf.Tensor,
    by_candidate: tf.Tensor,
    states: tf.Tensor,
    updates: tf.Tensor,
    resets: tf.Tensor,
    candidates: tf.Tensor,
) -> Tensors:
    steps, size = tf.shape(states)[0], by_candidate.shape[0]
    before = tf.concat([initial[None], states[:-1]], axis=0)
    from_gates, from_candidate = tf.transpose(by_gates), tf.transpose(by_candidate)

    def step(
        t: tf.Tensor, d_state: tf.Tensor, d_projected: tf.TensorArray, d_weights: tf.TensorArray
    ) -> tuple:
        state, update, reset, candidate = before[t], updates[t], resets[t], candidates[t]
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
            tf.ensure_shape(d_state, initial.shape),
            d_projected.write(t, tf.concat([d_gates, d_candidate], axis=1)),
            d_weights.write(t, tf.reduce_sum(d_weight, axis=1, keepdims=True)),
        )

    empty = [tf.TensorArray(initial.dtype, steps) for _ in range(2)]
    _, d_initial, d_projected, d_weights = tf.while_loop(
        lambda t, *_: t >= 0, step, (steps - 1, tf.zeros_like(initial), *empty)
    )
    rows = [-1, size]
    return (
        d_projected.stack(),
        d_weights.stack(),
        d_initial,
        tf.reshape(before, rows),
        tf.reshape(resets * before, rows),
    )
