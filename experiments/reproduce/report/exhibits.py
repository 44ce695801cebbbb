"""What a report is made of, whatever its format. All their strings are plain text."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

import matplotlib.figure

from experiments.reproduce.report.results import Missing
from experiments.scoring.estimates import Interval, Values, levels
from experiments.tables import Cell, Table


def measured(
    values: Callable[[], Values],
    quoted: Sequence[float | None] = (None,) * 3,
    style: str = ".2f",
    most: float = 100,
) -> list[Cell]:
    """A cell for each column of `values()`, or else the reason why they are missing."""
    try:
        pairs = zip(levels(values(), most), quoted, strict=True)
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
