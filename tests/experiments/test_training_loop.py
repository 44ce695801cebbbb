"""The loop, on a model so small that its updates can be worked out by hand."""

import json
import math
import os
import signal

import keras
import numpy as np
import pytest
import tensorflow as tf

from data_pipeline import Document, InputWarning, Summary, UserError, Vocabulary, open_corpus
from data_pipeline.prepare import prepare
from data_pipeline.settings import TrainingSettings
from experiments import train
from experiments.training.schedule import Progress, learning_rate


@keras.saving.register_keras_serializable("test")
class Toy(keras.Model):
    """Pulls an embedding, which every row looks up four times, towards the row's length."""

    def __init__(self, phase="first", **changes):
        super().__init__()
        usual = {"steps": 12, "batch_size": 4, "validate_every": 3, "validation_size": 5}
        self.settings = TrainingSettings(**usual | {"rouge_size": 2} | changes)
        self.vocabulary, self.phase, self.seen = Vocabulary([]), phase, 0
        self.table = self.add_weight(shape=(2, 3), initializer="zeros")
        self.dropout = keras.layers.Dropout(self.settings.dropout, seed=1)
        self.built = True

    def phases(self):
        return {"first": 0, "second": 0.75}

    def lengths(self, rows):
        return rows.article_lengths

    def batches(self, rows, order):
        return tf.data.Dataset.from_generator(
            lambda: (rows.article_lengths[indexes] for indexes in order),
            output_signature=tf.TensorSpec([None], tf.float32),
        )

    def losses_of(self, batch, progress, training):
        guess = tf.reduce_sum(self.dropout(tf.gather(self.table, [0] * 4), training=training))
        return {"loss": self.loss_of(guess, batch, progress, training)}

    def loss_of(self, guess, batch, progress, training):
        return (guess - batch / 100) ** 2

    def summarize(self, texts):
        return [Summary(("<b>Thieves</b> took it.",), 1, 1) for _ in texts]

    def get_config(self):
        return {"phase": self.phase}


@keras.saving.register_keras_serializable("test")
class Worsening(Toy):
    def loss_of(self, guess, batch, progress, training):
        return (-guess if training else guess) + 0 * batch


class Poisoned(Toy):
    def loss_of(self, guess, batch, progress, training):
        poison = tf.where((progress > 0.2) & (progress < 0.55), math.nan, 1.0)
        return poison * super().loss_of(guess, batch, progress, training)


@pytest.fixture(scope="module")
def corpus():
    return open_corpus("demo")


def events(run, part="train"):
    found = {}
    for file in sorted((run / "logs" / part).iterdir(), key=os.path.getmtime):
        for event in tf.compat.v1.train.summary_iterator(str(file)):
            for value in event.summary.value:
                found.setdefault(value.tag, {})[event.step] = tf.make_ndarray(value.tensor).tolist()
    return found


def best(run):
    return keras.saving.load_model(run / "model.keras")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_adagrad_gets_the_summed_gradient_clipped_by_its_global_norm(corpus, tmp_path):
    model = Worsening(steps=1, optimizer="adagrad", learning_rate=0.15)
    train(model, corpus, tmp_path)
    gradient = 4 * 5 / math.sqrt(3 * 4**2)
    step = 0.15 * gradient / math.sqrt(0.1 + gradient**2)
    np.testing.assert_allclose(model.table, [[step] * 3, [0] * 3], rtol=1e-5)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        (Toy, {"dropout": 0.5, "decay": "cosine"}),
        (Worsening, {"steps": 40, "validate_every": 1, "patience": 3}),
    ],
)
def test_a_run_paused_after_every_step_ends_like_an_unbroken_one(
    corpus, tmp_path, capsys, kind, changes
):
    whole, broken, unbroken = tmp_path / "whole", tmp_path / "broken", kind(**changes)
    train(unbroken, corpus, whole)
    steps = len(events(whole)["loss"])
    for _ in range(steps):
        train(resumed := kind(**changes), corpus, broken, minutes=0)
    assert f"resuming at step {steps - 1}" in capsys.readouterr().err
    np.testing.assert_array_equal(resumed.table, unbroken.table)
    np.testing.assert_array_equal(best(broken).table, best(whole).table)
    assert events(broken)["loss"] == events(whole)["loss"]


def test_an_early_stop_moves_on_to_the_last_phase_and_keeps_its_best(corpus, tmp_path):
    train(Worsening(steps=100, validate_every=2, patience=2), corpus, tmp_path)
    assert max(events(tmp_path)["loss"]) == 12  # three validations in each phase
    assert best(tmp_path).phase == "second"
    np.testing.assert_allclose(best(tmp_path).table[0], 8 * 0.001, rtol=1e-3)


