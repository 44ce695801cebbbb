"""The AES paper's Tables 1 to 3 and its Fig. 3."""

import dataclasses
from collections.abc import Sequence
from functools import partial

import matplotlib.figure
import numpy as np
from numpy.typing import NDArray
from scipy import stats

from data_pipeline.rouge import MEASURES
from experiments.reproduce import store
from experiments.reproduce.report import published
from experiments.reproduce.report.exhibits import (
    Cell,
    Exhibit,
    Row,
    Section,
    Table,
    Values,
    canvas,
    intervals,
    measured,
    plotted,
)
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.study import Study
from experiments.reproduce.variants import EXTRACTIVE

SYSTEMS = {"lead": "LEAD"} | {name: variant.label for name, variant in EXTRACTIVE.items()}
_BASELINES = ("lead", "nn-se")
_STATISTICS = {"recall": "recall", "f1": "F1"}
_LENGTHS = ("1–10", "11–20", "21–30", "31–40", "41–50", "over 50")  # in sentences
_PLOTTED = ("rouge-1", "rouge-l")

Groups = dict[str, NDArray[np.bool_]]


def section(results: Results) -> Section:
    study, groups = results.study, _by_length(results.study)
    rows = "the CNN rows" if study.has_cnn else "all rows, as the corpus has none marked as CNN's"
    opening = (
        f"The extractors are trained and scored on {rows}: {len(study.aes_test.rows):,} test "
        "articles. A summary is three sentences. The paper does not name its measure, and its "
        "LEAD is too high to be F1, so its figures are quoted beside our recall."
    )
    figure = plotted(
        "aes-figure-3",
        "AES Fig. 3. Recall by the length of the document",
        partial(_draw_lengths, results, groups),
        "Bars are 95% intervals.",
    )
    exhibits: list[Exhibit] = [
        _table_1(study),
        _scores(results, "2", "at full length", [0]),
        _scores(results, "3", "at 75 and 275 bytes", [75, 275]),
        figure,
        _lengths(results, groups),
    ]
    return Section("AES", [opening], exhibits)


def _table_1(study: Study) -> Table:
    counts = store.load(study.counts_file) if study.counts_file.exists() else None

    def cell(split: str, row: int, theirs: float) -> Cell:
        style = ",.0f" if isinstance(theirs, int) else ".1f"
        if counts is None:
            return Cell(None, theirs, "not run", style)
        return Cell(counts[split][row], theirs, style=style)

    rows: list[Row] = [
        [name, cell("train", row, train), cell("test", row, test)]
        for row, (name, (train, test)) in enumerate(published.AES["table_1"].items())
    ]
    notes = ["Of the whole splits. Our words are tokens, with punctuation and hyphens split off."]
    return Table("aes-table-1", "AES Table 1. The corpus", ["", "Train", "Test"], rows, notes)


def _scores(results: Results, number: str, lengths: str, byte_limits: Sequence[int]) -> Table:
    rows: list[Row] = [
        [
            f"{measure}, {limit} bytes" if limit else measure,
            label,
            *_row(results, name, statistic, limit),
        ]
        for statistic, measure in _STATISTICS.items()
        for limit in byte_limits
        for name, label in SYSTEMS.items()
    ]
    notes = [
        "The marks are the paper's test applied to our scores: a paired, two-sided t-test at "
        "p < 0.05. ▲ is above the better baseline of the column and ▼ below it; △ is above "
        "Uni-AES and ▽ below it. A test is left out where one of its systems has no result."
    ]
    header = ["Measure", "Model", *(name.upper() for name in MEASURES)]
    return Table(f"aes-table-{number}", f"AES Table {number}. ROUGE {lengths}", header, rows, notes)


def _row(results: Results, name: str, statistic: str, byte_limit: int) -> list[Cell]:
    def scores(system: str) -> Values:
        return results.on_aes_test(system).rouge(statistic, byte_limit, MEASURES)

    def marks(rivals: Sequence[str], symbols: str) -> list[str]:
        try:
            return significance(scores(name), [scores(rival) for rival in rivals], symbols)
        except Missing:
            return [""] * len(MEASURES)

    paper = published.AES["rouge"][str(byte_limit)][name]
    cells = measured(partial(scores, name), paper if statistic == "recall" else [None] * len(paper))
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


def _by_length(study: Study) -> Groups:
    """Which test rows each range of lengths has, for those that have any."""
    sentences = np.array([len(row.article.sentence_ends) for row in study.aes_test.rows])
    ranges = np.clip((sentences - 1) // 10, 0, len(_LENGTHS) - 1)
    return {_LENGTHS[each]: ranges == each for each in np.unique(ranges)}


def _recall(results: Results, name: str, members: NDArray[np.bool_]) -> Values:
    return results.on_aes_test(name).rouge("recall", measures=_PLOTTED)[members]


def _lengths(results: Results, groups: Groups) -> Table:
    rows: list[Row] = [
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
    return Table("aes-figure-3", "The numbers of AES Fig. 3", header, rows)


def _draw_lengths(results: Results, groups: Groups) -> matplotlib.figure.Figure:
    curves = [  # each [length, measure, (mean, low, high)]
        np.array([intervals(_recall(results, name, members)) for members in groups.values()])
        for name in SYSTEMS
    ]
    figure, places = canvas(3.6), np.arange(len(groups))
    for column, axes in enumerate(figure.subplots(1, len(_PLOTTED))):
        for number, (label, curve) in enumerate(zip(SYSTEMS.values(), curves, strict=True)):
            mean, low, high = curve[:, column].T
            bars, style = np.abs([mean - low, high - mean]), f"{'os^D'[number]}-"
            axes.errorbar(places + (number - 1.5) / 12, mean, bars, fmt=style, ms=4, label=label)
        axes.set(title=_PLOTTED[column].upper(), xlabel="sentences", xlim=(-0.5, len(groups) - 0.5))
        axes.set_xticks(places, list(groups))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure
