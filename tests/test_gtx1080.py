"""A mock of the card's driver lets TensorFlow load, place and compile for it. No kernel runs."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import pytest

from data_pipeline.modeling import cuda

LARGEST_STEP = """
import re, sys, pathlib, tensorflow as tf, deats
from data_pipeline import Vocabulary
from data_pipeline.batches import PointerBatch
from experiments.training.updater import loss_and_gradients

model = deats.Deats(deats.PRESETS["paper"], Vocabulary(map(str, range(49_996))), phase="coverage")
step = tf.function(lambda x: loss_and_gradients(model, x, 1.0), jit_compile=True, autograph=False)
batch = PointerBatch(tf.ones([32, 400], tf.int32), tf.ones([32, 100], tf.int32))
step.experimental_get_compiler_ir(batch)(stage="optimized_hlo", device_name="/GPU:0")
(report,) = pathlib.Path(sys.argv[1]).glob("*lambda*sm_6.1*memory-usage-report.txt")
print(re.search(r"Total bytes\\D*(\\d+)", report.read_text())[1])
"""
ONE_STEP = """
import sys
from experiments import cli
from experiments.training import loop

def stop(run, *_):  # validation uses results, which the mock has not
    sys.exit(0 if run.progress.step == 1 else 3)

loop._Run.validate = stop
flags = ["--preset=tiny", "--data=demo", "--steps=1", "--run=" + sys.argv[1]]
sys.exit(cli.run(["train", *flags]) or 4)
"""


@pytest.fixture(scope="module")
def on_the_mock(tmp_path_factory):
    source = os.environ.get("DEATS_TEST_GTX1080")
    wheels = list(importlib.metadata.distributions(name="nvidia-cuda-nvcc-cu12"))
    if not (source and wheels):
        pytest.skip("needs the gtx1080 extra, and the mock's folder in DEATS_TEST_GTX1080")
    mock = tmp_path_factory.mktemp("mock")
    build = [sys.executable, Path(source, "build.py"), wheels[0].locate_file(""), mock]
    subprocess.run(build, check=True)
    # The system's assembler has dropped the card, as that of CUDA 13 has.
    (mock / "bin").mkdir()
    (mock / "bin" / "ptxas").write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo "Cuda compilation tools, release 13.0, V13.0.88" '
        "&& exit\necho \"ptxas fatal : Value 'sm_61' is not defined for option 'gpu-name'\" >&2\n"
        "exit 255\n"
    )
    (mock / "bin" / "ptxas").chmod(0o755)

    def run(program, *arguments, flags=""):
        variables = {"LD_LIBRARY_PATH": str(mock), "PATH": f"{mock}/bin:{os.environ['PATH']}"}
        variables["XLA_FLAGS"] = f"--xla_gpu_enable_command_buffer= {flags.format(mock=mock)}"
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    return run


@pytest.mark.slow
def test_a_step_starts_although_the_system_has_cuda_13(on_the_mock, tmp_path):
    done = on_the_mock(ONE_STEP, tmp_path)
    assert done.returncode == 0 and "on the GPU" in done.stderr, done.stderr


@pytest.mark.slow
def test_a_users_own_toolkit_wins_and_its_failure_is_one_line(on_the_mock, tmp_path):
    done = on_the_mock(ONE_STEP, tmp_path, flags="--xla_gpu_cuda_data_dir={mock}")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "--xla=false" in done.stderr.splitlines()[-1]


@pytest.mark.slow
def test_the_largest_paper_step_compiles_for_the_card_and_fits_it(on_the_mock, tmp_path):
    done = on_the_mock(LARGEST_STEP, tmp_path, flags=f"--xla_dump_to={tmp_path}")
    assert done.returncode == 0 and 1 < int(done.stdout) / 2**30 < 4, done.stderr


@pytest.mark.slow
def test_the_doctor_names_the_versions_in_use(on_the_mock):
    found = on_the_mock("from experiments.doctor import machine; print(machine.findings())").stdout
    assert all(words in found for words in ("CUDA 12.", "cuDNN 9.", "12.9", "cuda_nvcc/bin/ptxas"))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", "--xla_gpu_cuda_data_dir='my site/nvidia/cuda_nvcc' "),
        ("--xla_dump_to=x", "--xla_gpu_cuda_data_dir='my site/nvidia/cuda_nvcc' --xla_dump_to=x"),
        ("--xla_gpu_cuda_data_dir=mine", "--xla_gpu_cuda_data_dir=mine"),
        ("flags.txt", "flags.txt"),
    ],
)
def test_the_wheels_toolkit_is_added_to_a_users_flags(monkeypatch, given, expected):
    wheel = importlib.metadata.PathDistribution(Path("my site", "nvcc.dist-info"))
    monkeypatch.setattr(importlib.metadata, "distributions", lambda name: [wheel])
    monkeypatch.setenv("XLA_FLAGS", given)
    cuda.prefer_wheels_toolkit()
    assert os.environ["XLA_FLAGS"] == expected
