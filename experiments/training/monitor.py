"""Shows a run as it goes: a progress bar, lines on standard error, and TensorBoard."""

import contextlib
import dataclasses
import datetime
import statistics
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import rich.console
import rich.progress
import tensorflow as tf

from data_pipeline.errors import printable
from data_pipeline.modeling.settings import TrainingSettings
from experiments.training.curves import Curves, record_settings, tracing
from experiments.training.devices import has_gpu
from experiments.training.schedule import Progress
from experiments.training.updater import Figures

_STEPS_OF_WARM_UP = 10
_STEPS_TIMED, _SECONDS_TIMED = 60, 90  # either is enough for an estimate
_STEPS_TRACED = 5
_MOST_POINTS = 5000  # on a training curve
_DAY = 24 * 60 * 60


def typical_step(durations: Sequence[float]) -> float | None:
    """The seconds that a step takes, once enough are timed. The first ones run cold."""
    enough = len(durations) >= _STEPS_TIMED or sum(durations) >= _SECONDS_TIMED
    if not enough or len(durations) < _STEPS_OF_WARM_UP:
        return None
    return statistics.median(durations[len(durations) // 2 :])


class Monitor:
    """Follows a run. With no `logs` folder, as on a second worker, it is silent."""

    def __init__(self, logs: Path | None, settings: TrainingSettings, profile: bool) -> None:
        self._logs, self._settings = logs, settings
        self._steps, self._batch_size = settings.steps, settings.batch_size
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
        self._curves: dict[str, Curves] = {}
        self._profile, self._traced, self._trace = profile, range(0), contextlib.ExitStack()
        self._durations: list[float] = []
        self._estimated = False

    def say(self, message: str) -> None:
        self._console.print(printable(message), markup=False, highlight=False, emoji=False)

    @contextlib.contextmanager
    def watching(self, progress: Progress, model: str) -> Iterator[None]:
        self._task = self._bar.add_task("starting", total=self._steps, completed=progress.position)
        self._clock = time.monotonic()
        if self._profile:  # past the first steps, which trace and compile
            warm_up = min(_STEPS_OF_WARM_UP, (self._steps - progress.position) // 2)
            self._traced = range(progress.step + warm_up, progress.step + warm_up + _STEPS_TRACED)
        if self._logs:
            record_settings(self._logs, {"model": model, **dataclasses.asdict(self._settings)})
        with self._bar, self._trace, contextlib.ExitStack() as stack:
            # A killed run may have plotted steps after its checkpoint, which now come again.
            kept = {"train": progress.step, "validation": progress.step - progress.validation_due}
            for name, last_step in kept.items():
                if self._logs:
                    self._curves[name] = Curves(self._logs / name, last_step)
                    stack.callback(self._curves[name].close)
            yield

    @contextlib.contextmanager
    def stepping(self, step: int) -> Iterator[None]:
        """Surrounds the work of the update that follows `step`, in case it is to be traced."""
        if self._logs and step in self._traced[:1]:
            self._trace.callback(self.say, f"the trace is in {self._logs / 'profile'}")
            self._trace.enter_context(tracing(self._logs / "profile"))
        with tf.profiler.experimental.Trace("train", step_num=step + 1, _r=1):
            yield
        if step in self._traced[-1:]:
            self._trace.close()

    def trained(self, progress: Progress, figures: Figures, compiled: bool) -> None:
        """A step that `compiled` a new shape of batch is left out of the estimate."""
        seconds, self._clock = time.monotonic() - self._clock, time.monotonic()
        label = f"{progress.phase}: loss {figures['loss']:.3f}"
        self._bar.update(self._task, completed=progress.position, description=label)
        if self._logs and progress.step % -(-self._steps // _MOST_POINTS) == 0:
            speed = {"articles_per_second": self._batch_size / seconds}
            self._curves["train"].add(progress.step, figures | speed)
        if not (self._estimated or compiled):
            self._durations.append(seconds)
            if typical := typical_step(self._durations):
                self._estimate(typical, self._steps - progress.position)

    def validated(
        self, progress: Progress, figures: Figures, samples: Sequence[tuple[str, str]]
    ) -> None:
        """`samples` are summaries, each with its reference."""
        self._curves["validation"].add(progress.step, figures, samples)
        shown = [f"{name} {x:.3f}" for name, x in figures.items() if name.startswith(("loss", "r"))]
        best = ": the best so far" if figures["loss"] == progress.best_loss else ""
        self.say(f"step {progress.step} ({progress.phase}): validation {', '.join(shown)}{best}")
        self._clock = time.monotonic()

    def plot_histograms(self, step: int, values: Mapping[str, tf.Tensor]) -> None:
        self._curves["validation"].add_histograms(step, values)
        self._clock = time.monotonic()

    def flush(self) -> None:
        for curves in self._curves.values():
            curves.flush()

    def _estimate(self, seconds: float, steps_left: int) -> None:
        self._estimated = True
        left = datetime.timedelta(seconds=round(seconds * steps_left))
        self.say(f"{self._batch_size / seconds:.1f} articles a second: about {left} to go")
        if left.total_seconds() > _DAY and not has_gpu():
            self.say("that is long for a CPU: --preset=cpu takes about an hour")
