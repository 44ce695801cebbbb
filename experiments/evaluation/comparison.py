"""Several systems' scores on the same rows, as one table with tests against a baseline."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from data_pipeline.rouge import MEASURES, STATISTICS
from experiments import terminal
from experiments.scoring import Scores
from experiments.scoring.estimates import holm, levels, p_values
from experiments.tables import Cell, Table, TableRow, formats

FORMATS = ("text", "markdown", "csv", "latex", "json")
_SHOWN = ("rouge-1", "rouge-2", "rouge-l")
_LEVEL = 0.05


class Comparison:
    """`systems` has the scores of each one's seeds. The rest are tested against `baseline`."""

    def __init__(
        self, systems: Mapping[str, Sequence[Scores]], baseline: str, statistic: str
    ) -> None:
        self.systems, self.baseline, self.statistic = systems, baseline, statistic
        shown, column = [MEASURES.index(name) for name in _SHOWN], STATISTICS.index(statistic)
        self.values = {  # each [seeds, D, 3]
            name: 100 * np.stack([each.per_document[:, shown, column] for each in seeds])
            for name, seeds in systems.items()
        }
        others = [name for name in systems if name != baseline]
        tests = np.array([p_values(self.values[name], self.values[baseline]) for name in others])
        self.p_values = dict(zip(others, holm(tests).tolist(), strict=True))

    def written(self, format: str) -> str:
        if format == "json":
            return json.dumps(self._as_json(), indent=2)
        table = self.table()
        if format == "text":
            rows = ([str(cell) for cell in row] for row in table.rows)
            return "\n".join([table.title, terminal.table(table.header, rows), "", *table.notes])
        writers = {"markdown": formats.markdown, "csv": formats.comma_separated}
        return writers.get(format, formats.latex)(table).rstrip()

    def table(self) -> Table:
        rows: list[TableRow] = [
            [name, Cell(len(seeds), style="d"), *self._cells(name)]
            for name, seeds in self.systems.items()
        ]
        several = any(len(seeds) > 1 for seeds in self.systems.values())
        notes = ["Several seeds are shown as their mean ± their standard deviation."] * several
        if self.p_values:
            notes.append(
                f"▲ is above {self.baseline} and ▼ is below it at p < {_LEVEL}, by a paired t-test "
                f"over the articles{' and the seeds' * several}, with Holm's correction for "
                f"{len(self.p_values) * len(_SHOWN)} tests."
            )
        articles = self.values[self.baseline].shape[1]
        title = f"ROUGE {self.statistic.replace('f1', 'F1')} on {articles:,} articles"
        header = ["System", "Seeds", *map(str.upper, _SHOWN)]
        return Table("comparison", title, header, rows, [*notes, *self._signatures()])

    def _cells(self, name: str) -> list[Cell]:
        values = self.values[name]
        by_seed = values.mean(axis=1)
        deviations = by_seed.std(axis=0, ddof=1).tolist() if len(values) > 1 else [None] * 3
        ahead = by_seed.mean(axis=0) > self.values[self.baseline].mean(axis=(0, 1))
        tests = zip(self.p_values.get(name, [1] * 3), ahead, strict=True)
        marks = ["" if p >= _LEVEL else "▲" if above else "▼" for p, above in tests]
        return [
            Cell(interval.mean, text=mark, deviation=deviation)
            for interval, mark, deviation in zip(levels(values), marks, deviations, strict=True)
        ]

    def _signatures(self) -> list[str]:
        by_signature: dict[str, dict[str, None]] = {}
        for name, seeds in self.systems.items():
            for scores in seeds:
                by_signature.setdefault(scores.signature, {})[name] = None
        # Spaces let a page break the line.
        return [
            f"Signature of {', '.join(names)}: {signature.replace('|', ' | ')}"
            for signature, names in by_signature.items()
        ]

    def _as_json(self) -> dict[str, object]:
        systems = {}
        for name, values in self.values.items():
            figures: dict[str, object] = {"signatures": [x.signature for x in self.systems[name]]}
            columns = zip(self._cells(name), levels(values), strict=True)
            for index, (cell, interval) in enumerate(columns):
                figures[_SHOWN[index]] = {
                    "mean": round(interval.mean, 3),
                    "interval": [round(interval.low, 3), round(interval.high, 3)],
                    "deviation": cell.deviation,
                    "p": self.p_values[name][index] if name in self.p_values else None,
                }
            systems[name] = {"seeds": len(values), **figures}
        count = self.values[self.baseline].shape[1]
        head = {"count": count, "statistic": self.statistic, "baseline": self.baseline}
        return {**head, "systems": systems}
