"""The DEATS paper's examples, Tables III and VI, and how often summaries repeat themselves."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from experiments.reproduce import variants
from experiments.reproduce.report.deats_tables import COLUMNS, how_swept
from experiments.reproduce.report.exhibits import Cell, Row, Section, Table, Values, measured
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.variants import VARIANTS

_REPETITION = ("Repeated trigrams, %", "Summaries that repeat a sentence, %", "Tokens")
_SHOWN = {"deats": 3, "no-coverage": 2}  # as many articles as in the paper


def section(results: Results) -> Section:
    exhibits = [
        _examples(results, "III", "deats", variants.TABLE_III),
        _examples(results, "VI", "no-coverage", variants.TABLE_VI),
        _repetition_by_length(results),
        _repetition_by_variant(results),
    ]
    return Section("DEATS: examples and repetition", [], exhibits)


def _examples(results: Results, number: str, variant: str, lengths: Sequence[int]) -> Table:
    rows: list[Row] = []
    try:
        rows, note = _example_rows(results, variant, lengths)
    except Missing as missing:
        note = missing.sentence
    title = f"Table {number}. Summaries by {VARIANTS[variant].label}, with their F1"
    header = ["Example", "", "Text", *COLUMNS]
    return Table(f"table-{number}", title, header, rows, [note], shows_text=True)


def _example_rows(results: Results, variant: str, lengths: Sequence[int]) -> tuple[list[Row], str]:
    study, found = results.study, {k: results.at_length(k, variant) for k in lengths}
    candidates, among = study.sweep.rows.article_lengths > 0, "the test articles"
    repeating = np.any([result.repetition[:, 0] > 0 for result in found.values()], axis=0)
    if variant == "no-coverage" and repeating.any():
        candidates, among = repeating, "those where either summary repeats a trigram"
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(candidates))[: _SHOWN[variant]]

    texts, blank = {k: result.texts() for k, result in found.items()}, [Cell()] * len(COLUMNS)
    rows: list[Row] = []
    for count, index in enumerate(chosen, 1):
        row = study.sweep.rows[index]
        read = row.article.written(0, min(len(row.article.tokens), study.settings.source_length))
        rows += [
            [str(count), "article", read, *blank],
            ["", "reference", _on_a_line(row.references[0]), *blank],
        ]
        rows += [
            ["", f"K = {k}", _on_a_line(texts[k][index]), *map(Cell, result.rouge()[index])]
            for k, result in found.items()
        ]
    return rows, f"A seeded draw among {among}. An article is shown as far as the model read it."


def _on_a_line(summary: str) -> str:
    return " / ".join(summary.splitlines())


def _repetition_by_length(results: Results) -> Table:
    def repetition(variant: str, stage_length: int) -> Values:
        return results.at_length(stage_length, variant).repetition

    lengths = {"deats": variants.TABLE_IV, "no-coverage": sorted(variants.TABLE_VI)}
    rows: list[Row] = [
        [VARIANTS[variant].label, str(k), *measured(partial(repetition, variant, k))]
        for variant in lengths
        for k in lengths[variant]
    ]
    notes = [
        "A trigram of tokens is repeated if it came earlier in the same summary. "
        + how_swept(results.study)
    ]
    header = ["Model", "K", *_REPETITION]
    return Table("repetition-by-length", "Repetition at each K", header, rows, notes)


def _repetition_by_variant(results: Results) -> Table:
    def repetition(variant: str) -> Values:
        return results.on_test(variant).repetition

    rows: list[Row] = [
        [VARIANTS[variant].label, *measured(partial(repetition, variant))]
        for variant in variants.TABLE_V
    ]
    header, notes = ["Variant", *_REPETITION], ["On the articles of Table V."]
    return Table("repetition-by-variant", "Repetition of each variant", header, rows, notes)
