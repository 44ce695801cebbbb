"""The AES paper's Tables 1 to 3 and its Fig. 3."""

import dataclasses
from collections.abc import Sequence
from functools import partial

import matplotlib.figure
import numpy as np
from numpy.typing import NDArray
from scipy import stats

from data_pipeline.rouge import MEASURES
from experiments.reproduce.report import published
from experiments.reproduce.report.exhibits import Exhibit, Section, canvas, measured, plotted
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.variants import AES_BYTE_LIMITS, EXTRACTIVE
from experiments.scoring.estimates import Values, levels
from experiments.tables import Cell, Table, TableRow

SYSTEMS = {"lead": "LEAD"} | {name: variant.label for name, variant in EXTRACTIVE.items()}
_BASELINES = ("lead", "nn-se")
_STATISTICS = {"recall": "recall", "f1": "F1"}
_LENGTHS = ("1–10", "11–20", "21–30", "31–40", "41–50", "over 50")  # in sentences
_PLOTTED = ("rouge-1", "rouge-l")

Groups = dict[str, NDArray[np.bool_]]


def section(results: Results) -> Section:
    data = results.data
    rows = "the CNN rows" if data["has_cnn"] else "all rows, as the corpus has none marked as CNN's"
    opening = (
        f"The extractors are trained and scored on {rows}: {data['aes_test_rows']:,} test "
        "articles. A summary is three sentences. The paper does not name its measure, and its "
        "LEAD is too high to be F1, so its figures are quoted beside our recall."
    )
    figure = plotted(
        "aes-figure-3",
        "AES Fig. 3. Recall by the length of the document",
        partial(_draw_lengths, results),
        "Bars are 95% intervals.",
    )
    exhibits: list[Exhibit] = [
        _table_1(results),
        _scores(results, "2", "at full length", [0]),
        _scores(results, "3", "at 75 and 275 bytes", [75, 275]),
        figure,
        _lengths(results),
    ]
    return Section("AES", [opening], exhibits)


def _table_1(results: Results) -> Table:
    counts = results.of("lead", "counts").records[0] if results.seeds("lead", "counts") else None

    def cell(split: str, row: int, theirs: float) -> Cell:
        style = ",.0f" if isinstance(theirs, int) else ".1f"
        if counts is None:
            return Cell(None, theirs, "not run", style)
        return Cell(float(counts[split][row]), theirs, style=style)

    rows: list[TableRow] = [
        [name, cell("train", row, train), cell("test", row, test)]
        for row, (name, (train, test)) in enumerate(published.AES["table_1"].items())
    ]
    notes = ["Of the whole splits. Our words are tokens, with punctuation and hyphens split off."]
    title = "AES Table 1. The corpus"
    return Table("aes-table-1", title, ["", "Train", "Test"], rows, notes, detail=True)


def _scores(results: Results, number: str, lengths: str, byte_limits: Sequence[int]) -> Table:
    rows: list[TableRow] = [
        [
            f"{measure}, {limit} bytes" if limit else measure,
            label,
            Cell(None if name == "lead" else results.seeds(name, "aes"), style="d"),
            *_row(results, name, statistic, limit),
        ]
        for statistic, measure in _STATISTICS.items()
        for limit in byte_limits
        for name, label in SYSTEMS.items()
    ]
    notes = [
        "The marks are the paper's test applied to our scores: a paired, two-sided t-test at p < "
        "0.05, which ignores the seeds. ▲ is above the better baseline of the column and ▼ below "
        "it; △ is above Uni-AES and ▽ below it. A test is left out where one of its systems has "
        "no result."
    ]
    header = ["Measure", "Model", "Seeds", *(name.upper() for name in MEASURES)]
    title = f"AES Table {number}. ROUGE {lengths}"
    return Table(f"aes-table-{number}", title, header, rows, notes, detail=any(byte_limits))


def _row(results: Results, name: str, statistic: str, byte_limit: int) -> list[Cell]:
    def scores(system: str) -> Values:
        return results.of(system, "aes").rouge(
            statistic, AES_BYTE_LIMITS.index(byte_limit), MEASURES
        )

    def marks(rivals: Sequence[str], symbols: str) -> list[str]:
        try:
            ours, *theirs = (scores(system).mean(axis=0) for system in (name, *rivals))
            return significance(ours, theirs, symbols)
        except Missing:
            return [""] * len(MEASURES)

    paper = published.AES["rouge"][str(byte_limit)].get(name) if statistic == "recall" else None
    cells = measured(partial(scores, name), paper or [None] * len(MEASURES))
    tests = [marks(_BASELINES, "▲▼")] if name not in _BASELINES else []
    tests += [marks(["uni-aes"], "△▽")] if name == "bi-aes" else []
    return [
        dataclasses.replace(cell, text=cell.text + "".join(own))
        for cell, *own in zip(cells, *tests, strict=True)
    ]


def significance(ours: Values, rivals: Sequence[Values], symbols: str) -> list[str]:
    """For each column, `symbols[0]` if `ours` beats its best rival, `symbols[1]` if it loses."""
    marks = []
    for column, own in enumerate(ours.T):
        gain = own - max((rival[:, column] for rival in rivals), key=np.mean)
        significant = np.ptp(gain) > 1e-9 and stats.ttest_1samp(gain, 0).pvalue < 0.05
        marks.append(symbols[int(gain.mean() < 0)] if significant else "")
    return marks


def _by_length(results: Results) -> Groups:
    """Which test rows each range of lengths has, for those that have any."""
    sentences = results.of("lead", "aes").records[0]["sentences"]
    ranges = np.clip((sentences - 1) // 10, 0, len(_LENGTHS) - 1)
    return {_LENGTHS[each]: ranges == each for each in np.unique(ranges)}


def _recall(results: Results, name: str, members: NDArray[np.bool_]) -> Values:
    return results.of(name, "aes").rouge("recall", measures=_PLOTTED)[:, members]


def _lengths(results: Results) -> Table:
    groups = _by_length(results) if results.seeds("lead", "aes") else {}
    rows: list[TableRow] = [
        [
            length,
            label,
            Cell(int(members.sum()), style=",d"),
            *measured(partial(_recall, results, name, members), [None] * len(_PLOTTED)),
        ]
        for length, members in groups.items()
        for name, label in SYSTEMS.items()
    ]
    header = ["Sentences", "Model", "Articles", *(name.upper() for name in _PLOTTED)]
    return Table("aes-figure-3", "The numbers of AES Fig. 3", header, rows, detail=True)


def _draw_lengths(results: Results) -> matplotlib.figure.Figure:
    groups, systems = _by_length(results), [name for name in SYSTEMS if name != "uniform-aes"]
    curves = [  # each [length, measure, the fields of an `Interval`]
        np.array([levels(_recall(results, name, members)) for members in groups.values()])
        for name in systems
    ]
    figure, places = canvas(3.6), np.arange(len(groups))
    for column, axes in enumerate(figure.subplots(1, len(_PLOTTED))):
        for number, (label, curve) in enumerate(
            zip(map(SYSTEMS.get, systems), curves, strict=True)
        ):
            mean, low, high, _ = curve[:, column].T
            bars, style = np.abs([mean - low, high - mean]), f"{'os^D'[number]}-"
            axes.errorbar(places + (number - 1.5) / 12, mean, bars, fmt=style, ms=4, label=label)
        axes.set(title=_PLOTTED[column].upper(), xlabel="sentences", xlim=(-0.5, len(groups) - 0.5))
        axes.set_xticks(places, list(groups))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure
