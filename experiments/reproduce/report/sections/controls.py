"""The controls, which tell an idea that does nothing here from code that cannot learn it."""

import math
from functools import partial

from experiments.reproduce import variants
from experiments.reproduce.report import claims
from experiments.reproduce.report.exhibits import Section, estimated, measured
from experiments.reproduce.report.results import Results
from experiments.reproduce.variants import VARIANTS
from experiments.tables import Cell, Table, TableRow

_OPENING = (
    "Oracle α is open on the article's words that are among the next K words of the reference. It "
    "reads the answer, so it is compared by loss alone. If it ties the model without DEM, Eq. 9 "
    "cannot carry a signal and the idea is not tested. If it wins while learned α ties constant α, "
    "the idea fails at this scale. If learned α beats both constant α and no DEM, it works."
)


def section(results: Results) -> Section:
    return Section("DEATS: controls", [_OPENING], [_losses(results), _lookup(results)])


def _losses(results: Results) -> Table:
    def row(variant: str) -> TableRow:
        loss = measured(partial(results.loss, variant), [None], ".3f", math.inf)
        if variant == "no-dem":
            return [VARIANTS[variant].label, *loss, Cell(), Cell(), Cell()]
        return [
            VARIANTS[variant].label,
            *loss,
            estimated(partial(claims.between, results.loss, variant, "no-dem"), style="+.3f"),
            estimated(partial(claims.reliance, results, variant), style="+.3f"),
            *measured(lambda: results.of(variant, "likelihood")["importance"], [None], ".4f", 1),
        ]

    header = ["Model", "Loss", "Less that without DEM", "Added by another's h^s_m", "Mean α"]
    notes = [
        f"The loss is the negative log-likelihood per token (Eq. 13), on "
        f"{results.data['sweep_rows']:,} test articles. h^s_m is all that the secondary encoder "
        "hands to the decoder. If another article's does as well, the decoder ignores it."
    ]
    rows = [row(name) for name in ("no-dem", "constant-alpha", "deats", "oracle-alpha")]
    return Table("controls", "Does the secondary encoder carry a signal?", header, rows, notes)


def _lookup(results: Results) -> Table:
    rows: list[TableRow] = [
        [
            variant.label,
            Cell(results.seeds(name, "lookup"), style="d"),
            *measured(partial(claims.lookup_answers, results, name), [None], ".1f"),
        ]
        for name, variant in variants.LOOKUP.items()
    ]
    notes = [
        "A synthetic article gives each of eight letters a digit. Its summary names a letter and "
        "a day at random, and then the town that a timetable has for that letter's digit on that "
        "day. Chance is 25%. Attention can find the digit, but its context vector never "
        "reaches the decoder's GRU, to be combined with the day. DEATS can reread for the digit. "
        "The model without DEM must learn a detour, such as holding every digit in its first "
        "state, and may find one. The task and its settings were chosen for DEATS to win, so it "
        "tests our code and not the paper."
    ]
    header = ["Model", "Seeds", "Probability of the right town, %"]
    return Table("lookup", "A task that needs rereading", header, rows, notes)
