"""Where a run stands, and what follows from that: its phase, its learning rate, its end."""

import dataclasses
import math

from data_pipeline.modeling.settings import TrainingSettings


@dataclasses.dataclass
class Progress:
    """All that a run must remember beside its variables.

    Attributes:
        phase: The model's phase, which never goes back.
        step: Batches seen.
        skipped: Steps that early stops left out of the schedule.
        best_loss: The lowest validation loss in this phase, or since the one that overfitted.
        bad_validations: Validations since that one.
        dropped: Steps whose gradient was not finite, and `dropped_in_a_row` the latest run of them.
        validation_due: Whether this step is still to be validated, which a signal may put off.
        first_loss: The loss of this phase's first batch, by which divergence is judged.
        recent_loss: A moving average of the training loss.
        history: Each validation's `step` and figures, so that a checkpoint holds its own curves.
    """

    phase: str
    step: int = 0
    skipped: int = 0
    best_loss: float = math.inf
    bad_validations: int = 0
    dropped: int = 0
    dropped_in_a_row: int = 0
    validation_due: bool = False
    first_loss: float | None = None
    recent_loss: float | None = None
    history: list[dict[str, float]] = dataclasses.field(default_factory=list)

    @property
    def position(self) -> int:
        """The place in the schedule, from 0 to `--steps`."""
        return self.step + self.skipped

    @property
    def overfitted(self) -> bool:
        """Whether the last validation loss is over twice the training loss, and not tiny."""
        if not self.history or self.recent_loss is None:
            return False
        return self.history[-1]["loss"] > 2 * max(self.recent_loss, 0.25)

    def has_reached(self, position: int) -> bool:
        """Whether all is done up to `position`, its validation included."""
        return self.position >= position and not self.validation_due

    def enter_phase(self, phases: dict[str, float], steps: int) -> int:
        """Moves to the phase that is due, and gives the position at which it ends."""
        names = list(phases)
        ends = [int(phases[name] * steps + 1e-6) for name in names[1:]] + [steps]
        current = names.index(self.phase) if self.phase in names else len(names) - 1
        index = next(i for i in range(current, len(names)) if not self.has_reached(ends[i]))
        if names[index] != self.phase:
            # A new phase has another loss, so its best starts anew. But weights that have
            # overfitted must still beat the best before them.
            self.best_loss = self.best_loss if self.overfitted else math.inf
            self.phase, self.bad_validations, self.first_loss = names[index], 0, None
        return max(ends[index], self.position)

    def record_validation(self, loss: float, patience: int, phase_end: int) -> bool:
        """Tells whether `loss` is the best so far. Out of patience, skips to the phase's end."""
        self.validation_due = False
        if loss < self.best_loss:
            self.best_loss, self.bad_validations = loss, 0
            return True
        self.bad_validations += 1
        if 0 < patience <= self.bad_validations:
            self.skipped, self.bad_validations = phase_end - self.step, 0
        return False


def learning_rate(settings: TrainingSettings, position: int) -> float:
    rate = settings.learning_rate * min(1, (position + 1) / max(1, settings.warmup_steps))
    start = settings.decay_from * settings.steps
    if settings.decay == "cosine" and position > start:
        rate *= (1 + math.cos(math.pi * (position - start) / (settings.steps - start))) / 2
    return rate
