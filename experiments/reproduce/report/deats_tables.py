"""The rows of the DEATS paper's tables, and of those that help to read them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from data_pipeline import rouge
from experiments.evaluation.summaries import joined, tokenized
from experiments.reproduce import variants
from experiments.reproduce.report import claims
from experiments.reproduce.report.cells import (
    NOT_QUOTED,
    ROUGE,
    SCORES,
    Rows,
    cell,
    measured,
    scores,
    source,
)
from experiments.reproduce.report.results import QUOTED, Recipes, Results
from experiments.reproduce.units import SATURATED
from experiments.reproduce.variants import VARIANTS
from experiments.scoring.estimates import Interval, Values, intervals
from experiments.tables import Cell, TableRow

PAPER = QUOTED["deats"]
SAMPLES = 10_000
_REPEATED = "Repeated trigrams, %"
_MOST_PUBLISHERS = 5


def _only_quoted(table: Mapping[str, Sequence[float]], ours: Iterable[str]) -> Rows:
    others = [name for name in table if name not in set(ours)]
    return [[name, "", Cell(), *(Cell(quoted=x) for x in table[name]), Cell()] for name in others]


def _systems(recipes: Recipes, key: str) -> list[tuple[str, Results, str]]:
    """The label, study and name of each `--system`."""
    found = {x.name: x for each in recipes for x in each.units if x.variant == "system"}
    scored = (unit for unit in found.values() if key in unit.records)
    return [(unit.label, recipes.first(unit.name, key), unit.name) for unit in scored]


def table_i(recipes: Recipes) -> Rows:
    paper, lead = PAPER["table_1"], QUOTED["see"]["lead_3"]
    rows: Rows = [
        ["Method", *SCORES],
        ["LEAD-3", *scores(recipes.first("lead"), "lead", quoted=lead)],
    ]
    for variant, name in reversed(variants.TABLE_I.items()):
        rows += [[name, *scores(recipes.first(variant), variant, quoted=paper[name])]]
    rows += [[label, *scores(x, name)] for label, x, name in _systems(recipes, "test")]
    return rows + _only_quoted(paper, variants.TABLE_I.values())


def by_publisher(recipes: Recipes) -> Rows:
    publishers = recipes.first("lead").of("lead").records[0].get("publisher", [])
    main = recipes.first("deats")
    systems = [("LEAD-3", recipes.first("lead"), "lead")]
    systems += [(variants.TABLE_I[name], main, name) for name in ("no-dem-ram", "no-dem", "deats")]

    def row(publisher: str, label: str, results: Results, name: str) -> TableRow:
        own = np.equal(publishers, publisher)
        return [
            publisher,
            label,
            *source(results, name),
            *measured(lambda: results.of(name).rouge()[:, own], NOT_QUOTED),
            cell(lambda: results.of(name)["tokens"][:, own].mean(), style=".1f"),
        ]

    names = [name for name in main.data["test_rows"] if name in publishers][:_MOST_PUBLISHERS]
    rows = [row(name, *each) for name in names for each in systems + _systems(recipes, "test")]
    return [["Publisher", "Method", *SCORES], *rows]


def table_ii(recipes: Recipes) -> Rows:
    recall, paper = partial(scores, key="duc", statistic="recall"), PAPER["table_2"]
    rows: Rows = [
        ["Method", *SCORES],
        ["First 75 bytes", *recall(recipes.first("lead", "duc"), "lead")],
    ]
    for results in recipes.having("deats", "duc"):
        rows += [["DEATS", *recall(results, "deats", quoted=paper["DEATS"])]]
    rows += [[label, *recall(x, name)] for label, x, name in _systems(recipes, "duc")]
    return rows + _only_quoted(paper, ["DEATS"])


def examples(results: Results, variant: str, lengths: Sequence[int], count: int) -> Rows:
    """Tables III and VI."""
    told = results.of(variant, "stories").records[0]
    rows: Rows = [["Story", "", "Text", *ROUGE, "Tokens"]]
    for index, (article, highlights) in enumerate(
        zip(told["article"][:count], told["highlights"], strict=False)
    ):
        reference, blank = [joined(tokenized(highlights))], [Cell()] * len(ROUGE)
        rows += [[str(index + 1), "article", article, *blank, Cell()]]
        rows += [["", "reference", highlights, *blank, _length(highlights)]]
        for k in lengths:
            summary = told[f"k{k}"][index]
            f1 = 100 * rouge.score(joined(tokenized(summary)), reference)[[0, 1, -1], -1]
            rows += [["", f"K = {k}", summary, *map(Cell, f1), _length(summary)]]
    return rows


def _length(summary: str) -> Cell:
    return Cell(sum(map(len, tokenized(summary))), style="d")


def table_iv(studies: Iterable[Results], held: bool = False) -> Rows:
    rows: Rows = [["K", *SCORES, _REPEATED]]
    for results in studies:
        for k in variants.TABLE_IV:
            key, quoted = (
                (f"held-k{k}", NOT_QUOTED) if held else (f"k{k}", PAPER["table_4"][str(k)])
            )
            rows += [
                [str(k), *scores(results, "deats", key, quoted), _repeated(results, "deats", key)]
            ]
    return rows


def _repeated(results: Results, variant: str, key: str = "test") -> Cell:
    return cell(lambda: results.of(variant, key).repeated.mean(), style=".1f")


def precision_and_recall(results: Results) -> Rows:
    rows: Rows = [
        [statistic, str(k), *scores(results, "deats", f"k{k}", statistic=statistic)]
        for statistic in ("precision", "recall")
        for k in variants.TABLE_IV
    ]
    return [["Measure", "K", *SCORES], *rows]


def table_v(recipes: Recipes) -> Rows:
    paper = PAPER["table_5"]
    rows: Rows = [["Variant", *SCORES, _REPEATED, "Difference from DEATS"]]
    for results in recipes:
        larger = bool(results.seeds("large-vocabulary"))
        for name, variant in variants.TABLE_V.items():
            if results not in recipes.having(name) or (name == "large-vocabulary" and not larger):
                continue
            like = larger and variant.base == "no-pointer" and name != "large-vocabulary"
            change = partial(claims.gain, results, name, "large-vocabulary" if like else "deats")
            theirs = claims.quoted_gain("table_5", [name], ["deats"]) if name in paper else None
            row = scores(results, name, quoted=paper.get(name, NOT_QUOTED))
            row += [_repeated(results, name), Cell() if name == "deats" else cell(change, theirs)]
            rows += [[variant.label, *row]]
    return rows


def best_variant(recipes: Recipes) -> float:
    """The highest ROUGE-1 of Table V."""
    return max(x.of(name).rouge_1 for x in recipes for name in variants.TABLE_V if x.seeds(name))


def coverage(recipes: Recipes) -> Rows:
    rows: Rows = [["Model", "Coverage", *SCORES, _REPEATED, "Gain"]]
    for results in recipes.having("no-coverage"):
        for model, without in variants.WITHOUT_COVERAGE.items():
            gain = cell(partial(claims.gain, results, model, without))
            for state, name, last in (("off", without, Cell()), ("on", model, gain)):
                row = [*scores(results, name), _repeated(results, name), last]
                rows += [[VARIANTS[model].label, state, *row]]
    return rows


def without_coverage(results: Results) -> Rows:
    rows: Rows = [
        [
            str(k),
            *scores(results, "no-coverage", f"k{k}"),
            _repeated(results, "no-coverage", f"k{k}"),
        ]
        for k in sorted(variants.TABLE_VI)
    ]
    return [["K", *SCORES, _REPEATED], *rows]


def controls(recipes: Recipes) -> Rows:
    def row(results: Results, name: str) -> TableRow:
        first = [VARIANTS[name].label, *source(results, name, "likelihood")]
        first += measured(partial(results.loss, name), style=".3f", most=math.inf)
        if name == "no-dem":
            return [*first, Cell(), Cell(), Cell()]
        return [
            *first,
            cell(partial(claims.between, results.loss, name, "no-dem"), style="+z.3f"),
            cell(partial(claims.reliance, results, name), style="+z.4f"),
            cell(lambda: results.of(name, "likelihood")["importance"].mean(), style=".4f"),
        ]

    names = "no-dem", "deats", "paper-preset", "constant-alpha", "oracle-alpha"
    rows = [row(x, name) for x in recipes for name in names if x.seeds(name, "likelihood")]
    for each in (each for each in rows if each[0] == VARIANTS["paper-preset"].label):
        each[4] = Cell()  # it has no twin without DEM
    header = ["Loss", "Difference from w/o DEM", "Rise with another article's h^s_m", "Mean α"]
    return [["Model", *SCORES[:2], *header], *rows]


def lookup(results: Results) -> Rows:
    rows: Rows = [
        [
            variant.label,
            Cell(results.seeds(name, "lookup"), style="d"),
            *measured(partial(claims.lookup_answers, results, name), style=".1f"),
        ]
        for name, variant in variants.LOOKUP.items()
    ]
    return [["Model", "Seeds", "Probability of the right town, %"], *rows]


def saturation(results: Results) -> Rows:
    probe = results.of("deats", "probe").records[0]
    rows: Rows = [["Stage", "Articles", "Mean α", "Standard deviation over words"]]
    rows[0] += [f"Under {SATURATED}, %", f"Over {1 - SATURATED}, %", "Weight that moves, %"]
    for stage in np.flatnonzero(np.isfinite(probe["mean"]).any(axis=0)):
        reached = np.isfinite(probe["mean"][:, stage])
        row: TableRow = [str(stage + 1), Cell(int(reached.sum()), style="d")]
        for name, style in {"mean": ".4f", "deviation": ".4f", "low": ".2f", "high": ".2f"}.items():
            row.append(Cell(probe[name][reached, stage].mean(dtype=float), style=style))
        moved = probe["moved"][reached, stage - 1].mean(dtype=float) if stage else None
        rows.append([*row, Cell(moved)])
    return rows


def preset(results: Results) -> Rows:
    name = "paper-preset"
    steps = [Cell(unit.settings.steps, style=",d") for unit in results.named(name)] or [Cell()]
    empty = cell(lambda: 100 * results.of(name)["empty"].mean(), style=".2f")
    row = [steps[0], *scores(results, name), _repeated(results, name), empty]
    return [["Steps", *SCORES, _REPEATED, "Empty summaries, %"], row]


def small_samples(results: Results) -> Rows:
    """What the paper's protocol, of scoring 100 random articles once, could have reported of us."""
    paper, ours = PAPER["table_5"], results.of("deats").rouge()[:1]
    draws = np.random.default_rng(0).integers(ours.shape[1], size=(SAMPLES, PAPER["test_articles"]))

    def spread(values: Values) -> tuple[Interval, float]:
        means = values[0, :, 0][draws].mean(axis=1)
        ends = np.percentile(means, [2.5, 97.5])
        return Interval(intervals(values)[0].mean, *ends), 100 * float(np.mean(means > 0))

    def length(variant: str) -> Cell:
        return Cell(results.of(variant)["tokens"][0].mean(), style=".1f")

    rows: Rows = [["", "Recipe", "ROUGE-1 F1", "Samples with DEATS ahead, %", "Tokens"]]
    alone = Cell(spread(ours)[0], paper["deats"][0])
    rows += [["DEATS", results.recipe, alone, Cell(), length("deats")]]
    for name in (name for name in paper if name != "deats" and results.seeds(name)):
        interval, ahead = spread(ours - results.of(name).rouge()[:1])
        difference = Cell(interval, paper["deats"][0] - paper[name][0], style="+.2f")
        row = [difference, Cell(ahead, style=".0f"), length(name)]
        rows += [[f"DEATS less {VARIANTS[name].label}", results.recipe, *row]]
    return rows
