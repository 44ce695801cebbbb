"""How the models trained: their curves, the optimizers side by side, and the pilots."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

import matplotlib.figure

from experiments.reproduce import variants
from experiments.reproduce.report import claims
from experiments.reproduce.report.exhibits import (
    Exhibit,
    Section,
    canvas,
    estimated,
    measured,
    plotted,
)
from experiments.reproduce.report.results import Missing, Result, Results, flag
from experiments.reproduce.report.sections.deats_tables import COLUMNS
from experiments.reproduce.report.sections.repetition import REPETITION
from experiments.reproduce.variants import VARIANTS
from experiments.tables import Cell, Table, TableRow

_CURVES = {"likelihood_loss": "validation loss per token", "importance": "mean α"}


def section(results: Results) -> Section:
    note = "The first seed. The loss leaves out the coverage term."
    main = ["deats", "no-dem", *variants.WITHOUT_COVERAGE.values(), *variants.CONTROLS]
    exhibits: list[Exhibit] = [
        plotted("curves", "Validation curves", partial(_draw, results, main), note),
        _recipes(results),
        plotted("recipes", "The recipes' curves", partial(_draw, results, variants.RECIPES), note),
        _pilots(results),
    ]
    return Section("DEATS: training", [], exhibits)


def _draw(results: Results, names: Iterable[str]) -> matplotlib.figure.Figure:
    first = {unit.variant: unit.training.get("curve", []) for unit in reversed(results.units)}
    curves = {name: first[name] for name in names if first.get(name)}
    if not curves:
        raise Missing("not run", "none of these runs has been validated")
    figure = canvas(3.4)
    panels = figure.subplots(1, len(_CURVES))
    for axes, (field, label) in zip(panels, _CURVES.items(), strict=True):
        for number, (name, curve) in enumerate(curves.items()):
            if points := [(each["step"], each[field]) for each in curve if field in each]:
                style = {"color": f"C{number}", "label": VARIANTS[name].label, "markersize": 3}
                axes.plot(*zip(*points, strict=True), "o-", **style)
        axes.set(xlabel="step", ylabel=label)
    panels[1].set_ylim(bottom=0)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _scores(results: Results, variant: str, key: str) -> list[Cell]:
    repeated = measured(lambda: results.of(variant, key).repetition)[0]
    return [*measured(lambda: results.of(variant, key).rouge()), repeated]


def _steps(results: Results, variant: str) -> Cell:
    steps = [unit.settings.steps for unit in results.units if unit.variant == variant]
    return Cell(steps[0] if steps else None, style=",d")


def _too_early(results: Results) -> Iterator[str]:
    """The score of a paper preset that is flagged only because it writes no words yet."""
    for unit in results.units:
        if unit.variant == "paper-preset" and not unit.fault and (reason := flag(unit, "sample")):
            scores = Result([unit.records["sample"]]).rouge().mean(axis=(0, 1))
            yield (
                f"The paper preset has not yet learned to write: {reason}. With those counted as "
                f"zero, it scores {' / '.join(f'{score:.2f}' for score in scores)}."
            )


def _recipes(results: Results) -> Table:
    rows: list[TableRow] = [
        [
            variant.label,
            _steps(results, name),
            *_scores(results, name, "sample" if name == "paper-preset" else "test"),
        ]
        for name, variant in variants.RECIPES.items()
    ]
    notes = [
        "The first three are DEATS at the study's size, with a third of its steps and whole "
        "sources throughout. Adagrad has the paper's rate of 0.15, accumulator of 0.1 and "
        "clipping at 5. The last is the unchanged paper preset, stopped long before it converges "
        "and before coverage comes on, and scored on at most 1,000 test articles.",
        *_too_early(results),
    ]
    header = ["Recipe", "Steps", *COLUMNS, REPETITION[0]]
    return Table("recipes", "ROUGE F1 of other recipes", header, rows, notes)


def _pilots(results: Results) -> Table:
    def row(name: str) -> TableRow:
        changes = VARIANTS[name].changes
        less = partial(claims.between, results.loss, name, "pilot-no-dem")
        return [
            VARIANTS[name].label,
            *measured(partial(results.loss, name), [None], ".3f", math.inf),
            Cell() if name == "pilot-no-dem" else estimated(less, style="+.3f"),
            Cell()
            if "secondary_encoder" in changes
            else estimated(partial(claims.reliance, results, name), style="+.3f"),
            *(
                [Cell()] * 2
                if "importance" in changes
                else _scores(results, name, "validation")[::3]
            ),
        ]

    notes = [
        "The pilots have an eighth of the study's steps and half of each source, and are measured "
        "on at most 1,000 validation articles. The presets take the reading of Eq. 9 with the "
        "lower loss under oracle α, since that one can carry the more. The last row starts "
        "coverage from random weights, with a learning rate that has been falling since the first "
        "step."
    ]
    header = ["Pilot", "Loss", "Less the first", "Added by another's h^s_m", COLUMNS[0]]
    rows = [row(name) for name in variants.PILOTS]
    return Table("pilots", "The pilots", [*header, REPETITION[0]], rows, notes, detail=True)
