"""The DEATS paper's Tables I, II, IV and V and its Fig. 2, and how far chance moves them."""

import contextlib
from collections.abc import Iterable, Iterator
from functools import partial

import matplotlib.figure
import numpy as np

from data_pipeline.readers.datasets import duc_protocol
from experiments.reproduce import variants
from experiments.reproduce.report import claims, published
from experiments.reproduce.report.exhibits import (
    Exhibit,
    Section,
    canvas,
    estimated,
    measured,
    plotted,
)
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.variants import VARIANTS
from experiments.scoring.estimates import Interval, Values, intervals, levels
from experiments.tables import Cell, Table, TableRow

COLUMNS = ("ROUGE-1", "ROUGE-2", "ROUGE-L")
_SAMPLES = 10_000


def section(results: Results) -> Section:
    figure = plotted(
        "figure-2",
        "Fig. 2. Precision and recall at each K",
        partial(_draw_lengths, results),
        "Bands are 95% intervals.",
    )
    exhibits: list[Exhibit] = [_table_i(results), _table_ii(results), _table_iv(results), figure]
    exhibits += [
        _table_v(results),
        _precision_and_recall(results),
        _seeds(results),
        _swing(results),
    ]
    opening = (
        "A score is the mean over a variant's seeds. Its interval covers the choice of articles, "
        "and also the seeds where there are several."
    )
    return Section("DEATS: scores", [opening], exhibits)


def f1(results: Results, variant: str) -> Values:
    return results.on_test(variant).rouge()


def how_swept(results: Results) -> str:
    rows = f"On {results.data['sweep_rows']:,} of the test articles."
    if results.design.retrain:
        return f"{rows} A model was trained for each K."
    return (
        f"{rows} Trained at K = {results.design.deats.stage_length}, which may favour that K: only "
        "the decoding's K changes. The paper does not say whether it retrained."
    )


def _quoted_rows(table: dict[str, list[float]], ours: Iterable[str]) -> list[TableRow]:
    return [
        [name, *(Cell(quoted=each) for each in figures)]
        for name, figures in table.items()
        if name not in set(ours)
    ]


def other_vocabulary(results: Results) -> Iterator[str]:
    """A caveat, if the variants that cannot copy differ from DEATS in their vocabulary too."""
    own = results.design.deats.vocabulary_size
    names = [name for name, variant in VARIANTS.items() if variant.base == "no-pointer"]
    without = [unit for unit in results.units if unit.variant in names]
    for size in {unit.settings.vocabulary_size for unit in without} - {own}:
        yield (
            f"The variants without the pointer know {size:,} words and the others {own:,}, so the "
            "pointer is not all that sets them apart."
        )


