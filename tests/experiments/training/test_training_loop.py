"""The loop, on a model so small that its updates can be worked out by hand."""

import json
import math
import re

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
from tensorflow.tsl.profiler.protobuf import xplane_pb2

import aes
import deats
from data_pipeline import Document, InputWarning, UserError, open_corpus
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.prepare import prepare
from experiments import train
from experiments.training import rows
from experiments.training.monitor import Monitor, typical_step
from experiments.training.schedule import Progress, learning_rate
from experiments.training.updater import Updater, make_optimizer
from tests.experiments.runs import contents, events
from tests.experiments.toy import Toy, Worsening


class Poisoned(Toy):
    def loss_of(self, guess, batch, progress, training):
        poison = tf.where((progress > 0.2) & (progress < 0.55), math.nan, 1.0)
        return poison * super().loss_of(guess, batch, progress, training)


@keras.saving.register_keras_serializable("test")
class Scripted(Toy):
    """Has `losses` in turn, over and over, and `held_out` at every validation."""

    def __init__(self, phase="first", losses=(1,), held_out=1, **changes):
        super().__init__(phase, **{"steps": 40, "validate_every": 100} | changes)
        self.losses_in_turn, self.held_out = np.resize(np.float32(losses), 41), float(held_out)

    def loss_of(self, guess, batch, progress, training):
        step = tf.cast(tf.round(40 * progress), tf.int32)
        loss = tf.gather(self.losses_in_turn, step) if training else self.held_out
        return loss + guess - tf.stop_gradient(guess) + 0 * batch


@pytest.fixture(scope="module")
def corpus():
    return open_corpus("demo")


def best(run):
    return keras.saving.load_model(run / "model.keras")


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


@pytest.mark.parametrize(("trained", "last"), [(False, 26), (True, 10)])
def test_no_early_stop_fires_on_a_new_models_plateau(
    corpus, tmp_path, capsys, monkeypatch, trained, last
):
    model = Worsening(steps=100, validate_every=2, patience=2)
    monkeypatch.setattr(type(model.settings), "plateau", 20, raising=False)
    train(model, corpus, tmp_path, validate_first=trained)
    assert max(events(tmp_path)["loss"]) == last
    assert ("looks stuck" in capsys.readouterr().err) != trained


def test_tensorboard_gets_curves_rouge_and_samples_that_stay_text(corpus, tmp_path):
    train(Toy(steps=3), corpus, tmp_path)
    assert {"loss", "gradient_norm", "articles_per_second"} <= events(tmp_path).keys()
    validation = events(tmp_path, "validation")
    assert {"loss", "rouge-1", "rouge-2", "rouge-l"} <= validation.keys()
    assert validation["sample 1"][3][1][0] == b"<pre>&lt;b&gt;Thieves&lt;/b&gt; took it.</pre>"


def test_a_step_that_is_not_finite_is_dropped_and_many_stop_the_run(corpus, tmp_path, capsys):
    train(model := Poisoned(), corpus, tmp_path / "few")
    assert "\n4 steps" in capsys.readouterr().err
    assert np.isfinite(model.table).all()
    with pytest.raises(UserError, match=r"gradient .* 20 "):
        train(Poisoned(steps=100, validate_every=100), corpus, tmp_path / "many")


@pytest.mark.parametrize(
    ("losses", "held_out", "cause"),
    [
        ([6] + [61] * 39, 6, " 6 .* 61 .* 21"),
        ([6] * 28 + [61] * 12, 61, "validation .* 6 .* 61 .* 30"),
        ([6], math.nan, "validation .* nan .* 30"),
    ],
)
def test_a_run_that_diverges_fails_however_it_was_paused(corpus, tmp_path, losses, held_out, cause):
    train(Scripted(losses=losses, held_out=held_out), corpus, tmp_path, until=1)
    with pytest.raises(UserError, match=f"diverged.*{cause}.*`learning_rate`"):
        train(Scripted(losses=losses, held_out=held_out), corpus, tmp_path)


@pytest.mark.parametrize(
    ("losses", "held_out"),
    [([6] + [500] * 19, 6), ([900], 1000), ([0.001, 0.5], 1.5), ([1] * 30 + [99] * 10, 1)],
    ids=["noisy", "high from the start", "an easy first batch", "a phase with another loss"],
)
@pytest.mark.filterwarnings("error::data_pipeline.InputWarning")
def test_a_healthy_run_is_not_taken_for_a_diverged_one(corpus, tmp_path, capsys, losses, held_out):
    train(Scripted(losses=losses, held_out=held_out), corpus, tmp_path)
    assert "finished at step 40" in capsys.readouterr().err


