"""Training in processes of its own: killed, or spread over devices and workers."""

import contextlib
import functools
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from data_pipeline import Document
from data_pipeline.prepare import prepare
from tests.experiments.runs import events, last_checkpoint, outcome

pytestmark = pytest.mark.slow

DEATS = [sys.executable, "-m", "experiments"]
TINY = ["train", "--preset=tiny", "--data=demo", "--validation_size=7", "--rouge_size=0"]
MODELS = {"deats": ["--coverage_from=0.5", "--target_length=30"], "bi-aes": ["--model=bi-aes"]}
# Five rows split unevenly. Adagrad and a tight clip show a gradient of the wrong size.
SHARED = ["--steps=50", "--batch_size=5", "--optimizer=adagrad", "--clip_norm=0.1"]
SHARED += ["--learning_rate=0.5"]
SPREAD = {
    "deats": [*TINY, *SHARED, "--coverage_from=0", "--target_length=30"],
    "bi-aes": [*TINY, *SHARED, "--model=bi-aes"],
}

ON_TWO_DEVICES = """
import tensorflow as tf
from experiments import cli
from experiments.training import devices

(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
devices.default_strategy = lambda: tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
cli.main()
"""
TOY = """
import sys
from data_pipeline import Corpus, UserError
from experiments.training import devices, loop
from tests.experiments.toy import Toy

strategy = devices.default_strategy()
with strategy.scope():
    model = Toy(steps=5000, validate_every=10)
minutes = None if devices.is_chief(strategy) else float(sys.argv[3])  # one clock runs out first
try:
    loop.train(model, Corpus(sys.argv[1]), sys.argv[2], minutes=minutes, strategy=strategy)
except UserError as error:
    sys.exit(str(error))
"""


def wait_for(folder, pattern, process):
    while not list(folder.glob(pattern)) and process.poll() is None:
        time.sleep(0.005)


@pytest.mark.parametrize("flags", MODELS.values(), ids=MODELS)
def test_a_killed_run_ends_like_the_unbroken_run(tmp_path, flags):
    command = [*DEATS, *TINY, *flags, "--steps=60", "--validate_every=20", "--dropout=0.2"]
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    subprocess.run([*command, f"--run={whole}"], check=True)
    for step in ("1?", "30"):  # DEATS's coverage comes on after step 30
        with subprocess.Popen([*command, f"--run={killed}"]) as process:
            wait_for(killed, f"checkpoints/step-*000{step}.npz", process)
            process.kill()
    resumed = subprocess.run([*command, f"--run={killed}"], capture_output=True, text=True)
    assert "resuming at step" in resumed.stderr and resumed.returncode == 0
    np.testing.assert_equal(outcome(killed), outcome(whole))


@pytest.fixture(scope="module")
def assert_like_one_device(tmp_path_factory):
    @functools.cache
    def alone(model):
        run = tmp_path_factory.mktemp(model)
        subprocess.run([*DEATS, *SPREAD[model], f"--run={run}"], check=True)
        return last_checkpoint(run)[1]

    def check(model, run):
        progress, together = last_checkpoint(run)
        assert progress["step"] == 50
        for ours, theirs in zip(alone(model), together, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4)

    return check


@pytest.mark.parametrize("model", SPREAD)
def test_two_devices_end_with_one_devices_weights(tmp_path, assert_like_one_device, model):
    command = [sys.executable, "-c", ON_TWO_DEVICES, *SPREAD[model], f"--run={tmp_path}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "training on 2 " in done.stderr, done.stderr
    assert_like_one_device(model, tmp_path)


@contextlib.contextmanager
def two_workers(command, **options):
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (one, two)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in range(2)]
    workers = [
        subprocess.Popen(command, env=os.environ | {"TF_CONFIG": json.dumps(config)}, **options)
        for config in configs
    ]
    try:
        yield workers
    finally:
        for worker in workers:
            worker.kill()
            worker.communicate()


def on_two_workers(command, **options):
    with two_workers(command, **options) as workers:
        assert [worker.wait(400) for worker in workers] == [0, 0]


def test_two_workers_pause_together_and_end_with_one_devices_weights(
    tmp_path, assert_like_one_device
):
    command = [*DEATS, *SPREAD["deats"], f"--run={tmp_path}"]
    on_two_workers([*command, "--minutes=0"])
    assert last_checkpoint(tmp_path)[0]["step"] == 1
    on_two_workers(command)
    assert_like_one_device("deats", tmp_path)


def test_when_either_worker_is_killed_the_other_says_so_and_a_restart_resumes(tmp_path):
    rows = [Document(str(i), "Rain. " * i, ("Rain",), split="train") for i in range(1, 9)]
    corpus = prepare(rows, tmp_path / "corpus")  # one validates, and seven fill batches of four
    root, run, step = Path(__file__).parents[3], tmp_path / "run", 0
    command = [sys.executable, "-c", TOY, corpus.folder, run]
    for victim in (1, 0):
        with two_workers([*command, "10"], cwd=root, stderr=subprocess.PIPE) as workers:
            wait_for(run, f"checkpoints/step-{step + 10:09}.npz", workers[0])
            workers[victim].kill()
            _, error = workers[1 - victim].communicate(timeout=60)
            assert workers[1 - victim].returncode == 1 and b"Traceback" not in error
            assert error.splitlines()[-1].startswith(b"another worker stopped")
        step = last_checkpoint(run)[0]["step"]
    on_two_workers([*command, "0"], cwd=root)
    assert step >= 20 and sorted(events(run)["loss"]) == list(range(1, step + 2))


COUNTING_SUMS = """
import tensorflow as tf
from experiments.training.updater import Updater, make_optimizer
from tests.experiments.toy import Toy

(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)

class Counting(tf.distribute.ReductionToOneDevice):
    def reduce_implementation(self, op, value, destinations, options):
        print(value.values[0].shape)
        return super().reduce_implementation(op, value, destinations, options)

    def batch_reduce_implementation(self, op, pairs, options):
        return [self.reduce_implementation(op, *pair, options) for pair in pairs]

strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"], Counting())
with strategy.scope():
    model = Toy()
    optimizer = make_optimizer(model.settings, model.trainable_variables)
updater = Updater(model, optimizer, strategy, tf.TensorSpec([None]))
assert updater.step(tf.ones([4]), 0, 1, 0).applied
"""


def test_a_gradient_is_summed_over_the_devices_once():
    done = subprocess.run([sys.executable, "-c", COUNTING_SUMS], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("(2, 3)") == 1, done.stderr
