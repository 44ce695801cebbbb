"""What coverage does to the scores, and how often summaries repeat themselves."""

import math
from collections.abc import Callable
from functools import partial

from experiments.reproduce import variants
from experiments.reproduce.report.exhibits import Section, measured
from experiments.reproduce.report.results import Results
from experiments.reproduce.report.sections.deats_tables import COLUMNS, f1, how_swept
from experiments.reproduce.variants import VARIANTS
from experiments.scoring.estimates import Values
from experiments.tables import Cell, Table, TableRow

REPETITION = ("Repeated trigrams, %", "Summaries that repeat a sentence, %", "Tokens")


def section(results: Results) -> Section:
    exhibits = [_coverage(results), _by_length(results), _by_variant(results)]
    return Section("DEATS: coverage and repetition", [], exhibits)


def on_test(results: Results, variant: str) -> Values:
    return results.on_test(variant).repetition


def _cells(repetition: Callable[[], Values]) -> list[Cell]:
    """Two percentages, and a length, which has no ceiling."""
    return [
        *measured(lambda: repetition()[..., :2], [None] * 2),
        *measured(lambda: repetition()[..., 2], [None], most=math.inf),
    ]


def _coverage(results: Results) -> Table:
    rows: list[TableRow] = [
        [
            VARIANTS[model].label,
            state,
            *measured(partial(f1, results, variant)),
            measured(partial(on_test, results, variant))[0],
        ]
        for model, without in variants.WITHOUT_COVERAGE.items()
        for state, variant in {"off": without, "on": model}.items()
    ]
    notes = [
        "The two of a pair have the same initial weights, batches and steps, and differ only once "
        "coverage comes on. A trigram of tokens is repeated if it came earlier in the same summary."
    ]
    header = ["Model", "Coverage", *COLUMNS, REPETITION[0]]
    return Table("coverage", "ROUGE F1 with and without coverage", header, rows, notes)


def _by_length(results: Results) -> Table:
    def repetition(variant: str, stage_length: int) -> Values:
        return results.at_length(stage_length, variant).repetition

    lengths = {"deats": variants.TABLE_IV, "no-coverage": sorted(variants.TABLE_VI)}
    rows: list[TableRow] = [
        [VARIANTS[variant].label, str(k), *_cells(partial(repetition, variant, k))]
        for variant in lengths
        for k in lengths[variant]
    ]
    header, notes = ["Model", "K", *REPETITION], [how_swept(results)]
    return Table("repetition-by-length", "Repetition at each K", header, rows, notes, detail=True)


def _by_variant(results: Results) -> Table:
    rows: list[TableRow] = [
        [VARIANTS[variant].label, *_cells(partial(on_test, results, variant))]
        for variant in variants.TABLE_V
    ]
    title, notes = "Repetition of each variant", ["On the articles of Table V."]
    return Table("repetition-by-variant", title, ["Variant", *REPETITION], rows, notes, detail=True)
