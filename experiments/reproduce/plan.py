"""Which units the tables need, what is measured of each, and where that is kept."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from data_pipeline.errors import UserError
from experiments.reproduce.runs import Run, System
from experiments.reproduce.study import Sample, Study
from experiments.reproduce.units import Unit
from experiments.reproduce.variants import HELD_LENGTH, TABLES

_SWEPT = re.compile(r"(held-)?k(\d+)")  # at this K, perhaps with the length held


@dataclasses.dataclass(frozen=True)
class Measurement:
    """One record of a unit, under its `key` there.

    Attributes:
        path: Where the record is kept. A decoding's summaries lie beside it.
        options: For a decoding of `sample`, those of `summarize`.
    """

    key: str
    path: Path
    sample: Sample | None = None
    options: Mapping[str, Any] | None = None


@dataclasses.dataclass(frozen=True)
class Job:
    """The work for one unit."""

    system: Run | System
    measurements: Sequence[Measurement]

    @property
    def run(self) -> Run | None:
        return self.system if isinstance(self.system, Run) else None

    @property
    def left(self) -> list[Measurement]:
        """Nothing is measured of a run that went wrong."""
        faulty = self.run and self.run.fault()
        return [] if faulty else [each for each in self.measurements if not each.path.exists()]


def measurement(study: Study, system: Run | System, key: str) -> Measurement:
    folder = system.results
    if key in ("stories", "lookup"):
        return Measurement(key, folder / f"{key}.npz")
    if key == "counts":
        return Measurement(key, folder.parent / f"counts-{study.corpus.fingerprint}.npz")
    if key == "likelihood":
        return Measurement(key, folder / f"loss-{study.sweep.key}.npz", study.sweep)
    if key == "probe":
        return Measurement(key, folder / f"{study.probed.key}.npz", study.probed)
    sample = {"test": study.test, "duc": study.duc_test, "aes": study.aes_test}.get(key)
    sample = sample or study.sweep
    name, options = sample.key, dict[str, Any](decoding=sample.decoding)
    if isinstance(system, Run) and (swept := _SWEPT.fullmatch(key)):
        if int(swept[2]) != system.settings.stage_length:
            name, options["stage_length"] = f"{name}-k{swept[2]}", int(swept[2])
        if swept[1]:
            name += "-held"
            options |= {"min_length": HELD_LENGTH, "max_length": HELD_LENGTH}
    return Measurement(key, folder / f"{name}.npz", sample, options)


def jobs(study: Study, tables: Sequence[str] = tuple(TABLES)) -> list[Job]:
    """All that `tables` need, one table after another, and further seeds last."""
    known = {name.lower(): needs for name, needs in TABLES.items()}
    if unknown := [name for name in tables if name.lower() not in known]:
        raise UserError(f"--tables names {unknown[0]!r}: expected some of {','.join(TABLES)}")
    wanted: dict[str, tuple[Run | System, dict[str, None]]] = {}
    for variant, key in (need for name in tables for need in known[name.lower()]):
        if (variant, key) == ("deats", f"k{study.settings.stage_length}"):
            key = "test"  # which has the sweep's rows
        for system in _systems(study, variant, key):
            wanted.setdefault(system.name, (system, {}))[1][key] = None
    found = (
        Job(system, [measurement(study, system, key) for key in keys])
        for system, keys in wanted.values()
    )
    return sorted(found, key=lambda job: job.run.settings.seed if job.run else 0)


def _systems(study: Study, variant: str, key: str) -> Iterator[Run | System]:
    if key == "duc" and not study.duc_test:
        return
    if variant == "lead":
        yield study.lead
    elif variant == "system":
        yield from (each for each in study.systems if each.model or key == "test")
    else:
        swept, seeds = _SWEPT.fullmatch(key), study.seeds_of(variant)
        stage_length = int(swept[2]) if swept and study.retrain else 0
        for seed in seeds[:1] if key == "stories" else seeds:
            yield study.run(variant, seed, stage_length)


def left_to_do(
    wanted: Iterable[Job], only: Sequence[str] = (), elsewhere: Mapping[str, Unit] | None = None
) -> list[Job]:
    """The unfinished ones among `wanted`.

    Args:
        only: If given, the names of the units to work on, in this order.
        elsewhere: Finished units. One that has all that is wanted of it is not made again.
    """
    by_name = {job.system.name: job for job in wanted}
    if unknown := set(only) - by_name.keys():
        raise UserError(f"--unit names {min(unknown)!r}: expected one that --list_units prints")

    def is_needed(job: Job) -> bool:
        unit = (elsewhere or {}).get(job.system.name)
        keys = {each.key for each in job.measurements}
        return bool(job.left) and not (unit and (unit.fault or keys <= unit.records.keys()))

    return list(filter(is_needed, (by_name[name] for name in dict.fromkeys(only) or by_name)))
