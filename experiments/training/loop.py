"""The training loop that every model shares."""

import contextlib
import time
from pathlib import Path

import tensorflow as tf

from data_pipeline.corpus import Corpus
from data_pipeline.errors import UserError
from data_pipeline.sampling import BatchOrder, batches_in_turn
from experiments.evaluation import mean_f1
from experiments.training import checkpoints, devices, rows
from experiments.training.monitor import Monitor
from experiments.training.pause import Pause
from experiments.training.protocol import Trainable
from experiments.training.run_folder import RunFolder
from experiments.training.schedule import Progress, learning_rate
from experiments.training.updater import Step, Updater, make_optimizer

_MOST_DROPPED_IN_A_ROW = 20
_SECONDS_BETWEEN_CHECKPOINTS = 300
_SAMPLES_SHOWN = 4


def train(
    model: Trainable,
    corpus: Corpus,
    run: str | Path,
    *,
    minutes: float | None = None,
    until: int | None = None,
    strategy: tf.distribute.Strategy | None = None,
) -> None:
    """Trains `model` as its settings say, or goes on with the run in the folder `run`.

    Afterwards `model` holds the last weights, and the folder's `model.keras` the best.

    Args:
        minutes: Pause after this long. The same call again resumes.
        until: Pause after this step.
        strategy: The one in whose scope `model` was made, if any.
    """
    folder, strategy = RunFolder(run), strategy or tf.distribute.get_strategy()
    folder.check(model, corpus)
    lock = folder.writing() if devices.is_chief(strategy) else contextlib.nullcontext()
    with lock, Pause(minutes, until) as pause:
        _Run(model, corpus, folder, strategy).go(pause)
    if pause.interrupted:
        raise KeyboardInterrupt


class _Run:
    def __init__(
        self, model: Trainable, corpus: Corpus, folder: RunFolder, strategy: tf.distribute.Strategy
    ) -> None:
        self.model, self.corpus, self.folder, self.strategy = model, corpus, folder, strategy
        self.settings = settings = model.settings
        self.chief = devices.is_chief(strategy)
        self.rows = rows.choose(corpus, settings)
        self.order = BatchOrder(self.rows.training, model.lengths(self.rows.training), settings)
        with strategy.scope():
            self.optimizer = make_optimizer(settings, model.trainable_variables)
        # A model's variables include the state of its dropout seeds.
        self.variables = [*model.variables, *self.optimizer.variables]
        restored = checkpoints.restore(folder.checkpoints, self.variables)
        self.progress = restored or Progress(model.phase)
        model.phase = self.progress.phase
        self.monitor = Monitor(folder.logs if self.chief else None, settings)
        self.saved_at = time.monotonic()

    def go(self, pause: Pause) -> None:
        progress, steps, say = self.progress, self.settings.steps, self.monitor.say
        if progress.position >= steps:
            say(f"{self.folder.path} is finished: give --steps above {progress.position} to go on")
            return
        self.announce()
        if self.chief:
            self.folder.record(self.model, self.corpus)
        paused = pause.is_past(progress.step)
        with self.monitor.watching(progress):
            while progress.position < steps and not paused:
                paused = self.train_phase(pause)
        if progress.dropped:
            say(f"{progress.dropped} steps were dropped, as their gradient was not finite")
        if progress.position < steps:
            say(f"paused at step {progress.step}: run the same command again to go on")
        else:
            say(f"finished at step {progress.step}: the best model is {self.folder.model}")

    def announce(self) -> None:
        epochs = self.settings.steps / self.order.steps_per_epoch
        skipped = f" ({self.rows.skipped} empty ones skipped)" if self.rows.skipped else ""
        self.monitor.say(
            f"training on {devices.describe(self.strategy)}: {self.settings.steps:,} steps, "
            f"{epochs:.2f} epochs of {len(self.rows.training):,} articles{skipped}"
        )
        if self.progress.step:
            self.monitor.say(f"resuming at step {self.progress.step}")

    def train_phase(self, pause: Pause) -> bool:
        """Trains to the end of the phase that is due. Tells whether it was asked to pause."""
        model, progress, settings = self.model, self.progress, self.settings
        end = progress.enter_phase(model.phases(), settings.steps)
        model.phase = progress.phase
        batches = model.batches(self.rows.training, self.order.starting_at(progress.step))
        updater = Updater(model, self.optimizer, self.strategy, batches.element_spec)
        for batch in batches:
            rate = learning_rate(settings, progress.position)
            stop = pause.wanted or pause.is_past(progress.step + 1)
            step = updater.step(batch, progress.position / settings.steps, rate, stop)
            self.count(step)
            self.monitor.trained(progress, step.figures | {"learning_rate": rate})
            due = progress.step % settings.validate_every == 0 or progress.position == end
            if due:
                self.validate(updater, end)
            if due or step.stop or self.checkpoint_is_due():
                self.save()
            if step.stop or progress.position == end:
                break
        return step.stop

    def count(self, step: Step) -> None:
        progress = self.progress
        progress.step += 1
        progress.dropped += not step.applied
        progress.dropped_in_a_row = 0 if step.applied else progress.dropped_in_a_row + 1
        if progress.dropped_in_a_row >= _MOST_DROPPED_IN_A_ROW:
            raise UserError(
                f"the gradient was not finite for {_MOST_DROPPED_IN_A_ROW} steps in a row, up to "
                f"step {progress.step}: start another run with a lower --learning_rate"
            )

    def validate(self, updater: Updater, phase_end: int) -> None:
        model, settings, held_out = self.model, self.settings, self.rows.validation
        order = batches_in_turn(model.lengths(held_out), settings.batch_size)
        figures = updater.validate(model.batches(held_out, order))
        best = self.progress.record_validation(figures["loss"], settings.patience, phase_end)
        if not self.chief:
            return
        if best:
            self.folder.keep(model)
        samples = []
        if shown := list(held_out.sample(settings.rouge_size)):
            summaries = [each.sentences for each in model.summarize(row.article for row in shown)]
            figures |= mean_f1(summaries, shown)
            pairs = zip(summaries[:_SAMPLES_SHOWN], shown, strict=False)
            samples = [("\n".join(summary), row.references[0]) for summary, row in pairs]
        self.monitor.validated(self.progress, figures, samples)

    def checkpoint_is_due(self) -> bool:
        """So that a kill loses at most a tenth of the run, or five minutes."""
        tenth = self.progress.step % max(1, self.settings.steps // 10) == 0
        return tenth or time.monotonic() - self.saved_at > _SECONDS_BETWEEN_CHECKPOINTS

    def save(self) -> None:
        if self.chief:
            self.monitor.flush()
            if self.progress.best_loss == float("inf"):
                self.folder.keep(self.model)  # until a phase is validated, its latest is its best
            checkpoints.save(self.folder.checkpoints, self.progress, self.variables)
        self.saved_at = time.monotonic()
