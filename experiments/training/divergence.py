"""Tells a run that has diverged from one that is only noisy.

A loss has no scale of its own, so it is judged against the first of its phase.
"""

import math
import warnings

from data_pipeline.errors import InputWarning, UserError
from experiments.training.schedule import Progress

_MOST_BAD_STEPS_IN_A_ROW = 20
_DIVERGED, _WORSENED = 10, 2  # times the first loss
_ADVICE = "start another run with a lower `learning_rate`"


class Diverged(UserError):
    """A run that cannot go on, since its loss has soared or its numbers are not finite."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"training diverged, as {cause}: {_ADVICE}")


class Watch:
    """Follows a run's losses, and raises `Diverged`.

    Attributes:
        soaring: How many of the latest steps in a row had a diverged run's loss.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress, self.soaring = progress, 0

    def trained(self, loss: float, applied: bool) -> None:
        progress = self._progress
        progress.dropped += not applied
        progress.dropped_in_a_row = 0 if applied else progress.dropped_in_a_row + 1
        if (count := progress.dropped_in_a_row) >= _MOST_BAD_STEPS_IN_A_ROW:
            raise Diverged(f"the gradient was not finite for {count} steps up to {progress.step}")
        if not applied:
            return
        if progress.first_loss is None:
            progress.first_loss = loss
        progress.recent_loss = 0.9 * (progress.recent_loss or loss) + 0.1 * loss
        self.soaring = self.soaring + 1 if self._exceeds(loss, _DIVERGED) else 0
        if self.soaring >= _MOST_BAD_STEPS_IN_A_ROW:
            raise Diverged(self._rise("loss", loss))

    def validated(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise Diverged(f"the validation loss is {loss} at step {self._progress.step}")
        if self.soaring and self._exceeds(loss, _DIVERGED):  # or else it has only overfitted
            raise Diverged(self._rise("validation loss", loss))

    def phase_ended(self) -> None:
        """Warns if even its best model is far worse than the one that the phase began with."""
        if (
            self._exceeds(best := self._progress.best_loss, _WORSENED)
            and not self._progress.overfitted
        ):
            message = f"{self._rise('loss', best)}: if that is no passing noise, {_ADVICE}"
            warnings.warn(message, InputWarning, stacklevel=2)

    def _exceeds(self, loss: float, times: float) -> bool:
        first = self._progress.first_loss
        return first is not None and loss > times * max(first, 1)  # one batch may be very easy

    def _rise(self, name: str, loss: float) -> str:
        progress = self._progress
        return (
            f"the {name} rose from {progress.first_loss:.3g} to {loss:.3g} by step {progress.step}"
        )
