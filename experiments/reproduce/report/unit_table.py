"""`variants.csv`: a row for each finished run, for those who want to do their own analysis."""

import csv
import io

import numpy as np

from experiments.reproduce.report.results import Recipes, Result, flag
from experiments.reproduce.units import Unit
from experiments.scoring.estimates import intervals

_COLUMNS = "variant seed steps optimizer rouge1 rouge2 rougeL repeated_trigrams unk alpha_mean"
_COLUMNS += " loss scored_on articles recipe tokens"
_SCORED_ON = ("test", "aes", "sample", "validation")  # a unit is scored on the first that it has


def as_csv(recipes: Recipes) -> str:
    """ROUGE is F1. A second opinion's variants are named after its recipe, as in `tuned-deats`."""
    file = io.StringIO()
    writer = csv.DictWriter(file, _COLUMNS.split(), lineterminator="\n")
    writer.writeheader()
    for results in recipes:
        prefix = "" if results is recipes[0] else f"{results.recipe}-"
        for unit in (unit for unit in results.units if unit.settings and unit.finished):
            writer.writerow({"variant": prefix + unit.variant, **_row(unit)})
    return file.getvalue()


def _row(unit: Unit) -> dict[str, object]:
    row: dict[str, object] = {"seed": unit.seed, "recipe": unit.recipe}
    row |= {"steps": unit.settings.steps, "optimizer": unit.settings.optimizer}
    for key in [key for key in _SCORED_ON if key in unit.records and not flag(unit, key)][:1]:
        result = Result([unit.records[key]])
        figures = [*(each.mean for each in intervals(result.rouge()))]
        figures += [result.repeated.mean(), result.unknown]
        row |= zip(_COLUMNS.split()[4:9], (f"{each:.2f}" for each in figures), strict=True)
        row |= {"scored_on": key, "articles": result["tokens"].shape[1]}
        row["tokens"] = f"{result['tokens'].mean():.1f}"
    likelihood = unit.records.get("likelihood", {})
    for column, field in {"alpha_mean": "importance", "loss": "loss"}.items():
        if field in likelihood:
            row[column] = f"{np.mean(likelihood[field], dtype=float):.4f}"
    return row
