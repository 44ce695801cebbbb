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
from experiments import cli
from experiments.commands.flags import data_flags

def corpus(*_):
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


@pytest.mark.parametrize("name", ["summarize", "evaluate", "compare", "explain", "export"])
def test_a_command_can_turn_xla_off(cli, monkeypatch, name):
    from data_pipeline.modeling.compiling import compiled, under_xla

    def run(_):
        compiled(lambda: print(under_xla()))()

    monkeypatch.setattr(f"experiments.commands.{name}.run", run)
    assert [cli(name, *flags)[1] for flags in ([], ["--xla=false"])] == ["True\n", "False\n"]


def exhaust_memory(_):
    import tensorflow as tf

    tf.ones([2**25, 2**25])


def compile_what_xla_lacks(_):
    import tensorflow as tf

    tf.function(tf.strings.lower, jit_compile=True, autograph=False)(tf.constant("A"))


def find_no_kernel(_):
    import tensorflow as tf

    raise tf.errors.InternalError(None, None, "No candidates could be compiled.")


@pytest.mark.parametrize(
    ("name", "run", "flag"),
    [
        ("train", exhaust_memory, "memory: lower --batch_size"),
        ("summarize", exhaust_memory, "memory: lower --beam_size"),
        ("evaluate", compile_what_xla_lacks, "add --xla=false"),
        ("train", find_no_kernel, "--xla=false: No candidates"),
    ],
)
def test_a_devices_failure_is_one_line_that_names_a_flag(cli, monkeypatch, name, run, flag):
    monkeypatch.setattr(f"experiments.commands.{name}.run", run)
    status, _, error = cli(name)
    assert status == 1 and error.count("\n") == 1 and flag in error


def test_any_other_failure_is_still_a_bug(cli, monkeypatch):
    monkeypatch.setattr("experiments.commands.train.run", lambda _: {}["XLA"])
    with pytest.raises(KeyError):
        cli("train")


@pytest.mark.slow
@pytest.mark.parametrize("one_dnn", ["0", "1"])
def test_a_command_that_succeeds_prints_nothing_of_tensorflows(one_dnn):
    environment = os.environ | {"TF_ENABLE_ONEDNN_OPTS": one_dnn}
    del environment["TF_CPP_MIN_LOG_LEVEL"]
    command = [sys.executable, "-m", "experiments", "summarize", "-"]
    text = b"The old mill burned on Friday. Nobody was hurt in the fire."
    done = subprocess.run(command, env=environment, input=text, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and b"mill" in done.stdout
