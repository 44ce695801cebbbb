"""The DEATS paper's Tables I, II, IV and V and its Fig. 2, and how far chance moves them."""

from collections.abc import Iterable
from functools import partial

import matplotlib.figure
import numpy as np

from data_pipeline.readers.datasets.duc_protocol import DUC_INPUTS
from experiments.reproduce import variants
from experiments.reproduce.decodings import Decoding
from experiments.reproduce.report import published, unknown_words
from experiments.reproduce.report.exhibits import (
    Cell,
    Exhibit,
    Interval,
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
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study
from experiments.reproduce.systems import System
from experiments.reproduce.variants import VARIANTS

COLUMNS = ("ROUGE-1", "ROUGE-2", "ROUGE-L")
_SAMPLES = 10_000


def section(results: Results) -> Section:
    figure = plotted(
        "figure-2",
        "Fig. 2. Precision and recall at each K",
        partial(_draw_lengths, results),
        f"Bands are 95% intervals. {how_swept(results.study)}",
    )
    exhibits: list[Exhibit] = [_table_i(results), _table_ii(results), _table_iv(results), figure]
    exhibits += [
        _precision_and_recall(results),
        _table_v(results),
        _seeds(results),
        _swing(results),
    ]
    return Section("DEATS: scores", [], exhibits)


def how_swept(study: Study) -> str:
    rows = f"On {len(study.sweep.rows):,} of the test articles."
    if study.retrain:
        return f"{rows} A model was trained for each K."
    return f"{rows} Trained at K = {study.settings.stage_length}; only the decoding's K changes."


def _quoted_rows(table: dict[str, list[float]], ours: Iterable[str]) -> list[Row]:
    return [
        [name, *(Cell(quoted=each) for each in figures)]
        for name, figures in table.items()
        if name not in set(ours)
    ]


def _table_i(results: Results) -> Table:
    study, paper = results.study, published.DEATS["table_1"]

    def f1(system: Run | System) -> Values:
        return results.of(Decoding(system, study.test)).rouge()

    rows: list[Row] = [["LEAD-3", *measured(partial(f1, study.lead), published.SEE["lead_3"])]]
    rows += [
        [name, *measured(partial(f1, study.run(variant)), paper[name])]
        for variant, name in variants.TABLE_I.items()
    ]
    rows += [[system.name, *measured(partial(f1, system))] for system in study.systems]
    rows += _quoted_rows(paper, variants.TABLE_I.values())
    notes = [
        f"On {len(study.test.rows):,} test articles. As in the paper, seq2seq+atten, "
        "pointer-generator and pg+cg are Table V's variants without ALL, DEM+RAM and DEM.",
        "The paper has no LEAD-3 row, so that one is quoted from See et al.",
        *unknown_words.remarks(results, variants.TABLE_I),
    ]
    return Table("table-I", "Table I. ROUGE F1 on the test set", ["Method", *COLUMNS], rows, notes)


def _table_ii(results: Results) -> Table:
    study, paper = results.study, published.DEATS["table_2"]

    def recall(system: Run | System) -> Values:
        if not study.duc_test:
            raise Missing("not run", "no --duc was given")
        return results.of(Decoding(system, study.duc_test)).rouge("recall", 75)

    rows: list[Row] = [
        ["First 75 bytes", *measured(partial(recall, study.lead))],
        ["DEATS", *measured(partial(recall, study.run("deats")), paper["DEATS"])],
    ]
    rows += [[each.name, *measured(partial(recall, each))] for each in study.systems if each.model]
    rows += _quoted_rows(paper, ["DEATS"])
    note = "Not run: no --duc was given."
    if duc := study.duc_test:
        inputs = DUC_INPUTS.get(duc.rows.publishers[0], "texts that are not DUC 2004's")
        note = (
            f"On {len(duc.rows):,} inputs: {inputs}. DEATS is Table I's model, which was never "
            "trained on headlines, decoded at K = 10 to at most 30 tokens."
        )
    title = "Table II. ROUGE recall at 75 bytes on DUC 2004"
    return Table("table-II", title, ["Method", *COLUMNS], rows, [note])


def _at_length(results: Results, stage_length: int, statistic: str) -> Values:
    return results.at_length(stage_length).rouge(statistic)


def _table_iv(results: Results) -> Table:
    paper = published.DEATS["table_4"]
    rows: list[Row] = [
        [str(k), *measured(partial(_at_length, results, k, "f1"), paper[str(k)])]
        for k in variants.TABLE_IV
    ]
    title, notes = "Table IV. ROUGE F1 at each K", [how_swept(results.study)]
    return Table("table-IV", title, ["K", *COLUMNS], rows, notes)


def _precision_and_recall(results: Results) -> Table:
    rows: list[Row] = [
        [statistic, str(k), *measured(partial(_at_length, results, k, statistic))]
        for statistic in ("precision", "recall")
        for k in variants.TABLE_IV
    ]
    return Table("figure-2", "The numbers of Fig. 2", ["Measure", "K", *COLUMNS], rows)


def _draw_lengths(results: Results) -> matplotlib.figure.Figure:
    lengths = variants.TABLE_IV
    curves = {  # each [K, measure, (mean, low, high)]
        statistic: np.array([intervals(_at_length(results, k, statistic)) for k in lengths])
        for statistic in ("precision", "recall")
    }
    figure, places = canvas(3.2), np.arange(len(lengths))
    for column, axes in enumerate(figure.subplots(1, len(COLUMNS))):
        for marker, (statistic, curve) in zip("os", curves.items(), strict=True):
            mean, low, high = curve[:, column].T
            axes.plot(places, mean, marker=marker, markersize=4, label=statistic)
            axes.fill_between(places, low, high, alpha=0.2)
        axes.set(title=COLUMNS[column], xlabel="K", xticks=places, xticklabels=map(str, lengths))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _lead_over(results: Results, variant: str, seed: int | None = None) -> Values:
    return results.on_test("deats", seed).rouge() - results.on_test(variant, seed).rouge()


def _table_v(results: Results) -> Table:
    paper = published.DEATS["table_5"]

    def row(variant: str) -> Row:
        scores = measured(lambda: results.on_test(variant).rouge(), paper[variant])
        if variant == "deats":
            return [VARIANTS[variant].label, *scores, Cell()]
        theirs = [float(np.mean(paper[variant]) - np.mean(paper["deats"]))]
        change = measured(lambda: -_lead_over(results, variant).mean(axis=1), theirs, "+.2f")
        return [VARIANTS[variant].label, *scores, *change]

    borrowed = " and ".join(VARIANTS[name].label for name in published.DEATS["from_see_et_al"])
    notes = [
        "PM is the pointer, DEM the secondary encoder, and RAM coverage with the decoded content "
        "C^d. C^d needs the secondary encoder, and so goes with DEM too. The last column is the "
        "paired difference in the mean of the three scores.",
        f"The paper's figures for {borrowed} are See et al.'s, digit for digit.",
        *unknown_words.remarks(results, variants.TABLE_V),
    ]
    header = ["Variant", *COLUMNS, "Less DEATS"]
    rows = [row(variant) for variant in variants.TABLE_V]
    return Table("table-V", "Table V. ROUGE F1 of the variants", header, rows, notes)


def _seeds(results: Results) -> Table:
    def f1(variant: str, seed: int) -> Values:
        return results.on_test(variant, seed).rouge()

    rows: list[Row] = [
        [VARIANTS[variant].label, str(seed), *measured(partial(f1, variant, seed))]
        for variant in variants.REPEATED
        for seed in results.study.seeds_of(variant)
    ]
    notes = ["A seed sets the initial weights and the batches. The other tables use the first."]
    return Table("seeds", "ROUGE F1 by seed", ["Variant", "Seed", *COLUMNS], rows, notes)


def _swing(results: Results) -> Table:
    """What the paper's protocol, of scoring 100 random articles, could have reported of us."""
    size, paper = published.DEATS["test_articles"], published.DEATS["table_5"]
    draws = np.random.default_rng(0).integers(len(results.study.test.rows), size=(_SAMPLES, size))

    def cells(variant: str) -> list[Cell]:
        alone = variant == "deats"
        theirs = paper["deats"][0] - (0 if alone else paper[variant][0])
        style = ".2f" if alone else "+.2f"
        try:
            values = results.on_test(variant).rouge() if alone else _lead_over(results, variant)
        except Missing as missing:
            return [Cell(None, theirs, missing.state, style), Cell()]
        means = values[:, 0][draws].mean(axis=1)
        spread = Interval(intervals(values)[0].mean, *np.percentile(means, [2.5, 97.5]))
        ahead = None if alone else 100 * np.mean(means > 0)
        return [Cell(spread, theirs, style=style), Cell(ahead, style=".0f")]

    rows: list[Row] = [
        ["DEATS" + f" less {VARIANTS[name].label}" * (name != "deats"), *cells(name)]
        for name in variants.TABLE_V
    ]
    notes = [
        f"The paper scored {size} random test articles. Here the brackets hold the central 95% of "
        f"{_SAMPLES:,} samples of {size}, drawn with replacement from our test articles.",
        "Both sides of a difference are scored on the same sample. Against a figure quoted from "
        "a whole test set, as in the paper's Table I, the first row's swing is what counts.",
    ]
    header = ["", "ROUGE-1 F1", "Samples with DEATS ahead, %"]
    return Table("samples", f"How far samples of {size} articles swing", header, rows, notes)