def _unknown_words(results: Results, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        with contextlib.suppress(Missing):
            if (share := results.on_test(name).unknown) > claims.MOST_UNKNOWN:
                yield (
                    f"{share:.0f}% of what {VARIANTS[name].label} writes is UNK, so its score says "
                    "little about the same model fully trained."
                )


def _table_i(results: Results) -> Table:
    paper = published.DEATS["table_1"]
    systems = [("LEAD-3", "lead", published.SEE["lead_3"])]
    systems += [(name, variant, paper[name]) for variant, name in variants.TABLE_I.items()]
    systems += [(unit.label, unit.name, [None] * 3) for unit in results.systems]
    rows: list[TableRow] = [
        [label, *measured(partial(f1, results, name), quoted)] for label, name, quoted in systems
    ]
    rows += _quoted_rows(paper, variants.TABLE_I.values())
    notes = [
        f"On {sum(results.data['test_rows'].values()):,} test articles. As in the paper, "
        "seq2seq+atten, pointer-generator and pg+cg are Table V's variants without ALL, DEM+RAM "
        "and DEM. The paper has no LEAD-3 row, so that one is quoted from See et al.",
        "Our pointer-generator follows the DEATS paper's equations, and so does not feed its "
        "context vector back into the decoder, as See et al.'s does.",
        *_unknown_words(results, variants.TABLE_I),
    ]
    return Table("table-I", "Table I. ROUGE F1 on the test set", ["Method", *COLUMNS], rows, notes)


def _table_ii(results: Results) -> Table:
    data, paper = results.data, published.DEATS["table_2"]

    def recall(name: str) -> Values:
        return results.of(name, "duc").rouge("recall")

    rows: list[TableRow] = [
        ["First 75 bytes", *measured(partial(recall, "lead"))],
        ["DEATS", *measured(partial(recall, "deats"), paper["DEATS"])],
    ]
    systems = [unit for unit in results.systems if "duc" in unit.records]
    rows += [[unit.label, *measured(partial(recall, unit.name))] for unit in systems]
    rows += _quoted_rows(paper, ["DEATS"])
    note = "Not run: no --duc was given."
    if data["duc"]:
        inputs = data["duc_inputs"] or "texts that are not DUC 2004's"
        note = (
            f"On {data['duc_rows']:,} inputs: {inputs}. DEATS is Table I's model, which was never "
            f"trained on headlines, with {duc_protocol.DESCRIPTION}."
        )
    title = "Table II. ROUGE recall at 75 bytes on DUC 2004"
    return Table("table-II", title, ["Method", *COLUMNS], rows, [note])


def _at_length(results: Results, stage_length: int, statistic: str) -> Values:
    return results.at_length(stage_length).rouge(statistic)


def _table_iv(results: Results) -> Table:
    paper = published.DEATS["table_4"]
    rows: list[TableRow] = [
        [str(k), *measured(partial(_at_length, results, k, "f1"), paper[str(k)])]
        for k in variants.TABLE_IV
    ]
    title, notes = "Table IV. ROUGE F1 at each K", [how_swept(results)]
    return Table("table-IV", title, ["K", *COLUMNS], rows, notes)


def _precision_and_recall(results: Results) -> Table:
    rows: list[TableRow] = [
        [statistic, str(k), *measured(partial(_at_length, results, k, statistic))]
        for statistic in ("precision", "recall")
        for k in variants.TABLE_IV
    ]
    return Table("figure-2", "The numbers of Fig. 2", ["Measure", "K", *COLUMNS], rows, detail=True)


def _draw_lengths(results: Results) -> matplotlib.figure.Figure:
    lengths = variants.TABLE_IV
    curves = {  # each [K, measure, the fields of an `Interval`]
        statistic: np.array([levels(_at_length(results, k, statistic)) for k in lengths])
        for statistic in ("precision", "recall")
    }
    figure, places = canvas(3.2), np.arange(len(lengths))
    for column, axes in enumerate(figure.subplots(1, len(COLUMNS))):
        for marker, (statistic, curve) in zip("os", curves.items(), strict=True):
            mean, low, high, _ = curve[:, column].T
            axes.plot(places, mean, marker=marker, markersize=4, label=statistic)
            axes.fill_between(places, low, high, alpha=0.2)
        axes.set(title=COLUMNS[column], xlabel="K", xticks=places, xticklabels=map(str, lengths))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _table_v(results: Results) -> Table:
    paper = published.DEATS["table_5"]

    def row(variant: str) -> TableRow:
        theirs = float(np.mean(paper[variant]) - np.mean(paper["deats"]))
        change = partial(claims.rouge_gain, results, variant, "deats")
        return [
            VARIANTS[variant].label,
            Cell(results.seeds(variant), style="d"),
            *measured(partial(f1, results, variant), paper[variant]),
            Cell() if variant == "deats" else estimated(change, theirs),
        ]

    borrowed = " and ".join(VARIANTS[name].label for name in published.DEATS["from_see_et_al"])
    notes = [
        "PM is the pointer, DEM the secondary encoder, and RAM coverage with the decoded content "
        "C^d. C^d needs the secondary encoder, and so goes with DEM too. The last column is the "
        "paired difference in the mean of the three scores.",
        f"The paper's figures for {borrowed} are See et al.'s, digit for digit.",
        *other_vocabulary(results),
        *_unknown_words(results, variants.TABLE_V),
    ]
    header = ["Variant", "Seeds", *COLUMNS, "Less DEATS"]
    rows = [row(variant) for variant in variants.TABLE_V]
    return Table("table-V", "Table V. ROUGE F1 of the variants", header, rows, notes)


def _seeds(results: Results) -> Table:
    rows: list[TableRow] = [
        [VARIANTS[unit.variant].label, str(unit.seed), *measured(partial(f1, results, unit.name))]
        for unit in results.units
        if unit.variant in variants.REPEATED and "test" in unit.records
    ]
    header, notes = (
        ["Variant", "Seed", *COLUMNS],
        ["A seed sets the initial weights and the batches."],
    )
    return Table("seeds", "ROUGE F1 by seed", header, rows, notes, detail=True)


def _swing(results: Results) -> Table:
    """What the paper's protocol, of scoring 100 random articles once, could have reported of us."""
    size, paper = published.DEATS["test_articles"], published.DEATS["table_5"]
    articles = sum(results.data["test_rows"].values())
    draws = np.random.default_rng(0).integers(articles, size=(_SAMPLES, size))

    def cells(variant: str) -> list[Cell]:
        alone = variant == "deats"
        theirs = paper["deats"][0] - (0 if alone else paper[variant][0])
        style = ".2f" if alone else "+.2f"
        try:
            values = f1(results, "deats")[:1] - (0 if alone else f1(results, variant)[:1])
        except Missing as missing:
            return [Cell(None, theirs, missing.state, style), Cell()]
        means = values[0, :, 0][draws].mean(axis=1)
        spread = Interval(intervals(values)[0].mean, *np.percentile(means, [2.5, 97.5]))
        ahead = None if alone else 100 * np.mean(means > 0)
        return [Cell(spread, theirs, style=style), Cell(ahead, style=".0f")]

    rows: list[TableRow] = [
        ["DEATS" + f" less {VARIANTS[name].label}" * (name != "deats"), *cells(name)]
        for name in variants.TABLE_V
    ]
    notes = [
        f"The paper scored {size} random test articles. Here the brackets hold the central 95% of "
        f"{_SAMPLES:,} samples of {size}, drawn with replacement from the first seed's scores.",
        "Both sides of a difference are scored on the same sample. Against a figure quoted from "
        "a whole test set, as in the paper's Table I, the first row's variation is what counts.",
    ]
    title = f"How much scores vary between samples of {size} articles"
    header = ["", "ROUGE-1 F1", "Samples with DEATS ahead, %"]
    return Table("samples", title, header, rows, notes, detail=True)
