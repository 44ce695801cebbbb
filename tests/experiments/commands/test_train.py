import json

import numpy as np
import pytest

import aes
import deats
from experiments import models
from experiments.cli import run as deats_command
from tests.experiments.runs import events

TINY = ["--preset=tiny", "--data=demo", "--batch_size=4", "--validation_size=4", "--rouge_size=0"]
TINY += ["--source_length=50", "--target_length=10", "--steps=8", "--coverage_from=0.5"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run that was paused before coverage, and resumed with none of its flags."""
    run = tmp_path_factory.mktemp("run")
    assert deats_command(["train", *TINY, f"--run={run}", "--minutes=0"]) == 0
    assert not deats.load(run).covered
    assert deats_command(["train", "--data=demo", f"--run={run}"]) == 0
    return run


def test_a_resumed_run_keeps_its_settings_and_its_optimizer_into_coverage(trained):
    model = deats.load(trained)
    assert model.covered and model.settings.source_length == 50
    assert json.loads((trained / "config.json").read_text())["settings"]["steps"] == 8
    with np.load(trained / "checkpoints" / "step-000000008.npz") as stored:
        assert stored[f"arr_{len(model.variables)}"] == 8  # the optimizer's count of updates


def test_a_run_without_coverage_goes_on_with_it_and_keeps_its_optimizer(cli, tmp_path):
    run = [*TINY, f"--run={tmp_path}", "--nosecondary_encoder"]
    assert cli("train", *run, "--nocoverage", "--steps=1")[0] == 0
    assert cli("train", *run, "--steps=2")[0] == 0
    model = deats.load(tmp_path)
    with np.load(tmp_path / "checkpoints" / "step-000000002.npz") as stored:
        assert model.covered and stored[f"arr_{len(model.variables)}"] == 2


def test_tensorboard_gets_histograms_of_the_real_words_alone(trained):
    curves = events(trained, "validation")
    assert set(curves["importance/histogram"]) == set(curves["loss"]) == {4, 8}
    names = "generation_probability", "importance"
    counts = [np.sum(curves[f"{name}/histogram"][8], axis=0)[2] for name in names]
    assert counts == [4 * 10, 4 * 50]  # four articles, in one stage


def test_a_flag_that_only_starts_a_run_is_named_when_it_resumes(trained, cli):
    status, _, error = cli("train", "--data=demo", f"--run={trained}", "--init_from=deats")
    assert status == 0 and "--init_from" in error


@pytest.mark.parametrize("model", ["deats", "bi-aes"])
def test_a_corpus_whose_articles_share_no_word_trains(cli, tmp_path, model):
    (data := tmp_path / "two.csv").write_text("text,summary\nRain fell,Rain\nBus left,Bus\n")
    flags = [f"--model={model}", f"--data={data}", f"--run={tmp_path}/run", "--minutes=0"]
    assert cli("train", "--preset=tiny", "--noxla", *flags)[0] == 0
    assert len(models.load(f"{tmp_path}/run").vocabulary) == 4


def test_embeddings_start_from_a_file(cli, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("the 1 1\nof 1 1\n. 5 4\n", "utf-16-le")
    (words := tmp_path / "words.txt").write_text("the\nof\n.\nдом", "utf-16-le")
    flags = ["--model=bi-aes", "--embedding_size=1", "--learning_rate=0", "--minutes=0"]
    flags += [f"--vocabulary={words}", "--encoding=utf-16-le"]
    assert cli("train", *TINY[:5], *flags, f"--embeddings={vectors}", f"--run={tmp_path}/r")[0] == 0
    model = aes.load(tmp_path / "r")
    assert model.vocabulary.words[-1] == "дом"
    found = model.word_table.numpy()[model.vocabulary.encode(["the", "of", "."]), 0]
    np.testing.assert_allclose(abs(found), np.array([1, 1, 2]) * 0.25 / 2**0.5, rtol=1e-5)


def test_init_from_starts_from_the_weights_and_keeps_coverage_on(trained, cli, tmp_path):
    flags = ["--data=demo", f"--run={tmp_path}", "--learning_rate=0", "--minutes=0"]
    status, _, error = cli("train", f"--init_from={trained}", "--profile", *flags)
    assert status == 0 and "step 0 (coverage): validation loss" in error
    tuned, start = deats.load(tmp_path), deats.load(trained)
    assert tuned.covered and tuned.settings.patience == 3
    assert tuned.vocabulary.words == start.vocabulary.words
    assert all(map(np.array_equal, tuned.get_weights(), start.get_weights()))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--run={run} --hidden_size=9", "--hidden_size is 9"),
        ("--run={run} --model=bi-aes", "--model is bi-aes"),
        ("--run={new} --init_from={run} --hidden_size=9", "--hidden_size=9"),
        ("--run={new} --init_from={run} --preset=cpu", "--preset"),
        ("--run={new} --init_from=lead", "--init_from"),
        ("--run={new} --preset=huge", "--preset=huge"),
        ("--run={new} --optimizer=sgd", "--optimizer is 'sgd'"),
        ("--run={new} --filters=3", "--filters"),
        ("--run={new} --publishers=bbc", "'bbc'"),
        ("--run={new} --preset=tiny --initial_accumulator=1", "--initial_accumulator"),
        ("--run={new} --decay_from=0.5", "--decay_from"),
        ("--run={new} --model=nn-se --uniform_attention", "--uniform_attention"),
        ("--run={new} --nosecondary_encoder --initial_importance=0.5", "--initial_importance"),
        ("--run={new} --init_from={run} --min_articles=1", "--min_articles"),
        ("--run={new} --stepz=3", "'stepz'"),
        ("--run={new} folder", "'folder'"),
        ("--steps=3", "--run"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(trained, cli, tmp_path, flags, message):
    flags = flags.format(run=trained, new=tmp_path / "new").split()
    status, _, error = cli("train", "--data=demo", *flags)
    mistyped = "stepz" in message or "huge" in message
    assert status == (2 if mistyped else 1) and message in error and error.count("\n") == 1
    assert not any(tmp_path.iterdir())


def test_the_paper_preset_is_section_iv_b():
    published = {
        "optimizer": "adagrad",
        "learning_rate": 0.15,
        "initial_accumulator": 0.1,
        "clip_norm": 5,
        "init_range": 0.05,
        "hidden_size": 256,
        "embedding_size": 128,
        "vocabulary_size": 50_000,
        "batch_size": 32,
        "source_length": 400,
        "target_length": 100,
        "stage_length": 20,
        "beam_size": 4,
    }
    assert {name: getattr(deats.PRESETS["paper"], name) for name in published} == published
