"""The rows of the AES paper's Tables 1 to 3 and of its Fig. 3."""

import dataclasses
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import stats

from data_pipeline.rouge import MEASURES
from experiments.reproduce.report.cells import Rows, cell, measured, source, tokens
from experiments.reproduce.report.results import QUOTED, Missing, Recipes, Results
from experiments.reproduce.variants import AES_BYTE_LIMITS, EXTRACTIVE
from experiments.scoring.estimates import Values
from experiments.tables import Cell

SYSTEMS = {"lead": "LEAD"} | {name: variant.label for name, variant in EXTRACTIVE.items()}
PLOTTED = ("rouge-1", "rouge-l")
_BASELINES = ("lead", "nn-se")
_LENGTHS = ("1–10", "11–20", "21–30", "31–40", "41–50", "over 50")  # in sentences


def epochs(results: Results) -> float:
    settings = results.design.aes
    return settings.steps * settings.batch_size / results.data["aes_training_rows"]


def table_1(results: Results) -> Rows:
    def count(split: str, row: int, theirs: float) -> Cell:
        style = ",.0f" if isinstance(theirs, int) else ".1f"
        return cell(lambda: results.of("lead", "counts")[split][0, row], theirs, style)

    rows: Rows = [
        [name, count("train", row, train), count("test", row, test)]
        for row, (name, (train, test)) in enumerate(QUOTED["aes"]["table_1"].items())
    ]
    return [["", "Train", "Test"], *rows]


def rouge(recipes: Recipes, statistics: Sequence[str], byte_limits: Sequence[int]) -> Rows:
    """Tables 2 and 3."""
    studies = recipes.having("bi-aes", "aes")
    systems = [(studies[0], "lead"), *((each, name) for each in studies for name in EXTRACTIVE)]
    rows: Rows = [
        [
            statistic.replace("f1", "F1") + f", {limit} bytes" * bool(limit),
            SYSTEMS[name],
            *source(results, name, "aes"),
            *_marked_scores(results, name, statistic, limit),
            tokens(results, name, "aes"),
        ]
        for statistic in statistics
        for limit in byte_limits
        for results, name in systems
    ]
    return [["Measure", "Model", "Recipe", "Seeds", *map(str.upper, MEASURES), "Tokens"], *rows]


def _marked_scores(results: Results, name: str, statistic: str, byte_limit: int) -> list[Cell]:
    def scores(system: str) -> Values:
        limit = AES_BYTE_LIMITS.index(byte_limit)
        return results.of(system, "aes").rouge(statistic, limit, MEASURES)

    def marks(rivals: Sequence[str], symbols: str) -> list[str]:
        try:
            ours, *theirs = (scores(system).mean(axis=0) for system in (name, *rivals))
            return significance(ours, theirs, symbols)
        except Missing:
            return [""] * len(MEASURES)

    paper = QUOTED["aes"]["rouge"][str(byte_limit)].get(name) if statistic == "recall" else None
    cells = measured(partial(scores, name), paper or [None] * len(MEASURES))
    tests = [marks(_BASELINES, "▲▼")] if name not in _BASELINES else []
    tests += [marks(["uni-aes"], "△▽")] if name == "bi-aes" else []
    return [
        dataclasses.replace(each, text=each.text + "".join(own))
        for each, *own in zip(cells, *tests, strict=True)
    ]


def significance(ours: Values, rivals: Sequence[Values], symbols: str) -> list[str]:
    """For each column, `symbols[0]` if `ours` beats its best rival, `symbols[1]` if it loses."""
    marks = []
    for column, own in enumerate(ours.T):
        gain = own - max((rival[:, column] for rival in rivals), key=np.mean)
        significant = np.ptp(gain) > 1e-9 and stats.ttest_1samp(gain, 0).pvalue < 0.05
        marks.append(symbols[int(gain.mean() < 0)] if significant else "")
    return marks


def by_length(results: Results) -> Rows:
    """Recall by the number of sentences in the document."""
    sentences = results.of("lead", "aes").records[0]["sentences"]
    ranges = np.clip((sentences - 1) // 10, 0, len(_LENGTHS) - 1)
    rows: Rows = [["Sentences", "Model", "Recipe", "Articles", *map(str.upper, PLOTTED), "Tokens"]]
    for index in np.unique(ranges):
        own = ranges == index
        for name in (name for name in SYSTEMS if results.seeds(name, "aes")):
            result = results.of(name, "aes")
            recall = measured(
                partial(np.compress, own, result.rouge("recall", 0, PLOTTED), 1), [None] * 2
            )
            row = [source(results, name, "aes")[0], Cell(int(own.sum()), style=",d"), *recall]
            length = Cell(result["tokens"][:, own].mean(), style=".1f")
            rows += [[_LENGTHS[index], SYSTEMS[name], *row, length]]
    return rows
