"""A subclass's `call` turns off the compiled loops, which leaves plain steps and autodiff."""

import numpy as np
import pytest
import tensorflow as tf

from data_pipeline.modeling.compiling import without_xla
from deats import layers
from experiments.training import devices, updater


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


def stepped(model, batch):
    """A training step's gradients and figures, and the XLA functions that it calls itself."""
    spec = type(batch)(*[tf.TensorSpec([None, None], tf.int32)] * 2)
    optimizer = updater.make_optimizer(model.settings, model.trainable_variables)
    step = updater.Updater(model, optimizer, tf.distribute.get_strategy(), spec).gradients
    progress, stop, scale = map(tf.constant, [0.0, 0.0, 1.0])
    step = step.get_concrete_function(batch, progress, stop, scale)
    graph = step.graph.as_graph_def()
    calls = [node for node in graph.node if "_XlaMustCompile" in node.attr]
    return step(batch, progress, stop, scale)[:2], len(calls)


def test_the_step_is_the_same_compiled_whole_as_for_a_gpu_and_with_no_xla(
    small_model, batch, monkeypatch
):
    model = small_model(dropout=1e-9)  # compiled, but dropping nothing: XLA draws other masks
    with without_xla():
        plain, plain_calls = stepped(model, batch)
    monkeypatch.setattr(devices, "has_gpu", lambda: True)
    whole, whole_calls = stepped(model, batch)
    assert (plain_calls, whole_calls) == (0, 1)
    for ours, theirs in zip(tf.nest.flatten(whole), tf.nest.flatten(plain), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_a_variant_that_leaves_weights_unused_has_zero_gradients_for_them(small_model, batch):
    model = small_model(secondary_encoder=False)
    gradients, _ = updater.loss_and_gradients(model, batch, 0.0)
    paths = [variable.path for variable in model.trainable_variables]
    unused = {path for path, each in zip(paths, gradients, strict=True) if not np.any(each)}
    contents = model.primary_encoder.content.weights + model.decoder.summarizer.weights  # Eq. 3, 8
    assert unused == {variable.path for variable in contents}


def test_the_bilinear_weights_start_and_move_by_their_share(small_model):
    def start_and_move(model):
        weights, start = model.trainable_variables, model.get_weights()
        optimizer = updater.make_optimizer(model.settings, weights)
        step = updater.Updater(model, optimizer, tf.distribute.get_strategy(), tf.TensorSpec([]))
        step._apply([tf.ones_like(weight) for weight in weights])
        return [np.array([old, new - old]) for old, new in zip(start, weights, strict=True)]

    full, slowed = small_model(), small_model(bilinear_rate=0.25)
    pairs = zip(start_and_move(slowed), start_and_move(full), strict=True)
    for weight, (ours, theirs) in zip(full.trainable_variables, pairs, strict=True):
        share = 0.25 if weight.name in ("w_s", "w_r") else 1
        np.testing.assert_allclose(ours, share * theirs, atol=1e-7, err_msg=weight.path)
