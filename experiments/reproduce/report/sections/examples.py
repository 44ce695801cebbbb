"""What quotes articles: the DEATS paper's Tables III and VI, and its Fig. 3 with the words."""

from collections.abc import Sequence
from functools import partial

import matplotlib.figure
import numpy as np

from experiments.reproduce import variants
from experiments.reproduce.report.exhibits import Exhibit, Section, canvas, plotted
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.report.sections import importance
from experiments.reproduce.report.sections.deats_tables import COLUMNS
from experiments.reproduce.study import Study
from experiments.reproduce.variants import VARIANTS
from experiments.tables import Cell, Table, TableRow

_SHOWN = {"deats": 3, "no-coverage": 2}  # as many articles as in the paper
_WORDS, _LONGEST_WORD = 50, 16  # in the figure


def section(results: Results, study: Study) -> Section:
    exhibits: list[Exhibit] = [
        _examples(results, study, "III", "deats", variants.TABLE_III),
        _examples(results, study, "VI", "no-coverage", variants.TABLE_VI),
        plotted(
            "figure-3",
            "Fig. 3. Importance weights, stage by stage",
            partial(_draw_words, results, study),
            "The opening words of the first article in the report's Fig. 3.",
        ),
    ]
    return Section("DEATS: examples", [], exhibits)


def _examples(
    results: Results, study: Study, number: str, variant: str, lengths: Sequence[int]
) -> Table:
    rows: list[TableRow] = []
    try:
        rows, note = _example_rows(results, study, variant, lengths)
    except Missing as missing:
        note = missing.sentence
    title = f"Table {number}. Summaries by {VARIANTS[variant].label}, with their F1"
    return Table(f"table-{number}", title, ["Example", "", "Text", *COLUMNS], rows, [note])


def _example_rows(
    results: Results, study: Study, variant: str, lengths: Sequence[int]
) -> tuple[list[TableRow], str]:
    found = {k: results.at_length(k, variant) for k in lengths}
    candidates, among = study.sweep.rows.article_lengths > 0, "the test articles"
    repeating = np.any([result.repetition[0, :, 0] > 0 for result in found.values()], axis=0)
    if variant == "no-coverage" and repeating.any():
        candidates, among = repeating, "those where either summary repeats a trigram"
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(candidates))[: _SHOWN[variant]]

    texts, blank = {k: _texts(study, variant, k) for k in lengths}, [Cell()] * len(COLUMNS)
    rows: list[TableRow] = []
    for count, index in enumerate(chosen, 1):
        row = study.sweep.rows[index]
        read = row.article.written(0, min(len(row.article.tokens), study.settings.source_length))
        rows += [
            [str(count), "article", read, *blank],
            ["", "reference", _on_a_line(row.references[0]), *blank],
        ]
        rows += [
            ["", f"K = {k}", _on_a_line(texts[k][index]), *map(Cell, result.rouge()[0, index])]
            for k, result in found.items()
        ]
    return rows, f"A seeded draw among {among}. An article is shown as far as the model read it."


def _texts(study: Study, variant: str, stage_length: int) -> list[str]:
    """The summaries of the sweep's rows."""
    job = study.at_length(stage_length, variant)
    texts, rows = job.texts(), job.testbed.rows
    if len(texts) < len(rows):
        raise Missing("not run", f"the summaries of {job.system.name} are not in this folder")
    return [texts[index] for index in np.searchsorted(rows.numbers, study.sweep.rows.numbers)]


def _on_a_line(summary: str) -> str:
    return " / ".join(summary.splitlines())


def _draw_words(results: Results, study: Study) -> matplotlib.figure.Figure:
    (index, alpha), *_ = importance.drawn(results).items()
    tokens = study.probed.rows[index].article.tokens[: min(_WORDS, alpha.shape[1])]
    figure = canvas(2.8)
    axes = figure.subplots()
    image = importance.shade(axes, alpha[:, : len(tokens)], alpha.max())
    figure.colorbar(image, label="α", pad=0.01)
    labels = [token[:_LONGEST_WORD] for token in tokens]
    axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=9, parse_math=False)
    return figure
