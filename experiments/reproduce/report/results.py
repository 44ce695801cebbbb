"""Reads a study's units. What is unfinished or faulty is `Missing`, and never a number."""

import dataclasses
import tomllib
from collections.abc import Mapping, Sequence
from importlib import resources

import numpy as np

from data_pipeline.rouge import MEASURES, STATISTICS
from experiments.reproduce.units import SCORE_SCALE, Design, Record, Unit
from experiments.scoring.estimates import Values

QUOTED = tomllib.loads(resources.files(__package__).joinpath("published.toml").read_text("utf-8"))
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
        scores = np.stack([record["rouge"][limit, rows, column].T for record in self.records])
        return scores * (100 / SCORE_SCALE)

    def mean(self, statistic: str = "f1") -> Values:
        """`[seeds, D]`, the mean of ROUGE-1, 2 and L."""
        return self.rouge(statistic).mean(axis=2)

    @property
    def rouge_1(self) -> float:
        return float(self.rouge()[..., 0].mean())

    @property
    def repeated(self) -> Values:
        """`[seeds, D]`, the percentage of each summary's trigrams that came earlier in it."""
        return 100 * self["repeated_trigrams"]

    @property
    def unknown(self) -> float:
        """The percentage of all tokens that are UNK."""
        return float(100 * self["unknown"].sum() / max(1, self["tokens"].sum()))


class Results:
    """The units of one recipe. No difference is ever taken between two of these."""

    def __init__(self, design: Design, units: Mapping[str, Unit]) -> None:
        self.design, self.data, self.recipe = design, design.data, design.recipe
        self.units = sorted(units.values(), key=lambda x: (x.variant, x.seed, x.name))

    def of(self, variant: str, key: str = "test") -> Result:
        """The measurement `key` of each seed that has it. `variant` may also be a unit's name."""
        own = self.named(variant, key)
        if records := [x.records[key] for x in own if key in x.records and not flag(x, key)]:
            return Result(records)
        if flags := [reason for unit in own if (reason := flag(unit, key))]:
            raise Missing("flagged", flags[0])
        if any(unit.finished for unit in own):
            raise Missing("not run", f"{variant} has not been measured for this")
        raise Missing("not run", f"{variant} is not trained yet")

    def named(self, variant: str, key: str = "") -> list[Unit]:
        """A variant's units. With `--retrain`, a measurement at another K has units of its own."""
        k = key.removeprefix("held-").removeprefix("k")
        if self.design.retrain and k.isdigit() and int(k) != self.design.deats.stage_length:
            variant = f"{variant}-k{k}"
        return [unit for unit in self.units if variant in (unit.variant, unit.name)]

    def loss(self, variant: str) -> Values:
        return self.of(variant, "likelihood")["loss"]

    def seeds(self, variant: str, key: str = "test") -> int:
        return sum(key in x.records and not flag(x, key) for x in self.named(variant, key))


class Recipes(list[Results]):
    """The main study, and then the second opinion if there is one. The paper's recipe leads."""

    def __init__(self, merged: Mapping[str, Mapping[str, Unit]], design: Design | None) -> None:
        designs = {recipe: next(iter(units.values())).design for recipe, units in merged.items()}
        designs |= {design.recipe: design} if design else {}
        super().__init__(Results(designs[name], merged.get(name, {})) for name in sorted(designs))

    def having(self, variant: str, key: str = "test") -> list[Results]:
        """Those with this measurement, sound or flagged. If none has it, the main study."""
        found = [x for x in self if any(key in u.records or u.fault for u in x.named(variant, key))]
        return found or self[:1]

    def first(self, variant: str, key: str = "test") -> Results:
        return self.having(variant, key)[0]


def flag(unit: Unit, key: str) -> str:
    """Why a measurement of `unit` is no result; empty if nothing is wrong with it."""
    if unit.fault:
        return f"{unit.name} is no result, as {unit.fault}"
    empty = np.mean(unit.records.get(key, {}).get("empty", 0))
    name = unit.label or unit.name
    return f"{empty:.0%} of the {key} summaries of {name} are empty" if empty > _MOST_EMPTY else ""
