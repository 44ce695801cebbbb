"""Reads what a run left in its folder."""

import io
import json
import zipfile

import h5py
import numpy as np
import tensorflow as tf


def events(run, part="train"):
    """What TensorBoard has, as `{tag: {step: value}}`. It must have no step twice."""
    found = {}
    for file in (run / "logs" / part).iterdir():
        for event in tf.compat.v1.train.summary_iterator(str(file)):
            for value in event.summary.value:
                curve = found.setdefault(value.tag, {})
                assert event.step not in curve, f"{part} has {value.tag} twice at {event.step}"
                curve[event.step] = tf.make_ndarray(value.tensor).tolist()
    return found


def last_checkpoint(run):
    with np.load(max((run / "checkpoints").glob("step-*.npz"))) as stored:
        return json.loads(stored["progress"].item()), [stored[n] for n in stored if n != "progress"]


def best_weights(run):
    """The arrays in `model.keras`, read without building the model."""
    with zipfile.ZipFile(run / "model.keras") as archive:
        stored = h5py.File(io.BytesIO(archive.read("model.weights.h5")))
    names = []
    stored.visit(names.append)
    return {name: stored[name][()] for name in names if isinstance(stored[name], h5py.Dataset)}


def outcome(run):
    """All that a resumed run must share with an unbroken one."""
    curves = {part: events(run, part) for part in ("train", "validation")}
    del curves["train"]["articles_per_second"]
    return {"weights": last_checkpoint(run), "best model": best_weights(run), "curves": curves}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
