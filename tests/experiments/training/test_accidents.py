"""What befalls a long run: kills, signals, and disks that fill up."""

import functools
import itertools
import os
import pathlib
import shutil
import signal
import tempfile
import types

import keras
import numpy as np
import pytest

from data_pipeline import Corpus, InputWarning, UserError
from experiments import train
from experiments.training.updater import Updater
from tests.disks import disk_full_at, read_only
from tests.experiments.runs import contents, events, last_checkpoint, outcome
from tests.experiments.toy import Toy

CORPUS = Corpus(pathlib.Path(__file__).parents[2] / "stored" / "1" / "corpus")
# It saves every second step, validates at 7, 14 and 20, and changes its phase at 15.
toy = functools.partial(Toy, steps=20, validate_every=7, dropout=0.5, batch_size=3)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    train(toy(), CORPUS, run := tmp_path_factory.mktemp("unbroken"))
    return outcome(run)


def assert_resumes(run, unbroken):
    train(toy(), CORPUS, run)
    np.testing.assert_equal(outcome(run), unbroken)
    assert not list(run.rglob(".partial-*"))


@pytest.fixture(scope="module")
def remains(tmp_path_factory):
    """What a kill would leave inside each save of a run, by the name of the file being saved."""
    home, copies, replace = tmp_path_factory.mktemp("kills"), {}, pathlib.Path.replace

    def copy_first(partial, path):
        copies[path.name] = shutil.copytree(
            home / "run", tempfile.mkdtemp(dir=home), dirs_exist_ok=True
        )
        return replace(partial, path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pathlib.Path, "replace", copy_first)
        train(toy(), CORPUS, home / "run")
    return {name: pathlib.Path(copy) for name, copy in copies.items()}


@pytest.mark.parametrize(
    "name",
    ["config.json", "architecture.json", "model.keras"]
    + [f"step-{step:09}.npz" for step in (2, 7, 15, 16)],
)
def test_a_kill_inside_a_save_changes_no_weight_best_model_or_curve(remains, unbroken, name):
    assert_resumes(remains[name], unbroken)


@pytest.mark.parametrize("until", [2, None])
@pytest.mark.parametrize("lose", [pathlib.Path.unlink, lambda path: os.truncate(path, 9)])
@pytest.mark.filterwarnings("ignore:.* is damaged")
def test_a_model_that_has_lost_its_checkpoints_is_never_replaced(tmp_path, lose, until):
    train(toy(), CORPUS, tmp_path, until=until)
    for checkpoint in tmp_path.glob("checkpoints/*.npz"):
        lose(checkpoint)
    before = contents(tmp_path)
    with pytest.raises(UserError, match=f"--init_from={tmp_path}$"):
        train(toy(), CORPUS, tmp_path)
    assert contents(tmp_path) == before


def test_a_kill_loses_at_most_a_tenth_of_the_run(remains):
    saved = [int(name[5:-4]) for name in remains if name.startswith("step-")]
    assert max(np.diff([0, *saved])) == 2


def test_a_slow_run_is_saved_by_the_clock(tmp_path, monkeypatch):
    minutes = itertools.count(step=6 * 60)
    monkeypatch.setattr(
        "experiments.training.loop.time", types.SimpleNamespace(monotonic=lambda: next(minutes))
    )
    train(toy(steps=1000), CORPUS, tmp_path, until=2)
    assert (tmp_path / "checkpoints" / "step-000000001.npz").exists()


def test_a_torn_checkpoint_and_torn_logs_change_nothing(tmp_path, unbroken):
    train(toy(), CORPUS, tmp_path, until=14)
    for file in [tmp_path / "checkpoints" / "step-000000014.npz", *tmp_path.glob("logs/*/*")]:
        os.truncate(file, file.stat().st_size - 9)
    with pytest.warns(InputWarning, match="step-000000014.npz is damaged"):
        assert_resumes(tmp_path, unbroken)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_step_in_hand_and_no_more(
    tmp_path, unbroken, monkeypatch, capsys, number
):
    counter, real = itertools.count(1), Updater.step

    def step(*arguments):
        if next(counter) == 7:
            signal.raise_signal(number)
        return real(*arguments)

    monkeypatch.setattr(Updater, "step", step)
    with pytest.raises(KeyboardInterrupt):
        train(toy(), CORPUS, tmp_path)
    assert "paused at step 7:" in capsys.readouterr().err
    assert last_checkpoint(tmp_path)[0]["step"] == 7 and not events(tmp_path, "validation")
    assert_resumes(tmp_path, unbroken)


def test_a_signal_does_not_wait_for_a_validation_even_the_last_of_a_phase(
    tmp_path, unbroken, capsys
):
    def endless(texts):
        signal.raise_signal(signal.SIGTERM)
        pytest.fail("the validation went on")

    for step in (15, 20):
        train(toy(), CORPUS, tmp_path, until=step - 1)
        model = toy()
        model.summarize = endless
        with pytest.raises(KeyboardInterrupt):
            train(model, CORPUS, tmp_path)
        assert f"paused at step {step}:" in capsys.readouterr().err
    assert_resumes(tmp_path, unbroken)


@pytest.mark.parametrize(
    ("room", "until", "named"),
    [(100, 2, "config.json"), (700, 8, "logs"), (4000, 4, "model.keras")],
)
def test_a_full_disk_is_named_and_the_run_goes_on_later(
    tmp_path, unbroken, capsys, room, until, named
):
    train(toy(), CORPUS, tmp_path, until=until)
    with pytest.raises((OSError, UserError), match="File too large") as error, disk_full_at(room):
        train(toy(), CORPUS, tmp_path)
    assert str(tmp_path / named) in str(error.value) and "\n" not in str(error.value)
    assert last_checkpoint(tmp_path)[0]["step"] == until
    assert keras.saving.load_model(tmp_path / "model.keras").built
    assert_resumes(tmp_path, unbroken)


def test_a_curve_that_fills_the_disk_is_named(tmp_path):
    with pytest.raises(UserError, match=str(tmp_path / "logs" / "train")), disk_full_at(1200):
        train(toy(steps=1000), CORPUS, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("part", [".", "checkpoints", "logs/train"])
def test_a_read_only_folder_is_named_and_the_run_goes_on_later(unbroken, part):
    with tempfile.TemporaryDirectory() as scratch:
        train(toy(), CORPUS, run := pathlib.Path(scratch), until=4)
        model = toy()
        with pytest.raises((OSError, UserError), match="denied") as error, read_only(run, part):
            train(model, CORPUS, run)
        assert str(run / part) in str(error.value) and "\n" not in str(error.value)
        assert_resumes(run, unbroken)
