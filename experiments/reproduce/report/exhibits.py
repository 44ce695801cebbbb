"""What a report is made of, whatever its format. All their strings are plain text."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

import matplotlib.figure

from experiments.reproduce.report.estimates import Interval, intervals
from experiments.reproduce.report.results import Missing, Values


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


TableRow = list[str | Cell]


def measured(
    values: Callable[[], Values], quoted: Sequence[float | None] = (None,) * 3, style: str = ".2f"
) -> list[Cell]:
    """A cell for each column of `values()`, or else the reason why they are missing."""
    try:
        pairs = zip(intervals(values()), quoted, strict=True)
    except Missing as missing:
        return [Cell(None, theirs, missing.state, style) for theirs in quoted]
    return [Cell(ours, theirs, style=style) for ours, theirs in pairs]


def estimated(
    find: Callable[[], Interval], quoted: float | None = None, style: str = "+.2f"
) -> Cell:
    """The cell of one difference, or else the reason why it is missing."""
    try:
        return Cell(find(), quoted, style=style)
    except Missing as missing:
        return Cell(None, quoted, missing.state, style)


@dataclasses.dataclass(frozen=True)
class Table:
    """`key` names its files. A `detail` is for the report's second page."""

    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    notes: Sequence[str] = ()
    detail: bool = False


@dataclasses.dataclass(frozen=True)
class Figure:
    """As `Table`. With nothing to draw it has no `plot`, and its notes say why."""

    key: str
    title: str
    plot: matplotlib.figure.Figure | None
    notes: Sequence[str] = ()
    detail: bool = False


def canvas(height: float) -> matplotlib.figure.Figure:
    return matplotlib.figure.Figure((10, height), layout="constrained")


def plotted(
    key: str,
    title: str,
    draw: Callable[[], matplotlib.figure.Figure],
    note: str,
    detail: bool = False,
) -> Figure:
    """The figure that `draw` makes, or else the reason why it cannot."""
    try:
        return Figure(key, title, draw(), [note], detail)
    except Missing as missing:
        return Figure(key, title, None, [missing.sentence], detail)


Exhibit = Table | Figure


class Section(NamedTuple):
    title: str
    paragraphs: Sequence[str]
    exhibits: Sequence[Exhibit] = ()
    detail: bool = False  # whether its paragraphs are for the second page