def test_a_phase_that_ends_worse_than_it_began_gets_a_warning(corpus, tmp_path):
    with pytest.warns(InputWarning, match=r" 6 .* 13 .* 30"):
        train(Scripted(losses=[6] + [13] * 39, held_out=13), corpus, tmp_path, until=30)


@pytest.mark.filterwarnings("error::data_pipeline.InputWarning")
def test_a_run_that_only_overfits_finishes_keeps_its_best_and_says_so(corpus, tmp_path, capsys):
    losses = [6] + [0.5] * 39
    train(Scripted(losses=losses, held_out=61), corpus, tmp_path, until=30)
    train(Scripted(losses=losses, held_out=70), corpus, tmp_path)
    *_, verdict, end = capsys.readouterr().err.splitlines()
    assert "overfitted" in verdict and "70.000" in verdict and "61.000" in verdict
    assert "step 40" in end and best(tmp_path).phase == "first"


def test_a_run_says_what_its_lengths_leave_out(tmp_path):
    documents = [Document("a", "One two three. Four five. Six seven.", ("One two three",))]
    training = prepare(documents, tmp_path / "corpus").split("train")
    for settings, expected in [
        (deats.Settings(source_length=4, target_length=3), ["60.0%", "25.0%"]),
        (aes.Settings(document_length=2, sentence_length=3), ["33.3%", "10.0%"]),
    ]:
        assert re.findall(r"\S+%", " ".join(rows.cuts(training, settings))) == expected


def test_the_hparams_table_has_one_row_with_the_latest_settings(corpus, tmp_path):
    for steps in (2, 3):
        train(Toy(steps=steps), corpus, tmp_path)
    (file,) = tmp_path.glob("logs/events.*")
    _, event = tf.compat.v1.train.summary_iterator(str(file))
    content = event.summary.value[0].metadata.plugin_data.content
    info = HParamsPluginData.FromString(content).session_start_info
    row = info.hparams
    assert info.group_name.startswith(tmp_path.name) and str(tmp_path) not in info.group_name
    assert (row["model"].string_value, row["steps"].number_value) == ("Toy", 3)


def test_a_phase_that_soars_leaves_the_best_model_of_the_one_before(corpus, tmp_path):
    train(Scripted(losses=[6] * 31 + [500] * 9), corpus, tmp_path, until=37)
    assert best(tmp_path).phase == "first"


def test_weights_that_overflow_are_never_saved(corpus, tmp_path):
    with pytest.raises(UserError, match=r"step 1:.*`learning_rate`"):
        train(Worsening(optimizer="adagrad", learning_rate=3e38), corpus, tmp_path)
    assert not [*tmp_path.rglob("*.npz"), *tmp_path.rglob("*.keras")]


def test_a_start_that_is_validated_first_stays_the_best_until_it_is_beaten(corpus, tmp_path):
    for run, kind in {"worse": Worsening, "better": Toy}.items():
        train(kind("second", steps=4), corpus, tmp_path / run, validate_first=True, minutes=0)
        train(kind("second", steps=4), corpus, tmp_path / run, validate_first=True)
        assert sorted(events(tmp_path / run, "validation")["loss"]) == [0, 3, 4]
    assert not np.any(best(tmp_path / "worse").table)
    np.testing.assert_allclose(best(tmp_path / "better").table[0], 4 * 0.001, rtol=0.02)


def test_a_validation_that_was_plotted_but_not_saved_is_plotted_once(corpus, tmp_path):
    for _ in range(2):
        train(Toy(), corpus, tmp_path, validate_first=True, until=0)
        (tmp_path / "checkpoints" / "step-000000000.npz").unlink()
        (tmp_path / "model.keras").unlink()
    assert list(events(tmp_path, "validation")["loss"]) == [0]


def test_empty_rows_are_skipped_and_counted(tmp_path, capsys):
    pairs = [("", "Nothing"), ("Nothing.", ""), ("One.", "One"), ("Two.", "Two")]
    documents = [
        Document(article, article, (summary,), split="train") for article, summary in pairs
    ]
    train(Toy(), prepare(documents, tmp_path / "corpus"), tmp_path / "run", until=0)
    assert "of 1 articles (2 empty ones skipped)" in capsys.readouterr().err


