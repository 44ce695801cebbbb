"""Shows a run as it goes: a progress bar, lines on standard error, and TensorBoard."""

import contextlib
import datetime
import html
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import rich.console
import rich.progress
import tensorflow as tf

from data_pipeline.settings import TrainingSettings
from experiments.training.devices import has_gpu
from experiments.training.schedule import Progress
from experiments.training.updater import Figures

_STEPS_BEFORE_ESTIMATE = 10
_MOST_POINTS = 5000  # on a training curve
_DAY = 24 * 60 * 60


class Monitor:
    """Follows a run. With no `logs` folder, as on a second worker, it is silent."""

    def __init__(self, logs: Path | None, settings: TrainingSettings) -> None:
        self._logs, self._steps, self._batch_size = logs, settings.steps, settings.batch_size
        self._console = rich.console.Console(file=sys.stderr, quiet=not logs, soft_wrap=True)
        self._bar = rich.progress.Progress(
            "{task.description}",
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
            refresh_per_second=2,
            speed_estimate_period=300,
        )
        self._writers: dict[str, tf.summary.SummaryWriter] = {}
        self._durations: list[float] = []

    def say(self, message: str) -> None:
        self._console.print(message, markup=False, highlight=False, emoji=False)

    @contextlib.contextmanager
    def watching(self, progress: Progress) -> Iterator[None]:
        self._task = self._bar.add_task("starting", total=self._steps, completed=progress.position)
        self._clock = time.monotonic()
        with self._bar, contextlib.ExitStack() as stack:
            for name in ("train", "validation"):
                writer = tf.summary.create_noop_writer()
                if self._logs:
                    writer = tf.summary.create_file_writer(str(self._logs / name))
                self._writers[name] = stack.enter_context(contextlib.closing(writer))
            yield

    def trained(self, progress: Progress, figures: Figures) -> None:
        seconds, self._clock = time.monotonic() - self._clock, time.monotonic()
        label = f"{progress.phase}: loss {figures['loss']:.3f}"
        self._bar.update(self._task, completed=progress.position, description=label)
        if progress.step % -(-self._steps // _MOST_POINTS) == 0:
            speed = {"articles_per_second": self._batch_size / seconds}
            self._plot("train", progress.step, figures | speed)
        if len(self._durations) < _STEPS_BEFORE_ESTIMATE:
            self._durations.append(seconds)
            if len(self._durations) == _STEPS_BEFORE_ESTIMATE:
                self._estimate(self._steps - progress.position)

    def validated(
        self, progress: Progress, figures: Figures, samples: Sequence[tuple[str, str]]
    ) -> None:
        """`samples` are summaries, each with its reference."""
        self._plot("validation", progress.step, figures)
        with self._writers["validation"].as_default(progress.step):
            for number, sample in enumerate(samples, 1):
                # TensorBoard reads Markdown, which leaves the inside of a <pre> block alone.
                cells = [f"<pre>{html.escape(text)}</pre>" for text in sample]
                tf.summary.text(f"sample {number}", [["summary", "reference"], cells])
        shown = (f"{name} {x:.3f}" for name, x in figures.items() if name.startswith(("loss", "r")))
        self.say(f"step {progress.step} ({progress.phase}): validation {', '.join(shown)}")
        self._clock = time.monotonic()

    def flush(self) -> None:
        for writer in self._writers.values():
            writer.flush()

    def _plot(self, writer: str, step: int, figures: Figures) -> None:
        with self._writers[writer].as_default(step):
            for name, value in figures.items():
                tf.summary.scalar(name, value)

    def _estimate(self, steps_left: int) -> None:
        seconds = statistics.median(self._durations)
        left = datetime.timedelta(seconds=round(seconds * steps_left))
        self.say(f"{self._batch_size / seconds:.1f} articles a second: about {left} to go")
        if left.total_seconds() > _DAY and not has_gpu():
            self.say("that is long for a CPU: --preset=cpu takes about an hour")
