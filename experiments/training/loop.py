"""The training loop that every model shares."""

import contextlib
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from data_pipeline.corpus import Corpus
from data_pipeline.errors import InputWarning
from data_pipeline.modeling.compiling import without_xla
from data_pipeline.modeling.precision import warn_without_unit
from data_pipeline.sampling import BatchOrder, batches_in_turn
from experiments import models
from experiments.evaluation.summaries import mean_f1
from experiments.training import checkpoints, devices, rows
from experiments.training.divergence import Diverged, Watch
from experiments.training.monitor import Monitor
from experiments.training.pause import Pause
from experiments.training.protocol import Trainable
from experiments.training.run_folder import RunFolder
from experiments.training.schedule import Progress, learning_rate
from experiments.training.updater import Figures, Updater, make_optimizer

_SECONDS_BETWEEN_CHECKPOINTS = 300
_SAMPLES_SHOWN = 4
_FIRST_HISTOGRAM = 16  # and then whenever the steps have doubled, and at each validation


def train(
    model: Trainable,
    corpus: Corpus,
    run: str | Path,
    *,
    minutes: float | None = None,
    until: int | None = None,
    strategy: tf.distribute.Strategy | None = None,
    validate_first: bool = False,
    profile: bool = False,
) -> None:
    """Trains `model` as its settings say, or goes on with the run in the folder `run`.

    Afterwards `model` holds the last weights, and the folder's `model.keras` the best.

    Args:
        minutes: Pause after this long. The same call again resumes.
        until: Pause after this step.
        strategy: The one in whose scope `model` was made, if any.
        validate_first: In a new run, let `model` as it is given compete to be the best.
        profile: Trace a few steps for TensorBoard.
    """
    folder, strategy = RunFolder(run), strategy or tf.distribute.get_strategy()
    folder.check(model, corpus)
    chief = devices.is_chief(strategy)
    lock = folder.writing() if chief else contextlib.nullcontext()
    xla = contextlib.nullcontext() if model.settings.xla else without_xla()
    with lock, xla, devices.minding_workers(strategy), Pause(minutes, until) as pause:
        monitor = Monitor(folder.logs if chief else None, model.settings, profile)
        start = Progress(model.phase, validation_due=validate_first)
        _Run(model, corpus, folder, strategy, monitor, start).go(pause)
    if pause.interrupted:
        raise KeyboardInterrupt


