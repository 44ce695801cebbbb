"""Models and checkpoints that someone else made."""

import json
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest

import aes
import deats
from data_pipeline import InputWarning, UserError
from experiments.training import checkpoints

STORED = Path(__file__).with_name("stored") / "1"
RUNS = {"deats": deats, "bi-aes": aes}


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("trap", ["lambda", "function", "class"])
def test_a_strangers_model_runs_none_of_its_code(name, tmp_path, trap):
    proof = tmp_path / "proof"
    code = eval(f"lambda *_: open({str(proof)!r}, 'w')")
    layer = {
        "lambda": keras.saving.serialize_keras_object(keras.layers.Lambda(code)),
        "function": {"class_name": "function", "module": "os", "config": "system"},
        "class": {
            "class_name": "FileIO",
            "module": "io",
            "config": {"file": str(proof), "mode": "w"},
        },
    }[trap]
    part = "attention" if name == "deats" else "extractor"
    file = rewritten(STORED / name, tmp_path, {part: layer})
    with pytest.raises(UserError, match=r"model\.keras"):
        RUNS[name].load(file)
    assert not proof.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tokenizer": 2}, "version 2"),
        ({"family": "lead"}, "'lead'"),
        ({"settings": None}, "loaded"),
        ({"vocabulary": None}, "loaded"),
    ],
)
def test_a_model_that_we_did_not_write_is_refused_by_name(cli, tmp_path, change, message):
    file = rewritten(STORED / "bi-aes", tmp_path, change)
    status, _, error = cli("summarize", f"--model={file}", __file__)
    assert status == 1 and str(file) in error and message in error and error.count("\n") == 1


def rewritten(run, folder, changes):
    """A copy of a run's model with `changes` to its config."""
    with (
        zipfile.ZipFile(run / "model.keras") as original,
        zipfile.ZipFile(folder / "model.keras", "w") as copy,
    ):
        config = json.loads(original.read("config.json"))
        config["config"] |= changes
        for member in original.namelist():
            is_config = member == "config.json"
            copy.writestr(member, json.dumps(config) if is_config else original.read(member))
    return folder / "model.keras"


def test_a_checkpoint_that_holds_a_pickle_is_not_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "proof"), "w")

    np.savez(tmp_path / "step-000000001.npz", progress=np.array(Trap()))
    with pytest.raises(UserError, match="no checkpoint"), pytest.warns(InputWarning):
        checkpoints.restore(tmp_path, [])
    assert not (tmp_path / "proof").exists()
