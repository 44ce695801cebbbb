"""Several systems' scores on the same rows, as one table with tests against a baseline."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from data_pipeline.rouge import MEASURES, STATISTICS
from experiments import terminal
from experiments.evaluation.sample import Groups
from experiments.scoring import Scores
from experiments.scoring.estimates import Interval, holm, levels, p_values
from experiments.scoring.scores import SHOWN
from experiments.tables import Cell, Table, TableRow, formats

FORMATS = ("text", "markdown", "csv", "latex", "json")
_LEVEL = 0.05
_ALL = "all articles"


class Comparison:
    """`systems` has the scores of each one's seeds. The rest are tested against `baseline`.

    They are compared on all the articles, and then on each of the `groups`.
    """

    def __init__(
        self, systems: Mapping[str, Sequence[Scores]], baseline: str, statistic: str, groups: Groups
    ) -> None:
        self.systems, self.baseline, self.statistic = systems, baseline, statistic
        shown, column = [MEASURES.index(name) for name in SHOWN], STATISTICS.index(statistic)
        self.groups = {_ALL: np.ones(len(systems[baseline][0]), bool)} | groups
        self.values = {  # each [seeds, D, 3]
            (group, name): 100 * np.stack([x.per_document[which][:, shown, column] for x in seeds])
            for group, which in self.groups.items()
            for name, seeds in systems.items()
        }
        tests = {
            (group, name): p_values(values, self.values[group, baseline])
            for (group, name), values in self.values.items()
            if name != baseline
        }
        self.p_values = dict(zip(tests, holm(np.array([*tests.values()])).tolist(), strict=True))

    def written(self, format: str) -> str:
        if format == "json":
            return json.dumps(self._as_json(), indent=2)
        table = self.table(captioned=format != "csv")
        if format == "text":
            rows = ([str(cell) for cell in row] for row in table.rows)
            return "\n".join([table.title, terminal.table(table.header, rows), "", *table.notes])
        writers = {"markdown": formats.markdown, "csv": formats.comma_separated}
        return writers.get(format, formats.latex)(table).rstrip()

    def table(self, captioned: bool) -> Table:
        """Without a caption, a last column says how each system was decoded."""
        grouped, decoded = len(self.groups) > 1, self._sharing(lambda scores: scores.decoded)
        header = [*["Group", "Articles"] * grouped, "System", "Seeds", *map(str.upper, SHOWN)]
        rows: list[TableRow] = []
        for (group, name), values in self.values.items():
            place: TableRow = [group, Cell(values.shape[1], style=",d")] if grouped else []
            way = [] if captioned else [", ".join(x for x in decoded if name in decoded[x])]
            rows.append(
                [*place, name, Cell(len(values), style="d"), *self._cells(group, name), *way]
            )
        several = any(len(seeds) > 1 for seeds in self.systems.values())
        notes = ["Several seeds are shown as their mean ± their standard deviation."] * several
        notes += ["Brackets hold 95% intervals."] * grouped
        if self.p_values:
            notes.append(
                f"▲ is above {self.baseline} and ▼ is below it at p < {_LEVEL}, by a paired t-test "
                f"over the articles{' and the seeds' * several}, with Holm's correction for "
                f"{len(self.p_values) * len(SHOWN)} tests."
            )
        for signature, names in self._sharing(lambda scores: scores.signature).items():
            spaced = signature.replace("|", " | ")  # so that a page can break the line
            notes.append(f"Signature of {', '.join(names)}: {spaced}")
        ways = [x + f" ({', '.join(decoded[x])})" * (len(decoded) > 1) for x in decoded if x]
        title = f"ROUGE {self.statistic.replace('f1', 'F1')} on {len(self.groups[_ALL]):,} articles"
        header += [] if captioned else ["Decoding"]
        return Table("comparison", ", ".join([title, *ways]), header, rows, notes)

    def _cells(self, group: str, name: str) -> list[Cell]:
        cells, baseline = [], self.values[group, self.baseline].mean(axis=(0, 1))
        ahead = self.values[group, name].mean(axis=(0, 1)) > baseline
        for (interval, deviation, p), above in zip(self._figures(group, name), ahead, strict=True):
            mark = "" if p is None or p >= _LEVEL else "▲" if above else "▼"
            value = interval if len(self.groups) > 1 else interval.mean
            cells.append(Cell(value, text=mark, deviation=deviation))
        return cells

    def _figures(self, group: str, name: str) -> list[tuple[Interval, float | None, float | None]]:
        """Each measure's mean with its interval, its deviation between seeds, and its p-value."""
        values, none = self.values[group, name], [None] * len(SHOWN)
        deviations = values.mean(axis=1).std(axis=0, ddof=1).tolist() if len(values) > 1 else none
        tests = self.p_values.get((group, name), none)
        return list(zip(levels(values), deviations, tests, strict=True))

    def _sharing(self, key: Callable[[Scores], str]) -> dict[str, dict[str, None]]:
        """The names of the systems that have each value of `key`."""
        names: dict[str, dict[str, None]] = {}
        for name, seeds in self.systems.items():
            for scores in seeds:
                names.setdefault(key(scores), {})[name] = None
        return names

    def _as_json(self) -> dict[str, Any]:
        by: dict[str, Any] = {
            group: {"count": int(which.sum()), "systems": {}}
            for group, which in self.groups.items()
        }
        for group, name in self.values:
            seeds = self.systems[name]
            own: dict[str, Any] = {"seeds": len(seeds), "signatures": [x.signature for x in seeds]}
            for measure, (interval, *rest) in zip(SHOWN, self._figures(group, name), strict=True):
                mean, *ends = (round(each, 3) for each in interval[:3])
                own[measure] = {"mean": mean, "interval": ends, "deviation": rest[0], "p": rest[1]}
            by[group]["systems"][name] = own
        whole = {"statistic": self.statistic, "baseline": self.baseline, **by.pop(_ALL)}
        return whole | ({"by": by} if by else {})
