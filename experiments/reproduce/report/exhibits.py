"""What a report is made of, whatever its format. All their strings are plain text."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

import matplotlib.figure
import numpy as np
from numpy.typing import NDArray

from experiments.reproduce.report.results import Missing
from experiments.scoring.bootstrap import Estimate, resampled_means

Values = NDArray[np.float64]  # a row for each document


class Interval(NamedTuple):
    """A mean over documents, and the ends of its 95% bootstrap interval."""

    mean: float
    low: float
    high: float


def intervals(values: Values) -> list[Interval]:
    """One for each column of `[D, N]`, or the one of `[D]`."""
    estimate = Estimate.of(resampled_means(values.reshape(len(values), -1)))
    return [Interval(*map(float, each)) for each in zip(*estimate, strict=True)]


@dataclasses.dataclass(frozen=True)
class Cell:
    """Our figure beside a paper's. `text` is a figure's marks, or says why there is none."""

    value: Interval | float | None = None
    quoted: float | None = None
    text: str = ""
    style: str = ".2f"

    def number(self, value: float) -> str:
        return format(value, self.style)

    @property
    def ours(self) -> str:
        value = self.value.mean if isinstance(self.value, Interval) else self.value
        return f"{'' if value is None else self.number(value)} {self.text}".strip()

    @property
    def interval(self) -> str:
        if not isinstance(self.value, Interval):
            return ""
        return f"[{self.number(self.value.low)}, {self.number(self.value.high)}]"

    @property
    def theirs(self) -> str:
        return "" if self.quoted is None else f"quoted: {self.number(self.quoted)}"

    def __str__(self) -> str:
        ours = f"{self.ours} {self.interval}".strip()
        return f"{ours} ({self.theirs})" if ours and self.theirs else ours or self.theirs


Row = list[str | Cell]


def measured(
    values: Callable[[], Values], quoted: Sequence[float | None] = (None,) * 3, style: str = ".2f"
) -> list[Cell]:
    """A cell for each column of `values()`, or else the reason why they are missing."""
    try:
        pairs = zip(intervals(values()), quoted, strict=True)
    except Missing as missing:
        return [Cell(None, theirs, missing.state, style) for theirs in quoted]
    return [Cell(ours, theirs, style=style) for ours, theirs in pairs]


@dataclasses.dataclass(frozen=True)
class Table:
    """`key` names its files. One that `shows_text` of articles is left out of `results.md`."""

    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    notes: Sequence[str] = ()
    shows_text: bool = False


@dataclasses.dataclass(frozen=True)
class Figure:
    """As `Table`. With nothing to draw it has no `plot`, and its notes say why."""

    key: str
    title: str
    plot: matplotlib.figure.Figure | None
    notes: Sequence[str] = ()
    shows_text: bool = False


def canvas(height: float) -> matplotlib.figure.Figure:
    return matplotlib.figure.Figure((10, height), layout="constrained")


def plotted(
    key: str,
    title: str,
    draw: Callable[[], matplotlib.figure.Figure],
    note: str,
    shows_text: bool = False,
) -> Figure:
    """The figure that `draw` makes, or else the reason why it cannot."""
    try:
        return Figure(key, title, draw(), [note], shows_text)
    except Missing as missing:
        return Figure(key, title, None, [missing.sentence], shows_text)


Exhibit = Table | Figure


class Section(NamedTuple):
    title: str
    paragraphs: Sequence[str]
    exhibits: Sequence[Exhibit] = ()
