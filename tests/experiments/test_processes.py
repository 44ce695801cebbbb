"""Training in processes of its own: killed, or spread over workers."""

import json
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

pytestmark = pytest.mark.slow

TRAIN = [sys.executable, "-m", "experiments", "train", "--preset=tiny", "--data=demo"]
TRAIN += ["--validation_size=7", "--rouge_size=0"]
MODELS = {"deats": ["--coverage_from=0.5", "--target_length=30"], "bi-aes": ["--model=bi-aes"]}


def last_checkpoint(run):
    with np.load(max((run / "checkpoints").glob("step-*.npz"))) as stored:
        return json.loads(stored["progress"].item()), [stored[n] for n in stored if n != "progress"]


@pytest.mark.parametrize("flags", MODELS.values(), ids=MODELS)
def test_a_killed_run_ends_with_the_unbroken_runs_weights(tmp_path, flags):
    command = [*TRAIN, *flags, "--steps=60", "--validate_every=20", "--dropout=0.2"]
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    subprocess.run([*command, f"--run={whole}"], check=True)
    with subprocess.Popen([*command, f"--run={killed}"]) as process:
        while not list(killed.glob("checkpoints/step-*0001?.npz")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    resumed = subprocess.run([*command, f"--run={killed}"], capture_output=True, text=True)
    assert "resuming at step" in resumed.stderr and resumed.returncode == 0
    np.testing.assert_equal(last_checkpoint(killed), last_checkpoint(whole))


def on_two_workers(command):
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (one, two)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in range(2)]
    workers = [
        subprocess.Popen(command, env=os.environ | {"TF_CONFIG": json.dumps(config)})
        for config in configs
    ]
    try:
        assert [worker.wait(400) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()


def test_two_workers_pause_together_and_end_with_one_devices_weights(tmp_path):
    command = [*TRAIN, "--coverage_from=0", "--steps=10", "--batch_size=5", "--optimizer=adagrad"]
    command += ["--clip_norm=0.1", "--learning_rate=0.5", "--target_length=30"]
    subprocess.run([*command, f"--run={tmp_path / 'one'}"], check=True)
    on_two_workers([*command, f"--run={tmp_path / 'two'}", "--minutes=0"])
    assert last_checkpoint(tmp_path / "two")[0]["step"] == 1
    on_two_workers([*command, f"--run={tmp_path / 'two'}"])
    (_, alone), (progress, together) = (last_checkpoint(tmp_path / n) for n in ("one", "two"))
    assert progress["step"] == 10
    for ours, theirs in zip(alone, together, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
