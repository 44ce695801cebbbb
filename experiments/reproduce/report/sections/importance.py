"""The DEATS paper's Fig. 3, and whether α is saturated."""

from functools import partial
from typing import Any

import matplotlib.figure
import numpy as np
from numpy.typing import NDArray

from experiments.reproduce.report.exhibits import Section, canvas, plotted
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.units import SATURATED
from experiments.tables import Cell, Table, TableRow

Alpha = NDArray[np.float32]  # `[stages, S]`


def section(results: Results) -> Section:
    figure = plotted(
        "figure-3-positions",
        "Fig. 3. Importance weights over whole articles",
        partial(_draw, results),
        "α is the weight that the secondary encoder gives each word of the article, anew every K "
        "words of the summary. Each panel is a test article, as DEATS follows its reference.",
    )
    return Section("DEATS: importance weights", [], [figure, _saturation(results)])


def _saturation(results: Results) -> Table:
    rows: list[TableRow] = []
    note = (
        "Means over the articles that reach each stage, for the first seed. The weight that moves "
        "is half the summed change in α from the stage before, once each stage's α is scaled to "
        "sum to 100. C^d is zero in the first stage."
    )
    try:
        probe = results.of("deats", "probe").records[0]
    except Missing as missing:
        note = missing.sentence
    else:
        for stage in np.flatnonzero(np.isfinite(probe["mean"]).any(axis=0)):
            reached = np.isfinite(probe["mean"][:, stage])
            row: TableRow = [str(stage + 1), Cell(int(reached.sum()), style="d")]
            for name, style in {
                "mean": ".4f",
                "deviation": ".4f",
                "low": ".2f",
                "high": ".2f",
            }.items():
                row.append(Cell(probe[name][reached, stage].mean(dtype=float), style=style))
            moved = probe["moved"][reached, stage - 1].mean(dtype=float) if stage else None
            rows.append([*row, Cell(moved)])
    header = ["Stage", "Articles", "Mean α", "Standard deviation over words"]
    header += [f"Under {SATURATED}, %", f"Over {1 - SATURATED}, %", "Weight that moves, %"]
    return Table("saturation", "Is α saturated?", header, rows, [note], detail=True)


def drawn(results: Results) -> dict[int, Alpha]:
    """The α of the articles to draw, by their index among those probed."""
    probe = results.of("deats", "probe").records[0]
    trimmed = (x[np.isfinite(x[:, 0])][:, np.isfinite(x[0])] for x in probe["alpha"])
    return dict(zip(probe["drawn"].tolist(), trimmed, strict=True))


def shade(axes: Any, alpha: Alpha, darkest: float) -> Any:
    stages = range(len(alpha))
    axes.set(ylabel="stage", yticks=stages, yticklabels=[str(stage + 1) for stage in stages])
    return axes.imshow(alpha, "Blues", vmin=0, vmax=darkest, aspect="auto", interpolation="none")


def _draw(results: Results) -> matplotlib.figure.Figure:
    shown = drawn(results)
    figure = canvas(0.6 + 1.3 * len(shown))
    panels = figure.subplots(len(shown), squeeze=False)[:, 0]
    darkest = max(alpha.max() for alpha in shown.values())
    images = [shade(*each, darkest) for each in zip(panels, shown.values(), strict=True)]
    panels[-1].set_xlabel("position in the article")
    figure.colorbar(images[0], ax=panels, label="α", pad=0.01)
    return figure
