"""`variants.csv`: a row for each finished run, for those who want to do their own analysis."""

import csv
import io

import numpy as np

from experiments.reproduce.report.results import Result, Results, flag
from experiments.reproduce.units import Unit
from experiments.scoring.estimates import intervals

_COLUMNS = "variant seed steps optimizer rouge1 rouge2 rougeL repeated_trigrams unk alpha_mean"
_COLUMNS += " loss scored_on articles"
_TESTBEDS = ("test", "aes", "sample", "validation")  # a unit is scored on the first that it has


def as_csv(results: Results) -> str:
    """ROUGE is F1. It, the repeated trigrams and UNK are percentages."""
    file = io.StringIO()
    writer = csv.DictWriter(file, _COLUMNS.split(), lineterminator="\n")
    writer.writeheader()
    writer.writerows(_row(unit) for unit in results.units if unit.settings and unit.finished)
    return file.getvalue()


def _row(unit: Unit) -> dict[str, object]:
    row: dict[str, object] = {"variant": unit.variant, "seed": unit.seed}
    row |= {"steps": unit.settings.steps, "optimizer": unit.settings.optimizer}
    for key in [key for key in _TESTBEDS if key in unit.records and not flag(unit, key)][:1]:
        result = Result([unit.records[key]])
        figures = [*(each.mean for each in intervals(result.rouge()))]
        figures += [result.repetition[..., 0].mean(), result.unknown]
        row |= zip(_COLUMNS.split()[4:9], (f"{each:.2f}" for each in figures), strict=True)
        row |= {"scored_on": key, "articles": result["tokens"].shape[1]}
    likelihood = unit.records.get("likelihood", {})
    for column, field in {"alpha_mean": "importance", "loss": "loss"}.items():
        if field in likelihood:
            row[column] = f"{np.mean(likelihood[field], dtype=float):.4f}"
    return row
