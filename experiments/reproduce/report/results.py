"""Reads a study's units. What is unfinished or faulty is `Missing`, and never a number."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from data_pipeline.rouge import MEASURES, STATISTICS
from experiments.reproduce.units import SCORE_SCALE, Design, Record, Unit
from experiments.scoring.estimates import Values

HEADLINE = ("rouge-1", "rouge-2", "rouge-l")
_MOST_EMPTY = 0.1  # of a system's summaries


class Missing(Exception):
    """There is no result. `state` is `not run` or `flagged`."""

    def __init__(self, state: str, reason: str) -> None:
        super().__init__(reason)
        self.state, self.sentence = state, f"{state.capitalize()}: {reason}."


@dataclasses.dataclass(frozen=True)
class Result:
    """One measurement of one variant: a record for each seed."""

    records: Sequence[Record]

    def __getitem__(self, field: str) -> Values:
        return np.stack([record[field] for record in self.records]).astype(float)

    def rouge(
        self, statistic: str = "f1", limit: int = 0, measures: Sequence[str] = HEADLINE
    ) -> Values:
        """`[seeds, D, measures]`, from 0 to 100, at the byte limit of index `limit`."""
        rows, column = [MEASURES.index(name) for name in measures], STATISTICS.index(statistic)
        return np.stack([x["rouge"][limit, rows, column].T for x in self.records]) * (
            100 / SCORE_SCALE
        )

    def mean(self, statistic: str = "f1") -> Values:
        """`[seeds, D]`, the mean of ROUGE-1, 2 and L."""
        return self.rouge(statistic).mean(axis=2)

    @property
    def repetition(self) -> Values:
        """`[seeds, D, 3]`: the percent of trigrams repeated, 100 if a sentence is, the tokens."""
        fields = "repeated_trigrams", "repeated_sentence", "tokens"
        return np.stack([self[name] for name in fields], axis=2) * [100, 100, 1]

    @property
    def unknown(self) -> float:
        """The percentage of all tokens that are UNK."""
        return float(100 * self["unknown"].sum() / max(1, self["tokens"].sum()))


class Results:
    """The units of one design."""

    def __init__(self, design: Design, units: Mapping[str, Unit]) -> None:
        self.design, self.data = design, design.data
        self.units = sorted(units.values(), key=lambda x: (x.variant, x.seed, x.name))

    def of(self, variant: str, key: str) -> Result:
        """The measurement `key` of each seed that has it. `variant` may also be a unit's name."""
        own = [unit for unit in self.units if variant in (unit.variant, unit.name)]
        if records := [x.records[key] for x in own if key in x.records and not flag(x, key)]:
            return Result(records)
        if flags := [reason for unit in own if (reason := flag(unit, key))]:
            raise Missing("flagged", flags[0])
        if any(unit.finished for unit in own):
            raise Missing("not run", f"{variant} has not been measured for this")
        raise Missing("not run", f"{variant} is not trained yet")

    def on_test(self, variant: str) -> Result:
        return self.of(variant, "test")

    def loss(self, variant: str) -> Values:
        return self.of(variant, "likelihood")["loss"]

    def at_length(self, stage_length: int, variant: str = "deats") -> Result:
        """On the sweep's rows."""
        retrained = self.design.retrain and stage_length != self.design.deats.stage_length
        return self.of(f"{variant}-k{stage_length}" if retrained else variant, f"k{stage_length}")

    def seeds(self, variant: str, key: str = "test") -> int:
        try:
            return len(self.of(variant, key).records)
        except Missing:
            return 0

    @property
    def systems(self) -> list[Unit]:
        """Those that the user added."""
        return [unit for unit in self.units if unit.variant == "system"]


def flag(unit: Unit, key: str) -> str:
    """Why a measurement of `unit` is no result; empty if nothing is wrong with it."""
    if unit.fault:
        return f"{unit.name} is no result, as {unit.fault}"
    empty = np.mean(unit.records.get(key, {}).get("empty", 0))
    name = unit.label or unit.name
    return f"{empty:.0%} of the {key} summaries of {name} are empty" if empty > _MOST_EMPTY else ""
