import keras
import numpy as np
import pytest
import tensorflow as tf

from aes import layers

RANDOM = np.random.default_rng(0)
INPUTS = tf.constant(RANDOM.normal(size=(3, 7, 2)), tf.float32)
INITIAL = tf.constant(RANDOM.normal(size=(3, 5)), tf.float32)


class Halved(layers.LSTMCell):
    def call(self, inputs, states):
        return super().call(inputs / 2, states)


@pytest.fixture
def cell():
    cell = layers.LSTMCell(5)
    cell.build((None, 2))
    cell.bias.assign(RANDOM.normal(size=20))
    return cell


def test_the_fast_loop_has_the_values_and_gradients_of_keras_lstm(cell):
    theirs = keras.layers.LSTM(5, return_sequences=True, use_cudnn=False)
    theirs.build(INPUTS.shape)
    theirs.set_weights(cell.get_weights())
    with tf.GradientTape(persistent=True) as tape:
        tape.watch([INPUTS, INITIAL])
        ours = cell.unroll(INPUTS, INITIAL) ** 3
        expected = theirs(INPUTS, initial_state=[INITIAL, 0 * INITIAL]) ** 3
    np.testing.assert_allclose(ours, expected, atol=1e-6)
    found = tape.gradient(ours, [INPUTS, INITIAL, *cell.weights])
    wanted = tape.gradient(expected, [INPUTS, INITIAL, *theirs.weights])
    for one, other in zip(found, wanted, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)


def test_the_cell_works_in_a_keras_rnn(cell):
    stepped = keras.layers.RNN(cell, return_sequences=True)(INPUTS)
    np.testing.assert_allclose(stepped, cell.unroll(INPUTS), atol=1e-6)


def test_the_fast_loop_never_bypasses_a_subclass(cell):
    halved = Halved(5)
    halved.build((None, 2))
    halved.set_weights(cell.get_weights())
    np.testing.assert_allclose(halved.unroll(INPUTS), cell.unroll(INPUTS / 2), atol=1e-6)


def test_only_real_sentences_get_a_vector():
    encoder = layers.SentenceEncoder(11, 3, [2, 5])
    words = np.zeros((2, 60, 50), np.int32)
    assert not np.any(encoder(words))
    words[0, 0, :3], words[0, 1, :1], words[1, 0, :2] = 4, 5, 6
    assert np.argwhere(np.any(encoder(words), axis=2)).tolist() == [[0, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    "layer",
    [
        lambda: layers.SentenceEncoder(11, 3, [2, 5]),
        lambda: layers.LSTMCell(5),
        lambda: layers.SelfAttention(5, 7),
        lambda: layers.DocumentEncoder(5, 7, bidirectional=False, rate=0.25, seed=3),
        lambda: layers.PlainEncoder(5, rate=0.25, seed=3),
        lambda: layers.SentenceExtractor(5, rate=0.25, seed=3),
        lambda: layers.FeedbackExtractor(5, rate=0.25, seed=3),
    ],
)
def test_a_layer_is_rebuilt_from_its_config(layer):
    original = layer()
    copy = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(original))
    plain = [name for name, x in vars(original).items() if isinstance(x, int | float)]
    assert type(copy) is type(original)
    assert [getattr(copy, name) for name in plain] == [getattr(original, name) for name in plain]


def test_uniform_attention_is_the_mean_of_the_real_sentences():
    states = np.random.default_rng(0).random((1, 3, 5), "f")
    document, attention = layers.SelfAttention(7, 4, uniform=True)(
        states, np.array([[1, 1, 0]], bool)
    )
    np.testing.assert_allclose(attention[0], [[0.5, 0.5, 0]] * 3)
    np.testing.assert_allclose(document[0, 0], states[0, :2].mean(axis=0), atol=1e-6)
