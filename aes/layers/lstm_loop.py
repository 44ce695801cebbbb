"""The recurrence behind every LSTM here, with its gradient written by hand.

Autodiff of a loop adds to the weights' gradient at each step. Here the backward loop carries only
the state's gradient, and the weights' is one matrix product afterwards. That takes a fifth off
the time of Bi-AES's loss and gradients at the `cpu` preset, against `tf.scan` or Keras's own loop.
"""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf


class Step(NamedTuple):
    """An LSTM's values after a step, each `[B, H]`; or after every step, `[N, B, H]`."""

    hidden: tf.Tensor
    memory: tf.Tensor
    input_gate: tf.Tensor
    forget_gate: tf.Tensor
    candidate: tf.Tensor
    output_gate: tf.Tensor


def step(projected: tf.Tensor, hidden: tf.Tensor, memory: tf.Tensor, recurrent: tf.Tensor) -> Step:
    """One step, from the input's share `[B, 4H]` of the gates."""
    i, f, g, o = tf.split(projected + hidden @ recurrent, 4, axis=1)
    i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
    memory = f * memory + i * g
    return Step(o * tf.tanh(memory), memory, i, f, g, o)


@tf.custom_gradient
def run(
    projected: tf.Tensor, initial: tf.Tensor, recurrent: tf.Tensor
) -> tuple[tf.Tensor, Callable[[tf.Tensor], tuple[tf.Tensor, ...]]]:
    """The hidden state `[N, B, H]` after each step, from an empty memory.

    Args:
        projected: `[N, B, 4H]`, the inputs' share of the gates.
        initial: `[B, H]`, the first hidden state.
        recurrent: `[H, 4H]`, the hidden state's weights.
    """
    steps = _forward(projected, initial, recurrent)
    return steps.hidden, lambda d: _backward(tf.convert_to_tensor(d), steps, initial, recurrent)


def _forward(projected: tf.Tensor, initial: tf.Tensor, recurrent: tf.Tensor) -> Step:
    return tf.scan(
        lambda last, now: step(now, last.hidden, last.memory, recurrent),
        tf.stop_gradient(projected),
        Step(tf.stop_gradient(initial), *[tf.zeros_like(initial)] * 5),
    )


def _backward(
    d_hidden: tf.Tensor, steps: Step, initial: tf.Tensor, recurrent: tf.Tensor
) -> tuple[tf.Tensor, ...]:
    hidden, memory, i, f, g, o = steps
    size, zero = recurrent.shape[0], tf.zeros_like(initial)
    hidden_before = tf.concat([initial[None], hidden[:-1]], 0)
    memory_before = tf.concat([zero[None], memory[:-1]], 0)
    # The derivatives within a step depend on no later step, so they are found for all at once.
    shown = tf.tanh(memory)
    by_memory = o * (1 - shown * shown)
    by_gates = tf.concat(
        [g * i * (1 - i), memory_before * f * (1 - f), i * (1 - g * g), shown * o * (1 - o)], 2
    )

    def retreat(later: tuple[tf.Tensor, ...], now: tuple[tf.Tensor, ...]) -> tuple[tf.Tensor, ...]:
        (d_h, d_c, _), (d_output, by_memory, by_gates, forget) = later, now
        d_h += d_output
        d_c += d_h * by_memory
        d_gates = tf.concat([d_c, d_c, d_c, d_h], 1) * by_gates
        # With the weights on the left, a CPU takes a fifth less time.
        return tf.transpose(tf.matmul(recurrent, d_gates, transpose_b=True)), d_c * forget, d_gates

    d_before, _, d_projected = tf.scan(
        retreat,
        (d_hidden, by_memory, by_gates, f),
        (zero, zero, tf.tile(zero, [1, 4])),
        reverse=True,
    )
    d_recurrent = tf.matmul(
        tf.reshape(hidden_before, [-1, size]),
        tf.reshape(d_projected, [-1, 4 * size]),
        transpose_a=True,
    )
    return d_projected, d_before[0], d_recurrent
