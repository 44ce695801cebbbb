"""The command with real models, cut down to a few steps and articles."""

import math
import re
import shutil
import subprocess
import sys
import time

import filelock
import numpy as np
import pytest

from experiments.reproduce import lookup, store, variants
from experiments.training.checkpoints import newest_first

pytestmark = pytest.mark.slow

SMALL = ["--data=demo", "--preset=tiny", "--batch_size=4", "--validation_size=4"]
SMALL += ["--source_length=5", "--target_length=6", "--stage_length=3", "--hidden_size=8"]
FEW_STEPS = [*SMALL, "--steps=2", "--coverage_from=0.5"]
FEW_ROWS = ["--limit=4", "--sweep_size=2", "--seeds=1", "--aes_seeds=1"]


@pytest.fixture(scope="module")
def eagerly():
    """Tracing a dozen models would take far longer than their few steps do."""
    import tensorflow as tf

    tf.config.run_functions_eagerly(True)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SOURCE_STEP", "TARGET_STEP"):  # padding spares only a compiler
            patch.setattr(f"data_pipeline.batches.{name}", 1)
        patch.setitem(lookup.SETTINGS, "steps", 2)
        patch.setattr(lookup, "_SIZES", {"train": 200, "validation": 4, "test": 4})
        yield
    tf.config.run_functions_eagerly(False)


@pytest.fixture(scope="module")
def whole(eagerly, tmp_path_factory):
    """The flags of a finished reproduction, and its folder."""
    from experiments.cli import run

    duc, out = tmp_path_factory.mktemp("duc2004"), tmp_path_factory.mktemp("whole")
    story = "A storm closed the harbour on {}, officials said.\n"
    (duc / "input.txt").write_text(story.format("Monday") + story.format("Friday"))
    for writer in range(4):
        (duc / f"task1_ref{writer}.txt").write_text("Storm closes harbour\n" * 2)
    flags = [*FEW_STEPS, *FEW_ROWS, f"--out={out}", f"--duc={duc}", "--rouge_size=1"]
    flags += ["--tables=" + ",".join(name for name in variants.TABLES if name != "preset")]
    assert run(["reproduce", *flags]) == 0
    return flags, out


def report_files(out):
    paths = [out / "report.html", out / "results.md", *out.glob("results/*")]
    paths += [*out.glob("tables/*"), *out.glob("figures/*")]
    return {path.relative_to(out): path.read_bytes() for path in paths}


def last_weights(run):
    with np.load(newest_first(run / "checkpoints")[0]) as stored:
        return [stored[name] for name in stored if name != "progress"]


def test_every_table_and_figure_is_made_and_nothing_is_made_twice(cli, whole):
    flags, out = whole
    text = (out / "results.md").read_text("utf-8")
    tables = list(out.glob("tables/*.md"))
    assert not [x.name for x in tables if re.search("not run|flagged", x.read_text("utf-8"), re.I)]
    assert "synthetic" in text and "all rows, as the corpus has none marked as CNN's" in text
    assert "| First 75 bytes |  |  | 100.00 [100.00, 100.00] |" in text
    assert len(list(out.glob("figures/*"))) == 8 and len(list(out.glob("runs/*/model.keras"))) == 16
    before, costs = report_files(out), (out / "costs.jsonl").read_text()
    status, _, error = cli("reproduce", *flags)
    assert status == 0 and "starting" not in error
    assert report_files(out) == before and (out / "costs.jsonl").read_text() == costs


def test_a_fork_ends_as_a_run_from_the_start_does(cli, whole, tmp_path):
    out = whole[1]
    assert cli("train", *FEW_STEPS, "--nocoverage", "--rouge_size=0", f"--run={tmp_path}")[0] == 0
    np.testing.assert_equal(last_weights(tmp_path), last_weights(out / "runs/no-coverage-seed0"))
    assert logged_steps(out / "runs/no-coverage-seed0/logs/train") == [2]


def test_each_run_has_rouge_in_tensorboard(whole):
    for name in ("deats", "bi-aes"):
        assert 2 in logged_steps(whole[1] / f"runs/{name}-seed0/logs/validation", "rouge-1")


def logged_steps(folder, tag="loss"):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    return [event.step for event in EventAccumulator(str(folder)).Reload().Tensors(tag)]


def test_an_adopted_run_is_tabulated_by_its_last_weights(cli, whole, tmp_path):
    original = whole[1] / "runs" / "deats-seed0"
    mine = shutil.copytree(original, tmp_path / "mine")
    (mine / "model.keras").write_text("the best weights, which are not to be read")
    flags = [
        *FEW_STEPS,
        *FEW_ROWS,
        "--tables=fig3",
        f"--out={tmp_path / 'out'}",
        f"--adopt=deats={mine}",
    ]
    assert cli("reproduce", *flags)[0] == cli("reproduce", *flags, "--report_only")[0] == 0
    (ours,), (theirs,) = (
        run.glob("results/probe*") for run in (tmp_path / "out/runs/deats-seed0", original)
    )
    np.testing.assert_equal(store.load(ours), store.load(theirs))