def test_tensorboard_gets_curves_rouge_and_samples_that_stay_text(corpus, tmp_path):
    train(Toy(steps=3), corpus, tmp_path)
    assert {"loss", "gradient_norm", "articles_per_second"} <= events(tmp_path).keys()
    validation = events(tmp_path, "validation")
    assert {"loss", "rouge-1", "rouge-2", "rouge-l"} <= validation.keys()
    assert validation["sample 1"][3][1][0] == b"<pre>&lt;b&gt;Thieves&lt;/b&gt; took it.</pre>"


def test_a_step_that_is_not_finite_is_dropped_and_many_stop_the_run(corpus, tmp_path, capsys):
    train(model := Poisoned(), corpus, tmp_path / "few")
    assert "4 steps were dropped" in capsys.readouterr().err
    assert np.isfinite(model.table).all()
    with pytest.raises(UserError, match="not finite for 20 steps in a row"):
        train(Poisoned(steps=100, validate_every=100), corpus, tmp_path / "many")


def test_a_finished_run_is_left_alone_and_more_steps_continue_its_phase(corpus, tmp_path, capsys):
    train(Toy(steps=4), corpus, tmp_path)
    before = contents(tmp_path)
    capsys.readouterr()
    train(Toy(steps=4), corpus, tmp_path)
    assert capsys.readouterr().err == f"{tmp_path} is finished: give --steps above 4 to go on\n"
    assert contents(tmp_path) == before
    train(longer := Toy(steps=40), corpus, tmp_path, minutes=0)
    assert longer.phase == "second"


def test_a_torn_checkpoint_falls_back_to_the_one_before(corpus, tmp_path, capsys):
    train(first := Toy(steps=4), corpus, tmp_path)
    newest = max((tmp_path / "checkpoints").glob("*.npz"))
    newest.write_bytes(newest.read_bytes()[:500])
    with pytest.warns(InputWarning, match="step-000000004.npz is damaged"):
        train(again := Toy(steps=4), corpus, tmp_path)
    assert "resuming at step 3" in capsys.readouterr().err
    np.testing.assert_array_equal(again.table, first.table)


def test_sigterm_saves_the_step_in_hand(corpus, tmp_path, capsys):
    class Stopped(Toy):
        def summarize(self, texts):
            os.kill(os.getpid(), signal.SIGTERM)
            return super().summarize(texts)

    with pytest.raises(KeyboardInterrupt):
        train(Stopped(steps=1000), corpus, tmp_path)
    assert "paused at step 4: run the same command again" in capsys.readouterr().err
    assert (tmp_path / "checkpoints" / "step-000000004.npz").exists()


def test_a_run_refuses_other_settings_another_corpus_or_a_later_format(corpus, tmp_path):
    run = tmp_path / "run"
    train(Toy(), corpus, run, minutes=0)
    with pytest.raises(UserError, match=r"--learning_rate is 0\.5, but .* with 0\.001"):
        train(Toy(learning_rate=0.5), corpus, run)
    other = prepare([Document(str(i), f"Text {i}.", ("Text",)) for i in range(9)], tmp_path / "c")
    with pytest.raises(UserError, match="another corpus"):
        train(Toy(), other, run)
    (run / "config.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(UserError, match="format version 2"):
        train(Toy(), corpus, run)


def test_a_folder_of_other_things_or_of_a_live_run_is_refused(corpus, tmp_path):
    class Intruded(Toy):
        def summarize(self, texts):
            train(Intruded(), corpus, tmp_path / "run")

    (tmp_path / "thesis.txt").write_text("Mine.")
    with pytest.raises(UserError, match="holds other things"):
        train(Toy(), corpus, tmp_path)
    assert contents(tmp_path) == {tmp_path / "thesis.txt": b"Mine."}
    with pytest.raises(UserError, match="another process is training"):
        train(Intruded(), corpus, tmp_path / "run")


def test_the_learning_rate_warms_up_and_decays():
    settings = TrainingSettings(steps=1000, learning_rate=2, warmup_steps=4, decay="cosine")
    rates = [learning_rate(settings, position) for position in (0, 3, 500, 999)]
    assert rates == pytest.approx([0.5, 2, 1, 0], abs=1e-4)


def test_the_papers_coverage_phase_is_its_last_3000_steps():
    assert Progress("main").enter_phase({"main": 0, "coverage": 230 / 233}, 233_000) == 230_000
