"""Trains, forks, adopts and loads a `Run`. This module loads TensorFlow."""

import filecmp
import math
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import keras

from data_pipeline.errors import UserError
from data_pipeline.files import PARTIAL, read_record
from data_pipeline.vocabulary import Vocabulary
from experiments import models
from experiments.reproduce import store
from experiments.reproduce.runs import Run, latest
from experiments.reproduce.study import Study
from experiments.reproduce.variants import VARIANTS
from experiments.training import checkpoints, devices, loop, start
from experiments.training.run_folder import RunFolder
from experiments.training.schedule import Progress
from experiments.training.updater import make_optimizer


def train(run: Run, deadline: float) -> None:
    """Trains until the run is finished, which leaves its outcome, or until `deadline`."""
    with devices.default_strategy().scope():
        model = untrained(run)
    folder = RunFolder(run.folder)
    folder.check(model, run.corpus)
    if not run.step:
        run.fork.unlink(missing_ok=True)  # it was an earlier run's
        if run.parent and run.parent.has_fork:
            with folder.writing():
                folder.record(model, run.corpus)
                store.copy(run.parent.fork, _checkpoint(run, run.parent.fork_step))
    try:
        _go(run, model, deadline)
    except loop.Diverged:
        store.save(run.outcome, loss=math.nan, dropped=0)
    else:
        if progress := _finished(run):
            if not folder.model.exists():
                folder.keep(model)  # a fork that never beat its parent's best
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


def adopt(study: Study, variant: str, source: Path) -> None:
    """Copies the finished run in `source` into the study, unless that was done before."""
    if not (progress := latest(source)):
        raise UserError(f"--adopt names {source}, which has no checkpoint: expected a run folder")
    folder, seeds = RunFolder(source), study.seeds_of(variant)
    seed = read_record(folder.config_file)["settings"]["seed"]
    run = study.run(variant, seed if seed in seeds else None)
    run.check(source)
    if not progress.has_reached(run.settings.steps):
        raise UserError(
            f"{source} is at step {progress.step} of {run.settings.steps}: expected a finished run"
        )
    if run.step:
        ours = checkpoints.newest_first(RunFolder(run.folder).checkpoints)[0]
        if not filecmp.cmp(checkpoints.newest_first(folder.checkpoints)[0], ours):
            raise UserError(f"{run.folder} holds another run than {source}: delete it first")
        return
    model = untrained(run)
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
    if not run.abstractive:
        return models.load(str(run.folder))
    folder = RunFolder(run.folder)
    if not (architecture := folder.architecture()):
        raise UserError(f"{run.folder} has lost its checkpoints: delete it to train it again")
    models.kind_of(architecture)  # registers its classes
    model = keras.saving.deserialize_keras_object(architecture)
    optimizer = make_optimizer(model.settings, model.trainable_variables)
    progress = checkpoints.restore(folder.checkpoints, [*model.variables, *optimizer.variables])
    if not progress or progress.step < model.settings.steps:
        raise UserError(f"{run.folder} has lost its last checkpoint: delete its results to go on")
    model.phase = progress.phase
    return model


def untrained(run: Run) -> Any:
    """A run that has begun keeps its vocabulary, and a fork has that of its parent."""
    kind = models.TRAINABLE[VARIANTS[run.variant].kind]
    for each in filter(None, (run, run.parent)):
        if architecture := RunFolder(each.folder).architecture():
            words = Vocabulary.from_text(architecture["config"]["vocabulary"])
            return kind.build(run.settings, words)
    return start.new(kind, run.settings, run.corpus, None)


def _finished(run: Run) -> Progress | None:
    progress = latest(run.folder)
    return progress if progress and progress.has_reached(run.settings.steps) else None


def _checkpoint(run: Run, step: int) -> Path:
    return checkpoints.path_of(RunFolder(run.folder).checkpoints, step)
