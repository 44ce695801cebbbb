"""A variant's run folder: what it must hold to be compared, and whether its training went well."""

import dataclasses
import math
from pathlib import Path
from typing import Any

from data_pipeline.corpus import Corpus
from data_pipeline.errors import UserError
from data_pipeline.files import read_record
from data_pipeline.run_layout import RunLayout
from experiments.reproduce import lookup, store
from experiments.reproduce.units import FREE_SETTINGS
from experiments.reproduce.variants import EXTRACTIVE, LOOKUP, VARIANTS
from experiments.training import checkpoints
from experiments.training.schedule import Progress

_MOST_DROPPED = 0.01  # of the steps


@dataclasses.dataclass(frozen=True)
class Run:
    """One variant trained with one seed.

    Attributes:
        trunk: The run that it equals until coverage comes on, and so can fork from.
    """

    name: str
    variant: str
    settings: Any
    study_corpus: Corpus
    out: Path
    trunk: "Run | None" = None

    @property
    def unit(self) -> str:
        return self.name

    @property
    def corpus(self) -> Corpus:
        return lookup.corpus(self.out / "lookup") if self.variant in LOOKUP else self.study_corpus

    @property
    def folder(self) -> Path:
        return self.out / "runs" / self.name

    @property
    def results(self) -> Path:
        """What is measured of a run lies in its folder, and is deleted with it."""
        return self.folder / "results"

    @property
    def outcome(self) -> Path:
        """The record of how training ended. A run without one is not finished."""
        return self.results / "training.npz"

    @property
    def abstractive(self) -> bool:
        return self.variant not in EXTRACTIVE

    @property
    def can_summarize(self) -> bool:
        return not self.abstractive or self.settings.importance != "oracle"

    @property
    def fork(self) -> Path:
        """Where its checkpoint at `fork_step` is kept."""
        return self.out / "forks" / f"{self.name}.npz"

    @property
    def fork_step(self) -> int:
        """The last step before coverage, if another variant can fork from there; else 0."""
        if all(other.trunk != self.variant for other in VARIANTS.values()):
            return 0
        phases, steps = {"main": 0, "coverage": self.settings.coverage_from}, self.settings.steps
        end = Progress("main").enter_phase(phases, steps)
        return end if end < steps else 0

    @property
    def has_fork(self) -> bool:
        progress = checkpoints.progress_in(self.fork)
        return progress is not None and progress.step == self.fork_step <= self.step

    @property
    def step(self) -> int:
        progress = latest(self.folder)
        return progress.step if progress else 0

    def check(self, folder: Path) -> None:
        """Refuses a run in `folder` that could not fairly stand beside the others as this one."""
        progress = latest(folder)
        if not progress and not (folder / self.outcome.relative_to(self.folder)).exists():
            return
        config = read_record(RunLayout(folder).config_file)
        if config.get("corpus") != self.corpus.fingerprint:
            raise UserError(f"{folder} was trained on another corpus than --data")
        # The validations choose an extractor's weights, and only watch an abstractive model's.
        free = {*FREE_SETTINGS, *["validate_every"] * self.abstractive}
        if self.abstractive and not self.settings.secondary_encoder:
            free.add("decoded_content")  # which does nothing without it
        for field in dataclasses.fields(self.settings):
            name, value = field.name, getattr(self.settings, field.name)
            if name not in free and (found := config["settings"].get(name, field.default)) != value:
                raise UserError(
                    f"{folder} was trained with {name}={found!r}, but {self.name} needs "
                    f"{value!r} here: give the same flags, or another --out"
                )
        if progress and progress.skipped:
            raise UserError(f"{folder} stopped early: expected every step, as with --patience=0")

    def fault(self) -> str:
        """Why a finished run is no result; empty if it is one."""
        outcome = store.load(self.outcome)
        guessing = math.log(self.settings.vocabulary_size if self.abstractive else 2)
        if not outcome["loss"] <= 2 * guessing:
            return f"its validation loss diverged, to {outcome['loss']:.3g}"
        if outcome["dropped"] > _MOST_DROPPED * self.settings.steps:
            return f"its gradient was not finite at {outcome['dropped']:,} steps"
        return ""


def latest(folder: Path) -> Progress | None:
    """Where a run stands, by its newest whole checkpoint."""
    return checkpoints.latest(RunLayout(folder).checkpoints)