class _Run:
    def __init__(
        self,
        model: Trainable,
        corpus: Corpus,
        folder: RunFolder,
        strategy: tf.distribute.Strategy,
        monitor: Monitor,
        start: Progress,
    ) -> None:
        self.model, self.corpus, self.folder, self.strategy = model, corpus, folder, strategy
        self.settings = settings = model.settings
        self.chief, self.monitor = devices.is_chief(strategy), monitor
        # Workers act on a signal only once they have all heard of it, which takes a step.
        self.alone = strategy.cluster_resolver is None
        self.rows = rows.choose(corpus, settings)
        self.order = BatchOrder(self.rows.training, model.lengths(self.rows.training), settings)
        with strategy.scope():
            self.optimizer = make_optimizer(settings, model.trainable_variables)
        # A model's variables include the state of its dropout seeds.
        self.variables = [*model.variables, *self.optimizer.variables]
        self.progress = checkpoints.restore(folder.checkpoints, self.variables) or start
        self.watch = Watch(self.progress)
        model.phase = self.progress.phase
        self.saved_at = time.monotonic()

    def go(self, pause: Pause) -> None:
        progress, steps, say = self.progress, self.settings.steps, self.monitor.say
        if progress.has_reached(steps):
            say(f"{self.folder.path} is finished: give --steps above {progress.position} to go on")
            return
        self.announce()
        if self.chief:
            self.folder.record(self.model, self.corpus)
        paused = pause.is_past(progress.step) and not progress.validation_due
        with self.monitor.watching(progress, type(self.model).__name__):
            while not (progress.has_reached(steps) or paused):
                paused = self.train_phase(pause)
        if progress.dropped:
            say(f"{progress.dropped} steps were dropped, as their gradient was not finite")
        if progress.overfitted:
            say(
                f"the model overfitted: its validation loss is {progress.history[-1]['loss']:.3f} "
                f"and its training loss {progress.recent_loss:.3f}. The best validation loss was "
                f"{progress.best_loss:.3f}: try more data, --init_from, --dropout or fewer --steps"
            )
        if progress.has_reached(steps):
            say(f"finished at step {progress.step}: the best model is {self.folder.model}")
        else:
            say(f"paused at step {progress.step}: run the same command again to go on")

    @property
    def on_plateau(self) -> bool:
        """No early stop fires on it. A run from a trained model, validated at step 0, has none."""
        progress = self.progress
        trained = progress.history[0]["step"] == 0 if progress.history else progress.validation_due
        return progress.step < getattr(self.settings, "plateau", 0) and not trained

    def announce(self) -> None:
        epochs = self.settings.steps / self.order.steps_per_epoch
        skipped = f" ({self.rows.skipped} empty ones skipped)" if self.rows.skipped else ""
        self.monitor.say(
            f"training on {devices.describe(self.strategy)}: {self.settings.steps:,} steps, "
            f"{epochs:.2f} epochs of {len(self.rows.training):,} articles{skipped}"
        )
        for cut in rows.cuts(self.rows.training, self.settings):
            self.monitor.say(cut)
        if self.on_plateau:
            self.monitor.say(
                "with Adagrad a run looks stuck for its first few thousand steps: ROUGE stays low, "
                "and the summaries may be empty. That is healthy while the loss falls"
            )
        warn_without_unit(self.settings.precision)
        if self.progress.step:
            self.monitor.say(f"resuming at step {self.progress.step}")

    def train_phase(self, pause: Pause) -> bool:
        """Trains to the end of the phase that is due. Tells whether it was asked to pause."""
        model, progress, settings = self.model, self.progress, self.settings
        end = progress.enter_phase(model.phases(), settings.steps)
        model.phase = progress.phase
        batches = model.batches(self.rows.training, self.order.starting_at(progress.step))
        updater = Updater(model, self.optimizer, self.strategy, batches.element_spec)
        stream, stop = iter(batches), False
        while not (progress.has_reached(end) or stop):
            if not progress.validation_due:
                stop = self.step(updater, stream, end, pause)
            due = progress.validation_due
            if due and not (self.alone and pause.interrupted):
                self.validate(updater, end, pause)
            elif not due and progress.step >= _FIRST_HISTOGRAM and progress.step.bit_count() == 1:
                self.plot_histograms()
            stop = stop or pause.is_past(progress.step) or (self.alone and pause.interrupted)
            if due or stop or self.checkpoint_is_due():
                self.save()
        if self.chief and progress.has_reached(end):
            self.watch.phase_ended()
        return stop

    def step(self, updater: Updater, batches: Iterator[Any], phase_end: int, pause: Pause) -> bool:
        """Makes one update. Tells whether any worker wants to pause after it."""
        progress, settings = self.progress, self.settings
        rate, share = learning_rate(settings, progress.position), progress.position / settings.steps
        with self.monitor.stepping(progress.step):
            step = updater.step(next(batches), share, rate, pause.wanted)
        progress.step += 1
        self.watch.trained(step.figures["loss"], step.applied)
        self.monitor.trained(progress, step.figures | {"learning_rate": rate}, step.new_shape)
        regular = progress.step % settings.validate_every == 0
        progress.validation_due = regular or progress.position == phase_end
        return step.stop

    def validate(self, updater: Updater, phase_end: int, pause: Pause) -> None:
        """Records a validation, or leaves it due if a signal comes first."""
        measured = None
        with pause.cutting_short() if self.alone else contextlib.nullcontext():
            measured = self.measure(updater)
        if measured:
            figures, samples = measured
            self.watch.validated(figures["loss"])
            self.progress.history.append({"step": self.progress.step, **figures})
            loss, patience = figures["loss"], 0 if self.on_plateau else self.settings.patience
            if self.progress.record_validation(loss, patience, phase_end) and self.chief:
                self.folder.keep(self.model)
            if self.chief:
                self.monitor.validated(self.progress, figures, samples)
            self.plot_histograms()

    def plot_histograms(self) -> None:
        """Always of the same batch, so that only the weights move them."""
        if self.chief and hasattr(self.model, "histograms"):
            held_out = self.rows.validation.sample(self.settings.batch_size)
            (batch,) = self.model.batches(held_out, [np.arange(len(held_out))])
            self.monitor.plot_histograms(self.progress.step, self.model.histograms(batch))

    def measure(self, updater: Updater) -> tuple[Figures, list[tuple[str, str]]]:
        """The validation figures, and on the chief some summaries, each with its reference."""
        model, settings, held_out = self.model, self.settings, self.rows.validation
        order = batches_in_turn(model.lengths(held_out), settings.batch_size)
        figures = updater.validate(model.batches(held_out, order))
        if not (self.chief and (shown := list(held_out.sample(settings.rouge_size)))):
            return figures, []
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # of rare words
            written = model.summarize([row.article for row in shown], **models.scored_as(model))
        summaries = [each.sentences for each in written]
        pairs = zip(summaries[:_SAMPLES_SHOWN], shown, strict=False)
        samples = [("\n".join(summary), row.references[0]) for summary, row in pairs]
        return figures | mean_f1(summaries, shown), samples

    def checkpoint_is_due(self) -> bool:
        """So that a kill loses at most a tenth of the run, or five minutes."""
        tenth = self.progress.step % max(1, self.settings.steps // 10) == 0
        return tenth or time.monotonic() - self.saved_at > _SECONDS_BETWEEN_CHECKPOINTS

    def save(self) -> None:
        if self.chief:
            if not all(np.isfinite(weight).all() for weight in self.model.trainable_variables):
                raise Diverged(f"the weights overflowed by step {self.progress.step}")
            self.monitor.flush()
            if self.progress.best_loss == float("inf") and not self.watch.soaring:
                self.folder.keep(self.model)  # until a phase is validated, its latest is its best
            self.folder.save(self.progress, self.variables)
        self.saved_at = time.monotonic()
