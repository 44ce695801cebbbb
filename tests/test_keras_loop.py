"""The models under Keras's own `fit`, `evaluate`, `predict`, `summary` and `load_model`."""

import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

import aes
import deats
from data_pipeline import UserError, Vocabulary, open_corpus
from experiments.training.updater import Updater, make_optimizer

pytestmark = pytest.mark.filterwarnings("ignore:`shuffle=True`")

SMALL = {"batch_size": 3, "clip_norm": 0.01, "embedding_size": 3, "hidden_size": 5, "xla": False}
KINDS = {
    "Deats": (deats, {"source_length": 60, "target_length": 9, "stage_length": 4}),
    "BiAES": (aes, {}),
    "NNSE": (aes, {}),
}


@pytest.fixture(scope="module")
def rows():
    return open_corpus("demo").split("validation").sample(5)


def new(name, rows):
    package, changes = KINDS[name]
    settings = package.PRESETS["tiny"].replace(**SMALL | changes, optimizer="adagrad")
    return getattr(package, name)(settings, Vocabulary(sorted(set(rows[0].article.tokens))))


@pytest.mark.parametrize("name", ["Deats", "BiAES", pytest.param("NNSE", marks=pytest.mark.slow)])
def test_a_step_of_fit_and_one_of_our_loop_give_the_same_weights(name, rows):
    ours, kerass = new(name, rows), new(name, rows)
    first, batches = ours.get_weights(), ours.batches(rows)
    optimizer = make_optimizer(ours.settings, ours.trainable_variables)
    updater = Updater(ours, optimizer, tf.distribute.get_strategy(), batches.element_spec)
    step = updater.step(next(iter(batches)), 0, learning_rate=9, stop=False)

    kerass.compile(keras.optimizers.Adagrad(9.0))
    (loss,) = kerass.fit(batches.take(1), verbose=0).history["loss"]
    assert loss == pytest.approx(step.figures["loss"], abs=1e-5)
    for one, other in zip(ours.get_weights(), kerass.get_weights(), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-6)
    assert max(np.abs(a - b).max() for a, b in zip(first, ours.get_weights(), strict=True)) > 0.01
    expected = updater.validate(batches)["loss"]
    assert kerass.evaluate(batches, verbose=0) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["Deats", "BiAES"])
def test_predict_gives_every_row_in_order_and_summary_shows_shapes(name, rows, capsys):
    model = new(name, rows)
    found, (last,) = model.predict(model.batches(rows), verbose=0), model.batches(rows, [[4]])
    alone = model(last if name == "Deats" else last.words).log_probability[0]
    assert len(found.log_probability) == len(found.attention) == 5
    np.testing.assert_allclose(found.log_probability[4, :4], alone[:4], atol=1e-5)
    model.summary(line_length=120)
    printed = capsys.readouterr().out
    assert "(None, None, 10)" in printed and "?" not in printed


def test_a_loaded_model_is_compiled_and_goes_on_as_the_saved_one(rows, tmp_path):
    model = new("BiAES", rows)
    batches = model.batches(rows)
    model.compile()
    model.fit(batches, verbose=0)
    model.save(tmp_path / "a.keras")
    loaded = keras.models.load_model(tmp_path / "a.keras")
    assert loaded.evaluate(batches, verbose=0) == pytest.approx(model.evaluate(batches, verbose=0))
    for one, other in zip(model.optimizer.variables, loaded.optimizer.variables, strict=True):
        np.testing.assert_array_equal(one, other)


def test_another_loss_is_refused(rows):
    with pytest.raises(UserError, match="`loss`"):
        new("BiAES", rows).compile(loss="mse")


@pytest.mark.slow
def test_callbacks_stop_and_save_a_model_that_keras_opens_after_one_import(rows, tmp_path):
    model, path = new("Deats", rows), tmp_path / "best.keras"
    model.compile()
    callbacks = [keras.callbacks.EarlyStopping(min_delta=9), keras.callbacks.ModelCheckpoint(path)]
    batches = model.batches(rows)
    history = model.fit(batches, validation_data=batches, epochs=9, callbacks=callbacks, verbose=0)
    assert len(history.epoch) == 2
    script = (
        "import keras, sys; from deats import Deats; model = keras.models.load_model(sys.argv[1])"
    )
    script += (
        "; print(int(model.optimizer.iterations), len(model.summarize('It rained. We left.')))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path]).split() == [b"4", b"1"]
