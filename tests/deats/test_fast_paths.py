"""A subclass's `call` turns off the compiled loops, which leaves plain steps and autodiff."""

import numpy as np
import pytest
import tensorflow as tf

from deats import layers


class PlainCell(layers.GRUCell):
    def call(self, inputs, states):
        return super().call(inputs, states)


class PlainSkip(layers.SkipConnectionCell):
    def call(self, word, importance, state):
        return super().call(word, importance, state)


class PlainAttention(layers.Attention):
    def call(self, memory, query, coverage):
        return super().call(memory, query, coverage)


def loss_and_gradients(model, batch):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(model.losses_of(batch, 0.0)["loss"])
    gradients = tape.gradient(loss, model.trainable_variables)
    return loss, [tf.convert_to_tensor(gradient) for gradient in gradients]


def test_hand_written_gradients_match_autodiff(small_model, batch):
    fast = small_model()
    plain = small_model(
        {
            "primary_encoder": layers.PrimaryEncoder(5, PlainCell(5), PlainCell(5)),
            "secondary_encoder": layers.SecondaryEncoder(5, PlainSkip(PlainCell(5))),
            "decoder": layers.StagedDecoder(5, PlainCell(5)),
            "attention": PlainAttention(7, 5),
        }
    )
    plain.set_weights(fast.get_weights())
    loss, gradients = tf.function(loss_and_gradients, autograph=False)(fast, batch)
    plain_loss, plain_gradients = loss_and_gradients(plain, batch)
    assert float(loss) == pytest.approx(float(plain_loss), abs=1e-5)
    for ours, theirs, weight in zip(
        gradients, plain_gradients, fast.trainable_variables, strict=True
    ):
        assert np.abs(theirs).max() > 0, weight.path
        np.testing.assert_allclose(ours, theirs, atol=1e-5, err_msg=weight.path)


def test_several_hypotheses_reread_alike_on_both_paths():
    random = np.random.default_rng(0)
    words, importance = (tf.constant(random.random(s, "f")) for s in [(2, 7, 3), (2, 4, 7)])
    results = []
    fast, plain = (
        layers.SecondaryEncoder(5),
        layers.SecondaryEncoder(5, layers.SkipConnectionCell(PlainCell(5))),
    )
    fast.prepare(words), plain.prepare(words)
    plain.set_weights(fast.get_weights())
    for encoder in (fast, plain):
        with tf.GradientTape() as tape:
            tape.watch([words, importance])
            final = encoder(encoder.prepare(words), importance)
        results.append([final, *tape.gradient(final, [words, importance])])
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_a_subclasss_call_is_never_bypassed():
    class Counting(layers.GRUCell):
        def call(self, inputs, states):
            return states[0] + 1, [states[0] + 1]

    class Still(layers.SkipConnectionCell):
        def call(self, word, importance, state):
            return state - 1

    class Blind(layers.Attention):
        def call(self, memory, query, coverage):
            return coverage + 1

    words, real = tf.ones([1, 4, 3]), tf.constant([[True, True, True, False]])
    states = layers.PrimaryEncoder(1, Counting(1), Counting(1))(words, real).states
    assert states[0, :3].numpy().tolist() == [[1, 3], [2, 2], [3, 1]]
    encoder = layers.SecondaryEncoder(1, Still(layers.GRUCell(1)))
    assert encoder(encoder.prepare(words), tf.ones([1, 1, 4])) == -4
    attention = Blind(7, 1)
    steps = attention.unroll(attention.prepare(states, real), tf.ones([1, 3, 1]), covered=True)
    assert steps[0, :, 0].numpy().tolist() == [1, 2, 4]


@pytest.mark.parametrize("bias", [-1e4, 1e4])
def test_a_saturated_switch_keeps_the_loss_and_gradients_finite(small_model, batch, bias):
    model = small_model()
    model.pointer_generator.b_g.assign(bias)
    loss, gradients = loss_and_gradients(model, batch)
    assert np.isfinite(loss) and np.isfinite(tf.linalg.global_norm(gradients))
