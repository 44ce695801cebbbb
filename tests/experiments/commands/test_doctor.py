import re

import pytest

from experiments.doctor import trial


@pytest.mark.slow
def test_it_reports_the_machine_and_agrees_with_the_plain_cpu(cli):
    status, output, error = cli("doctor", "--preset=tiny", "--batch_size=2")
    assert (status, error) == (0, "") and output.endswith("all is well\n")
    assert re.search(r"TensorFlow 2.*GPUs: .*step of 2 articles: [\d.]+ s.*peak", output, re.S)


@pytest.mark.parametrize("loss", [2.1, float("nan")])
def test_a_device_that_disagrees_is_named_and_fails(cli, monkeypatch, loss):
    monkeypatch.setattr(trial, "on_the_device", lambda _: trial.Trial({"loss": [3, loss]}, 1))
    monkeypatch.setattr(trial, "on_the_cpu", lambda _: trial.Trial({"loss": [3, 2]}, 1))
    status, output, error = cli("doctor")
    assert status == 1 and "the loss is not the CPU's" in error and "all is well" not in output
