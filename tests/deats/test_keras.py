"""The layers as parts of someone else's model."""

import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

import deats
from deats import layers

CLASSIFIER = """
import keras, numpy as np, tensorflow as tf
from deats import layers

@keras.saving.register_keras_serializable("theirs")
class Classifier(keras.Model):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.embedding = keras.layers.Embedding(9, 3)
        self.primary, self.secondary = layers.PrimaryEncoder(5), layers.SecondaryEncoder(5)
        self.importance, self.attention = layers.ImportanceWeights(7, 5), layers.Attention(7, 5)
        self.decoder, self.output_layer = layers.StagedDecoder(5), layers.PointerGenerator(2)

    def call(self, ids):
        words, real = self.embedding(ids), ids != 0
        encoding = self.primary(words, real)
        content = encoding.content[:, None]
        alpha = self.importance(self.importance.prepare(encoding), content)
        reread = self.secondary(self.secondary.prepare(words), tf.where(real[:, None], alpha, 0))
        states = self.decoder(words[:, :1], encoding.final, reread[:, 0])
        memory = self.attention.prepare(encoding.states, real)
        attention = self.attention.unroll(memory, states, True)
        context = attention @ encoding.states
        return self.output_layer(states, context, words[:, :1], content).logits[:, 0]

ids = np.random.default_rng(0).integers(1, 9, (64, 6))
ids[::2, 4:] = 0
"""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_they_fit_save_and_load_in_a_fresh_process(tmp_path):
    theirs = {}
    exec(CLASSIFIER, theirs)
    keras.utils.set_random_seed(0)
    model, ids = theirs["Classifier"](), theirs["ids"]
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(0.05), loss)
    losses = model.fit(ids, (ids == 3).any(1), epochs=25, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 2

    model.save(tmp_path / "theirs.keras")
    load = "np.save('out.npy', keras.saving.load_model('theirs.keras', compile=False)(ids))"
    subprocess.run([sys.executable, "-c", CLASSIFIER + load], cwd=tmp_path, check=True)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), model(ids), atol=1e-6)


def test_the_cell_runs_in_kerass_own_rnn_and_the_encoder_in_a_functional_model(tmp_path):
    words, real = keras.Input((None, 3)), keras.Input((None,), dtype="bool")
    encoder = layers.PrimaryEncoder(5)
    forward = encoder(words, real).states[..., :5]
    model = keras.Model([words, real], [forward, keras.layers.RNN(encoder.forward, True)(words)])
    inputs = [np.random.default_rng(0).random((2, 7, 3), "f"), np.ones((2, 7), bool)]
    ours, kerass = model(inputs)
    np.testing.assert_allclose(ours, kerass, atol=1e-6)
    model.save(tmp_path / "functional.keras")
    np.testing.assert_allclose(
        keras.saving.load_model(tmp_path / "functional.keras")(inputs)[0], ours
    )


def test_a_model_with_replaced_layers_is_saved_whole(small_model, batch, tmp_path):
    replaced = {
        "primary_encoder": layers.PrimaryEncoder(5),
        "importance_weights": layers.ImportanceWeights(2, 5),
        "secondary_encoder": layers.SecondaryEncoder(5),
        "decoder": layers.StagedDecoder(5),
        "attention": layers.Attention(4, 5),
        "pointer_generator": layers.PointerGenerator(11, 6, dropout=0.1),
    }
    model = small_model(replaced)
    model.save(tmp_path / "model.keras")
    loaded = deats.load(tmp_path)
    assert (loaded.settings, loaded.vocabulary.words) == (model.settings, model.vocabulary.words)
    np.testing.assert_array_equal(loaded(batch).log_probability, model(batch).log_probability)


@pytest.mark.slow
def test_the_example_trains_another_secondary_encoder_and_summarizes(cli, tmp_path):
    script = Path(__file__).parents[2] / "examples" / "pooled_secondary_encoder.py"
    done = subprocess.run([sys.executable, script, tmp_path, "30"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("PooledEncoder: ") and len(done.stdout.split()) > 3

    status, _, error = cli("summarize", f"--model={tmp_path}", script.with_name("article.txt"))
    assert status == 1 and "PooledEncoder" in error and error.count("\n") == 1
