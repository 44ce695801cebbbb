"""The layers as parts of someone else's model."""

import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

import deats
from data_pipeline import UserError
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


@pytest.mark.parametrize("part", ["attention", "embedding", "selective_read"])
def test_a_layer_cannot_be_assigned_since_the_file_would_lack_it(small_model, part):
    with pytest.raises(UserError, match=part):
        setattr(small_model(), part, layers.Attention(7, 5))


def test_nor_can_settings_that_the_layers_contradict(small_model):
    model = small_model(secondary_into="state")
    with pytest.raises(UserError, match="secondary_into"):
        model.settings = model.settings.replace(secondary_into="input")


def test_nor_can_a_cell(small_model):
    with pytest.raises(ValueError, match="already built"):
        small_model().decoder.cell = layers.GRUCell(5)


def test_a_decoder_reads_eq_9_as_the_settings_say(small_model, tmp_path):
    small_model({"decoder": layers.StagedDecoder(5)}, secondary_into="state").save(
        tmp_path / "model.keras"
    )
    assert deats.load(tmp_path).decoder.w_m.shape == (10, 5)


@pytest.mark.parametrize(
    ("part", "layer", "changes", "named"),
    [
        ("decoder", layers.StagedDecoder(5, None, "state"), {}, "secondary_into"),
        ("decoder", layers.StagedDecoder(6), {}, "hidden_size"),
        ("pointer_generator", layers.PointerGenerator(11), {"pointer": False}, "pointer"),
        ("secondary_encoder", layers.SecondaryEncoder(5), {"secondary_encoder": False}, "off"),
    ],
)
def test_a_layer_that_contradicts_the_settings_is_refused(small_model, part, layer, changes, named):
    with pytest.raises(UserError, match=f"{part}.*{named}"):
        small_model({part: layer}, **changes)


def test_a_stored_model_whose_decoder_contradicted_its_settings_opens_as_it_ran(small_model):
    config = keras.saving.serialize_keras_object(small_model({"decoder": layers.StagedDecoder(5)}))
    config["config"]["settings"]["secondary_into"] = "state"
    assert keras.saving.deserialize_keras_object(config).settings.secondary_into == "input"


def test_kerass_own_cell_serves_and_is_saved(small_model, batch, tmp_path):
    cells = [keras.layers.GRUCell(5) for _ in range(3)]
    replaced = {
        "primary_encoder": layers.PrimaryEncoder(5, forward=cells[0]),
        "secondary_encoder": layers.SecondaryEncoder(5, cell=cells[1]),
        "decoder": layers.StagedDecoder(5, cell=cells[2]),
    }
    model, words = small_model(replaced), np.random.default_rng(0).random((2, 4, 3), "f")
    ours = model.primary_encoder(words, np.ones((2, 4), bool)).states[..., :5]
    np.testing.assert_allclose(ours, keras.layers.RNN(cells[0], True)(words), atol=1e-6)
    model.save(tmp_path / "model.keras")
    loaded = deats.load(tmp_path)
    np.testing.assert_array_equal(loaded(batch).log_probability, model(batch).log_probability)
    assert loaded.explain("A b c! D e f!", max_length=4)[0].tokens


@pytest.mark.parametrize(
    "cell", [keras.layers.LSTMCell(5), keras.layers.GRUCell(6), keras.layers.Dense(5)]
)
def test_a_cell_that_cannot_serve_is_told_what_it_lacks(cell):
    with pytest.raises(UserError, match=f"{type(cell).__name__}.*`state_size`"):
        layers.StagedDecoder(5, cell=cell)


@pytest.mark.slow
def test_the_example_trains_another_secondary_encoder_and_summarizes(cli, tmp_path):
    script = Path(__file__).parents[2] / "examples" / "pooled_secondary_encoder.py"
    done = subprocess.run([sys.executable, script, tmp_path, "30"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("PooledEncoder: ") and len(done.stdout.split()) > 3

    status, _, error = cli("summarize", f"--model={tmp_path}", script.with_name("article.txt"))
    assert status == 1 and "PooledEncoder" in error and error.count("\n") == 1