def test_swapping_the_secondary_state_changes_the_loss_and_leaves_the_model_as_it_was(whole):
    import deats
    from data_pipeline import open_corpus
    from experiments.reproduce import probes

    model = deats.load(whole[1] / "runs" / "deats-seed0")
    model.decoder.w_m.assign(np.ones(model.decoder.w_m.shape))
    rows = open_corpus("demo").split("test")
    found, again = (probes.likelihood(model, rows.select([0, 1, 2])) for _ in range(2))
    assert found == again and not np.isin(found["loss_swapped"], found["loss"]).any()
    twins = probes.likelihood(model, rows.select([0, 0]))
    assert twins["loss_swapped"] == pytest.approx(twins["loss"])


def test_units_trained_in_separate_folders_merge_into_the_unbroken_report(cli, whole, tmp_path):
    flags, out = whole
    others = shutil.copytree(out / "units", tmp_path / "jobs" / "others" / "units")
    for name in ("no-coverage-seed0", "bi-aes-seed0"):  # the first has no trunk to fork from here
        (others / f"{name}.npz").unlink()
        assert (
            cli("reproduce", *flags, f"--unit={name}", f"--out={tmp_path / 'jobs' / name}")[0] == 0
        )
    assert cli("reproduce", f"--merge={tmp_path / 'jobs'}", f"--out={tmp_path / 'all'}")[0] == 0
    merged = report_files(tmp_path / "all")
    assert len(merged) > 60 and merged.items() <= report_files(out).items()


def test_a_dry_run_lists_the_runs_and_their_hours_and_leaves_no_folder(cli, eagerly, tmp_path):
    flags = [*SMALL, *FEW_ROWS, "--steps=1000", "--tables=VI,dem", f"--out={tmp_path / 'out'}"]
    status, output, _ = cli("reproduce", *flags, "--dry_run")
    assert status == 0 and not list(tmp_path.iterdir())
    assert "no-coverage-seed0: 150 steps" in output and "oracle-alpha-seed0: 1,000 steps" in output
    assert "--tables=VI:" in output and "--tables=dem:" in output and "claim 10" in output


def test_without_xla_a_worker_decodes_without_it(tmp_path, monkeypatch):
    from data_pipeline import open_corpus
    from data_pipeline.modeling import compiling
    from experiments.reproduce import plan, work
    from experiments.reproduce.study import Study

    ran = []
    monkeypatch.setattr("tensorflow.function", lambda *_, **__: lambda: ran.append("with XLA"))
    step = compiling.compiled(lambda: ran.append("without"))
    monkeypatch.setattr(work, "_measure", lambda *_: step())
    study = Study(out=tmp_path, corpus=open_corpus("demo"), changes={"xla": False})
    work.make_unit(study, plan.jobs(study, ["aes"])[0], math.inf)
    assert set(ran) == {"without"}


def test_a_run_that_blows_up_is_flagged_and_the_report_is_written(cli, eagerly, tmp_path):
    flags = [*FEW_STEPS, *FEW_ROWS, "--tables=IV", f"--out={tmp_path}", "--learning_rate=1e39"]
    assert cli("reproduce", *flags)[0] == 0
    assert "| deats-seed0 | tuned | 400 | flagged: " in (tmp_path / "results/details.md").read_text(
        "utf-8"
    )


def test_killed_and_run_again_it_gives_the_same_report(tmp_path):
    command = [sys.executable, "-m", "experiments", "reproduce", *SMALL, *FEW_ROWS]
    command += ["--tables=VI", "--steps=200"]
    unbroken, killed = tmp_path / "unbroken", tmp_path / "killed"
    subprocess.run([*command, f"--out={unbroken}"], check=True)
    run = killed / "runs" / "no-coverage-seed0"
    with subprocess.Popen([*command, f"--out={killed}", "--jobs=2"]) as process:
        while not newest_first(run / "checkpoints") and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    with filelock.FileLock(run / ".lock", timeout=30):  # its worker ends with it
        assert newest_first(run / "checkpoints")[0].name < "step-000000200"
    again = subprocess.run([*command, f"--out={killed}"], capture_output=True, text=True)
    assert again.returncode == 0 and "resuming at step" in again.stderr
    assert report_files(killed) == report_files(unbroken)
    assert "K = 15" in (killed / "tables" / "table-VI.md").read_text("utf-8")
