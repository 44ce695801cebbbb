"""Trains, forks, adopts and loads a `Run`. This module loads TensorFlow."""

import functools
import math
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import keras

from data_pipeline.errors import UserError
from data_pipeline.files import PARTIAL
from experiments import models
from experiments.reproduce import store
from experiments.reproduce.runs import Run, latest
from experiments.reproduce.variants import VARIANTS
from experiments.training import checkpoints, devices, loop, start
from experiments.training.run_folder import RunFolder
from experiments.training.schedule import Progress
from experiments.training.updater import make_optimizer


def train(run: Run, deadline: float) -> None:
    """Trains until the run is finished, which leaves its outcome, or until `deadline`."""
    with devices.default_strategy().scope():
        model = _untrained(run)
    folder = RunFolder(run.folder)
    folder.check(model, run.corpus)
    if not run.step:
        run.fork.unlink(missing_ok=True)  # it was an earlier run's
        if run.trunk and run.trunk.has_fork:
            with folder.writing():
                folder.record(model, run.corpus)
                store.copy(run.trunk.fork, _checkpoint(run, run.trunk.fork_step))
    try:
        _go(run, model, deadline)
    except loop.Diverged:
        store.save(run.outcome, loss=math.nan, dropped=0)
    else:
        if progress := _finished(run):
            if not folder.model.exists():
                folder.keep(model)  # a fork that never beat its trunk's best
            loss = progress.best_loss
            if run.abstractive and progress.history:  # a run of the first release has none
                loss = progress.history[-1]["likelihood_loss"]
            store.save(run.outcome, loss=loss, dropped=progress.dropped)


def _go(run: Run, model: Any, deadline: float) -> None:
    def go(until: int | None = None) -> None:
        minutes, strategy = (deadline - time.time()) / 60, devices.default_strategy()
        loop.train(model, run.corpus, run.folder, minutes=minutes, until=until, strategy=strategy)

    if run.step < run.fork_step:
        print(f"{run.name} will pause at step {run.fork_step} to keep a fork", file=sys.stderr)
        go(until=run.fork_step)
    if (checkpoint := _checkpoint(run, run.fork_step)).exists():
        store.copy(checkpoint, run.fork)
    if time.time() < deadline and not _finished(run):
        go()


def adopt(run: Run, source: Path) -> None:
    """Copies the finished run in `source`, if its model and vocabulary are also those of `run`."""
    model, folder = _untrained(run), RunFolder(source)
    folder.check(model, run.corpus)
    if replaced := (folder.architecture() or {})["config"].keys() - model.get_config().keys():
        raise UserError(f"{source} has its own {min(replaced)}: add it as a row with --system")
    partial = run.folder.with_name(PARTIAL + run.name)
    shutil.rmtree(partial, ignore_errors=True)
    shutil.copytree(source, partial, ignore=shutil.ignore_patterns(run.results.name))
    RunFolder(run.folder).config()  # refuses to replace a model whose checkpoints were deleted
    run.fork.unlink(missing_ok=True)  # it was another run's
    shutil.rmtree(run.folder, ignore_errors=True)  # a start that left no checkpoint
    partial.rename(run.folder)


def load(run: Run) -> Any:
    """The weights that are tabulated: an abstractive model's last, and an extractor's best."""
    if run.abstractive:
        return _last(run.folder.resolve(), run.outcome.stat().st_mtime_ns)
    return models.load(str(run.folder))


@functools.lru_cache(maxsize=4)  # a model keeps its traced search
def _last(path: Path, finished_at: int) -> Any:
    folder = RunFolder(path)
    if not (architecture := folder.architecture()):
        raise UserError(f"{path} has lost its checkpoints: delete it, and it is trained again")
    models.kind_of(architecture)  # registers its classes
    model = keras.saving.deserialize_keras_object(architecture)
    optimizer = make_optimizer(model.settings, model.trainable_variables)
    progress = checkpoints.restore(folder.checkpoints, [*model.variables, *optimizer.variables])
    if not progress or progress.step < model.settings.steps:
        raise UserError(f"{path} has lost its last checkpoint: delete its results to train it on")
    model.phase = progress.phase
    return model


def _untrained(run: Run) -> Any:
    return start.new(models.TRAINABLE[VARIANTS[run.variant].kind], run.settings, run.corpus, None)


def _finished(run: Run) -> Progress | None:
    progress = latest(run.folder)
    return progress if progress and progress.has_reached(run.settings.steps) else None


def _checkpoint(run: Run, step: int) -> Path:
    return checkpoints.path_of(RunFolder(run.folder).checkpoints, step)
