"""A run's variables and progress, as one `.npz` file for each checkpoint."""

import dataclasses
import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from data_pipeline.errors import InputWarning, UserError
from data_pipeline.files import ZIP_DAMAGE, replacing
from experiments.training.schedule import Progress

if TYPE_CHECKING:
    import keras  # `reproduce` plans from checkpoints before it loads TensorFlow


def path_of(folder: Path, step: int) -> Path:
    return folder / f"step-{step:09}.npz"


def save(folder: Path, progress: Progress, variables: Sequence["keras.Variable"]) -> None:
    """Writes a checkpoint, and keeps the one before it in case this one is later torn."""
    path = path_of(folder, progress.step)
    with replacing(path) as partial:
        values = (variable.numpy() for variable in variables)
        np.savez(partial, *values, progress=json.dumps(dataclasses.asdict(progress)))
    earlier = [other for other in newest_first(folder) if other < path]
    for other in earlier[1:]:
        other.unlink()


def restore(folder: Path, variables: Sequence["keras.Variable"]) -> Progress | None:
    """Loads the newest whole checkpoint into `variables`. None if the run has none yet."""
    paths = newest_first(folder)
    for path in paths:
        with path.open("rb") as file:
            try:
                stored = np.load(file)
                progress = Progress(**json.loads(stored["progress"].item()))
                values = [stored[f"arr_{index}"] for index in range(len(stored) - 1)]
            except (*ZIP_DAMAGE, IndexError):
                message = f"{path} is damaged: trying the one before"
                warnings.warn(message, InputWarning, stacklevel=2)
                continue
        if [value.shape for value in values] != [tuple(each.shape) for each in variables]:
            raise UserError(f"{path} holds the weights of a model with other layers or sizes")
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        return progress
    if paths:
        raise UserError(
            f"no checkpoint in {folder} is whole: start another `run`, which keeps the best "
            f"weights with deats train --init_from={folder.parent}"
        )
    return None


def latest(folder: Path) -> Progress | None:
    """Where a run stands, by its newest whole checkpoint."""
    return next(filter(None, map(progress_in, newest_first(folder))), None)


def progress_in(checkpoint: Path) -> Progress | None:
    try:
        with checkpoint.open("rb") as file, np.load(file) as stored:
            return Progress(**json.loads(stored["progress"].item()))
    except ZIP_DAMAGE:
        return None


def newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("step-*.npz"), reverse=True)
