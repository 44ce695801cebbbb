"""The cells of the report's tables. One that has no figure says why."""

from collections.abc import Callable, Sequence

from experiments.reproduce.report.results import Missing, Results
from experiments.scoring.estimates import Interval, Values, levels
from experiments.tables import Cell, TableRow

Rows = list[TableRow]  # the first is the header
ROUGE = ("ROUGE-1", "ROUGE-2", "ROUGE-L")
NOT_QUOTED = (None,) * 3


def measured(
    values: Callable[[], Values],
    quoted: Sequence[float | None] = (None,),
    style: str = ".2f",
    most: float = 100,
) -> list[Cell]:
    """A cell with an interval for each column of `values()`, beside the `quoted` figures."""
    try:
        pairs = zip(levels(values(), most), quoted, strict=True)
    except Missing as missing:
        return [Cell(None, theirs, missing.state, style) for theirs in quoted]
    return [Cell(ours, theirs, style=style) for ours, theirs in pairs]


def cell(
    find: Callable[[], Interval | float], quoted: float | None = None, style: str = "+z.2f"
) -> Cell:
    try:
        return Cell(find(), quoted, style=style)
    except Missing as missing:
        return Cell(None, quoted, missing.state, style)


def tokens(results: Results, variant: str, key: str = "test") -> Cell:
    """The summaries' mean length."""
    return cell(lambda: results.of(variant, key)["tokens"].mean(), style=".1f")


def source(results: Results, variant: str, key: str = "test") -> TableRow:
    """A row's recipe and its number of seeds, unless it was not trained here."""
    units = results.named(variant, key)
    if variant == "lead" or any(unit.settings is None for unit in units):
        return ["", Cell()]
    recipe = units[0].recipe if units else results.recipe
    return [recipe, Cell(results.seeds(variant, key), style="d")]


def scores(
    results: Results,
    variant: str,
    key: str = "test",
    quoted: Sequence[float | None] = NOT_QUOTED,
    statistic: str = "f1",
) -> TableRow:
    """The cells under `SCORES`."""
    rouge = measured(lambda: results.of(variant, key).rouge(statistic), quoted)
    return [*source(results, variant, key), *rouge, tokens(results, variant, key)]


SCORES = ("Recipe", "Seeds", *ROUGE, "Tokens")
