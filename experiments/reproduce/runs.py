"""What a unit is made from: a variant's run folder, or a summarizer that is not trained here."""

import dataclasses
import hashlib
import math
import re
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.files import read_record
from data_pipeline.modeling import model_files
from data_pipeline.run_layout import RunLayout
from experiments import models
from experiments.evaluation.summary_files import read_summaries
from experiments.reproduce import lookup, store
from experiments.reproduce.units import free_settings
from experiments.reproduce.variants import EXTRACTIVE, LOOKUP, VARIANTS
from experiments.training import checkpoints
from experiments.training.schedule import Progress

_MOST_DROPPED = 0.01  # of the steps


@dataclasses.dataclass(frozen=True)
class Run:
    """One variant trained with one seed.

    Attributes:
        parent: The run that it equals until coverage comes on, and so can fork from.
    """

    name: str
    variant: str
    settings: Any
    study_corpus: Corpus
    out: Path
    parent: "Run | None" = None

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
    def fork(self) -> Path:
        """Where its checkpoint at `fork_step` is kept."""
        return self.out / "forks" / f"{self.name}.npz"

    @property
    def fork_step(self) -> int:
        """The last step before coverage, if another variant can fork from there; else 0."""
        if all(other.forks_from != self.variant for other in VARIANTS.values()):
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
        free = free_settings(self.settings)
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
        """Why the run is no result; empty if it is one, or is not finished."""
        if not self.outcome.exists():
            return ""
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


@dataclasses.dataclass(frozen=True)
class System:
    """A model as `--model` names it, or else the summaries `given` for each row's number.

    Attributes:
        results: The folder of its summaries and scores. Other content gets another folder.
    """

    label: str
    model: str | None
    results: Path
    given: Mapping[int, str] | None = None

    @property
    def name(self) -> str:
        return self.results.name


def users_system(label: str, source: str, out: Path, *choices: Split) -> System:
    """The system in `source`. A file must have the rows of one of `choices`, narrowest first."""
    path, given = Path(source), None
    if path.is_file() and path.suffix != ".keras":
        given = read_summaries(path).by_row(choices, "the test split")
        content = repr(given).encode()
    elif path.exists():
        source, content = str(path.resolve()), model_files.locate(path)[0].read_bytes()
    else:
        models.load(source)  # refuses an unknown name before any work is done
        content = f"{source} {metadata.version('deats')}".encode()
    stem = re.sub(r"\W+", "_", label, flags=re.ASCII)[:40]
    folder = out / "systems" / f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}"
    return System(label, None if given else source, folder, given)
