"""Devices are settled before anything else touches TensorFlow."""

import json
import os
import socket
import subprocess
import sys

import pytest

from experiments.cli import COMMANDS

GROWTH = "TF_FORCE_GPU_ALLOW_GROWTH"
# Its reader runs an operation, as that of TensorFlow Datasets does.
EAGER_READER = """
from data_pipeline import UserError
from experiments import cli, data_flags

def corpus(values):
    import tensorflow as tf
    from experiments.training import devices

    list(tf.data.Dataset.range(1))
    raise UserError(type(devices.default_strategy()).__name__)

data_flags.corpus = corpus
cli.main()
"""


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(("given", "seen"), [({}, "true"), ({GROWTH: "false"}, "false")])
def test_a_command_starts_with_memory_growth_unless_the_user_declined(
    cli, monkeypatch, name, given, seen
):
    monkeypatch.setattr(os, "environ", dict(given))
    monkeypatch.setattr(f"experiments.commands.{name}.run", lambda _: print(os.environ[GROWTH]))
    assert cli(name) == (0, f"{seen}\n", "")


def test_gpus_are_found_after_the_runtime_has_started(monkeypatch):
    import tensorflow as tf

    from experiments.training import devices

    tf.constant(0)
    gpu = tf.config.PhysicalDevice("/physical_device:GPU:0", "GPU")
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [gpu])
    assert devices.describe(devices.default_strategy.__wrapped__()) == "the GPU"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "flag"), [("train", "--run"), ("reproduce", "--out")])
def test_workers_meet_before_the_corpus_is_read(tmp_path, name, flag):
    with socket.create_server(("127.0.0.1", 0)) as free:
        cluster = {"worker": [f"127.0.0.1:{free.getsockname()[1]}"]}
    config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": 0}})
    command = [sys.executable, "-c", EAGER_READER, name, f"{flag}={tmp_path}"]
    done = subprocess.run(command, env=os.environ | {"TF_CONFIG": config}, capture_output=True)
    assert done.stderr.endswith(b"deats: error: CollectiveAllReduceStrategy\n"), done.stderr
