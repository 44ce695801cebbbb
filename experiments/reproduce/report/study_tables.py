"""The rows of the tables about the study itself: its verdicts, its settings and its runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from experiments import models
from experiments.reproduce.report import claims
from experiments.reproduce.report.cells import ROUGE, Rows, measured, tokens
from experiments.reproduce.report.results import QUOTED, Recipes, Results
from experiments.reproduce.units import Unit, departures
from experiments.reproduce.variants import EXTRACTIVE
from experiments.tables import Cell, TableRow

Findings = Mapping[int, Sequence[claims.Finding]]  # by the claim's number


def verdicts(found: Findings) -> Rows:
    rows: Rows = [["Claim", "Recipe", "Verdict", "Our effect, and the paper's", "Why"]]
    for number, claim in enumerate(claims.CLAIMS, 1):
        for recipe, (word, reason), comparisons in found[number]:
            effects = [Cell(x.interval, x.quoted, style="+z.2f") for x in comparisons if x.decides]
            shown = Cell() if reason == claims.UNUSED or not effects else effects[-1]
            rows += [[f"{number}. {claim.text}", recipe, word, shown, reason]]
    return rows


def evidence(found: Findings) -> Rows:
    rows: Rows = [
        [str(number), finding.recipe, each.label, Cell(each.interval, each.quoted, style="+z.2f")]
        for number, findings in found.items()
        for finding in findings
        for each in finding.comparisons
    ]
    return [["Claim", "Recipe", "Comparison", "Difference"], *rows]


def settings(recipes: Recipes) -> Rows:
    """The data, and each setting in which some recipe differs from the `paper` preset."""
    data, paper = recipes[0].data, QUOTED["deats"]
    aes_training, aes_test = QUOTED["aes"]["table_1"]["Documents"]
    counts = [
        (
            "DEATS",
            "training articles",
            sum(data["training_rows"].values()),
            paper["training_pairs"],
        ),
        ("DEATS", "test articles", sum(data["test_rows"].values()), paper["test_articles"]),
        ("AES", "training articles", data["aes_training_rows"], aes_training),
        ("AES", "test articles", data["aes_test_rows"], aes_test),
    ]
    rows: Rows = [
        [model, what, *[f"{ours:,}"] * len(recipes), f"quoted: {theirs:,}"]
        for model, what, ours, theirs in counts
    ]
    for model, kind in {"DEATS": "deats", "AES": "bi-aes"}.items():
        ours = [getattr(each.design, model.lower()) for each in recipes]
        kinds = {each.kind for each in EXTRACTIVE.values()} if model == "AES" else {kind}
        ran = [any(unit.kind in kinds for unit in each.units) for each in recipes]
        changed = {name: x for each in ours for name, x in departures(each, kind).items()}
        for name in (name for name in changed if name not in models.BEAM_SETTINGS):
            values = [getattr(x, name) if y else "not run" for x, y in zip(ours, ran, strict=True)]
            values.append(changed[name])
            rows += [[model, name, *map(_written, values)]]
    header: TableRow = ["Model", "", *(f"Recipe: {each.recipe}" for each in recipes), "Full scale"]
    return [header, *sorted(rows, key=lambda row: row[0] != "DEATS")]


def _written(value: Any) -> str:
    return format(value, {int: ",", float: ".4g"}.get(type(value), ""))


def runs(recipes: Recipes) -> Rows:
    rows = [_run(results, unit) for results in recipes for unit in results.units if unit.settings]
    return [["Run", "Recipe", "Words", "State", "Validation loss", ROUGE[0], "Tokens"], *rows]


def _run(results: Results, unit: Unit) -> TableRow:
    row: TableRow = [unit.name, unit.recipe, Cell(unit.settings.vocabulary_size, style=",d")]
    if not unit.finished:
        return [*row, f"unfinished, at step {unit.training['step']:,}", *[Cell()] * 3]
    if unit.fault:
        return [*row, f"flagged: {unit.fault}", *[Cell()] * 3]
    row += ["finished", Cell(unit.training["loss"], style=".3f")]
    key = "aes" if "aes" in unit.records else "test"
    if key not in unit.records:
        return [*row, Cell(), Cell()]
    score = measured(lambda: results.of(unit.name, key).rouge()[..., 0])
    return [*row, *score, tokens(results, unit.name, key)]
