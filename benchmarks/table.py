"""The figures of the table, and how a row prints."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

HEADER = "| work | ours | beside | result | target |\n|---|---|---|---|---|"


def _digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


class Figure(NamedTuple):
    """Some timings of one system, and its peak memory in GB."""

    values: Sequence[float]
    unit: str
    peak: float | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def over(self, other: "Figure") -> float:
        """The median of the ratios. Timings in the same place are of the same articles."""
        pairs = zip(self.values, other.values, strict=True)
        return statistics.median(own / others for own, others in pairs)

    def __str__(self) -> str:
        text = f"{_digits(self.median)} {self.unit}"
        if len(self.values) > 1:
            text += f" ({_digits(min(self.values))} to {_digits(max(self.values))})"
        return text if self.peak is None else f"{text}, {self.peak:.2f} GB"


class Measurement(NamedTuple):
    """A line of the table. `form` prints its `result`, which may have a `minimum` or `maximum`."""

    work: str
    ours: Figure | str
    beside: str = ""
    result: float = 0
    form: str = ""
    minimum: float | None = None
    maximum: float | None = None

    def __str__(self) -> str:
        cells = (
            self.work,
            str(self.ours),
            self.beside,
            self.form.format(self.result),
            self._target(),
        )
        return f"| {' | '.join(cells)} |"

    def _target(self) -> str:
        if self.minimum is not None:
            words, bound, met = "at least", self.minimum, self.result >= self.minimum
        elif self.maximum is not None:
            words, bound, met = "at most", self.maximum, self.result <= self.maximum
        else:
            return ""
        return f"{words} {self.form.format(bound)}: {'met' if met else '**missed**'}"


def versus(
    work: str, ours: Figure, peer: str, theirs: Figure, minimum: float | None = None
) -> Measurement:
    return Measurement(work, ours, f"{peer}: {theirs}", ours.over(theirs), "{:.2f}×", minimum)
