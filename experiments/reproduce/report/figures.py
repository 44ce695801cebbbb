"""The report's plots."""

import hashlib
import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from experiments.reproduce.report.cells import Rows
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.units import Unit

_CURVES = {
    "likelihood_loss": "validation loss per token",
    "rouge-1": "validation ROUGE-1",
    "importance": "mean α",
}
_WORDS = 60  # of Fig. 3
_UNDATED = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


def of_table(make: Callable[[Results], Rows], results: Results, across: str, lines: str) -> Figure:
    """A panel for each ROUGE column of a table, by its column `across`, with one for `lines`."""
    header, *body = make(results)
    records: list[dict[Any, Any]] = [dict(zip(header, row, strict=True)) for row in body]
    columns = [str(name) for name in header if str(name).startswith("ROUGE")]
    if missing := [each[columns[0]].text for each in records if not each[columns[0]].value]:
        raise Missing(missing[0], "some of its points have no figure")
    places = list(dict.fromkeys(each[across] for each in records))
    labels = list(dict.fromkeys(each[lines] for each in records))
    figure = _canvas(3.4)
    for axes, column in zip(figure.subplots(1, len(columns)), columns, strict=True):
        for number, label in enumerate(labels):
            mean, low, high, _ = np.transpose(
                [x[column].value for x in records if x[lines] == label]
            )
            shifted = np.arange(len(places)) + (number - (len(labels) - 1) / 2) / 14
            bars, style = np.abs([mean - low, high - mean]), f"{'os^Dv'[number]}-"
            axes.errorbar(shifted, mean, bars, fmt=style, markersize=4, label=label)
        axes.set(title=column, xlabel=across, xticks=range(len(places)), xticklabels=places)
    return _with_legend(figure)


def importance(results: Results) -> Figure:
    """Fig. 3: α on the opening words of a story, stage by stage."""
    told = results.of("deats", "stories").records[0]
    alpha, words = told["importance"][:, :_WORDS], told["words"][:_WORDS]
    figure = _canvas(2.8)
    axes = figure.subplots()
    image = axes.imshow(alpha, "Blues", vmin=0, aspect="auto", interpolation="none")
    figure.colorbar(image, label="α", pad=0.01)
    axes.set(ylabel="stage", yticks=range(len(alpha)), yticklabels=range(1, len(alpha) + 1))
    axes.set_xticks(range(len(words)), words, rotation=90, fontsize=9, parse_math=False)
    return figure


def curves(units: Sequence[Unit]) -> Figure:
    """The validations of `units`, finished or not."""
    drawn = {unit.name: curve for unit in units if (curve := unit.training.get("curve"))}
    known = {field for curve in drawn.values() for field in curve[0]}
    labels = _CURVES if "likelihood_loss" in known else {"loss": "validation loss"} | _CURVES
    if not (fields := [field for field in labels if field in known]):
        raise Missing("not run", "no run has been validated")
    figure = _canvas(3.4)
    for axes, field in zip(figure.subplots(1, len(fields), squeeze=False)[0], fields, strict=True):
        for number, (name, curve) in enumerate(drawn.items()):
            if points := [(each["step"], each[field]) for each in curve if field in each]:
                axes.plot(*zip(*points, strict=True), "o-", c=f"C{number}", ms=3, label=name)
        axes.set(xlabel="step", ylabel=labels[field])
        axes.locator_params(axis="x", nbins=4)
    return _with_legend(figure)


def _canvas(height: float) -> Figure:
    return Figure((10, height), layout="constrained")


def _with_legend(figure: Figure) -> Figure:
    lines = figure.axes[0].get_legend_handles_labels()
    figure.legend(*lines, loc="outside right upper", frameon=False)
    return figure


def digest(plot: Figure) -> str:
    """A hash of the labels and the numbers that `plot` shows."""
    shown: list[object] = []
    for axes in plot.axes:
        arrays: list[object] = [line.get_xydata() for line in axes.lines]
        arrays += [image.get_array() for image in axes.images]
        shown += [axes.get_title(), axes.get_xlabel(), axes.get_ylabel()]
        shown += [axes.get_legend_handles_labels()[1]]
        shown += [np.round(np.asarray(each, float), 4).tolist() for each in arrays]
    return hashlib.sha256(repr(shown).encode()).hexdigest()


def rendered(plot: Figure, kind: str) -> bytes:
    """The same plot always gives the same bytes. A PNG holds its `digest`."""
    file, source = io.BytesIO(), {"Source": digest(plot)} if kind == "png" else {}
    plot.savefig(file, format=kind, dpi=130, metadata=_UNDATED[kind] | source)
    plot.set_layout_engine("none")  # or each drawing would move it a little
    return file.getvalue()