def test_a_profile_holds_the_operations_of_five_steps(corpus, tmp_path, capsys):
    train(Toy(steps=16, validate_every=100), corpus, tmp_path, profile=True)
    (file,) = (tmp_path / "logs" / "profile").glob("plugins/profile/*/*.xplane.pb")
    planes = xplane_pb2.XSpace.FromString(file.read_bytes()).planes
    names = [
        plane.event_metadata[event.metadata_id].name
        for plane in planes
        for line in plane.lines
        for event in line.events
    ]
    assert names.count("train") == 5 and any("Gather" in name for name in names)
    assert str(tmp_path / "logs" / "profile") in capsys.readouterr().err


def test_a_finished_run_is_left_alone_and_more_steps_continue_its_phase(corpus, tmp_path, capsys):
    train(Toy(steps=4), corpus, tmp_path)
    before = contents(tmp_path)
    capsys.readouterr()
    train(Toy(steps=4), corpus, tmp_path)
    assert re.fullmatch(f"{tmp_path} .*--steps.* 4 .*\n", capsys.readouterr().err)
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


def test_a_run_refuses_other_settings_another_corpus_or_a_later_format(corpus, tmp_path):
    run = tmp_path / "run"
    train(Toy(), corpus, run, minutes=0)
    with pytest.raises(UserError, match=r"`learning_rate` is 0\.5, but .* with 0\.001"):
        train(Toy(learning_rate=0.5), corpus, run)
    other = prepare([Document(str(i), f"Text {i}.", ("Text",)) for i in range(9)], tmp_path / "c")
    with pytest.raises(UserError, match="another corpus"):
        train(Toy(), other, run)
    (run / "config.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(UserError, match="format version 2"):
        train(Toy(), corpus, run)


@pytest.mark.parametrize("content", ['{"format": 1}', '{"format": 1, "mod', "[1]", '{"a": 1}'])
def test_a_config_that_is_cut_short_or_a_strangers_is_refused_and_kept(corpus, tmp_path, content):
    (tmp_path / "config.json").write_text(content)
    with pytest.raises(UserError, match=f"{re.escape(str(tmp_path))}.* damaged"):
        train(Toy(), corpus, tmp_path)
    assert contents(tmp_path) == {tmp_path / "config.json": content.encode()}


def test_a_folder_of_other_things_or_of_a_live_run_is_refused(corpus, tmp_path):
    class Intruded(Toy):
        def summarize(self, texts):
            train(Intruded(), corpus, tmp_path / "run")

    (tmp_path / "thesis.txt").write_text("Mine.")
    with pytest.raises(UserError, match=f"^{tmp_path} "):
        train(Toy(), corpus, tmp_path)
    assert contents(tmp_path) == {tmp_path / "thesis.txt": b"Mine."}
    with pytest.raises(UserError, match=f"process.*{tmp_path}/run"):
        train(Intruded(), corpus, tmp_path / "run")


def test_the_learning_rate_warms_up_and_decays():
    settings = TrainingSettings(steps=1000, learning_rate=2, warmup_steps=4, decay="cosine")
    rates = [learning_rate(settings, position) for position in (0, 3, 500, 999)]
    assert rates == pytest.approx([0.5, 2, 1, 0], abs=1e-4)


def test_the_papers_coverage_phase_is_its_last_3000_steps():
    assert Progress("main").enter_phase({"main": 0, "coverage": 230 / 233}, 233_000) == 230_000


def test_the_estimate_of_a_step_passes_over_those_that_compiled():
    durations = [1.2] * 20 + [0.3] * 40
    assert typical_step(durations[:30]) is None
    assert typical_step(durations) == 0.3
    assert typical_step([30.0] * 3 + [7.0] * 7) == 7


def test_steps_that_compile_are_no_part_of_the_estimate_however_many(tmp_path, monkeypatch, capsys):
    now, progress = [0.0], Progress("main")
    monkeypatch.setattr("experiments.training.monitor.time.monotonic", lambda: now[0])
    monitor = Monitor(tmp_path, TrainingSettings(batch_size=32), profile=False)
    with monitor.watching(progress, "Toy"):
        for compiled in [True, True, True, False] * 60:
            now[0] += 40 if compiled else 0.25
            progress.step += 1
            monitor.trained(progress, {"loss": 1.0}, compiled)
    assert re.findall(r"(\S+) articles a second", capsys.readouterr().err) == ["128.0"]


def test_a_step_tells_whether_its_shape_is_new():
    model = Toy()
    optimizer = make_optimizer(model.settings, model.trainable_variables)
    updater = Updater(model, optimizer, tf.distribute.get_strategy(), tf.TensorSpec([None]))
    steps = [updater.step(tf.ones([size]), 0, 0.1, False) for size in (4, 4, 3, 4)]
    assert [step.new_shape for step in steps] == [True, False, True, False]
