"""Packs the records of a study's folder into units, without what is large or quotes text."""

import platform
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from data_pipeline.vocabulary import RESERVED, UNK
from experiments.reproduce import store, units
from experiments.reproduce.runs import Run, latest
from experiments.reproduce.study import Study
from experiments.reproduce.systems import System
from experiments.reproduce.units import Record, Unit
from experiments.reproduce.variants import VARIANTS
from experiments.reproduce.work import plan
from experiments.reproduce.work.tasks import Task

_ARTICLES_DRAWN = 3


def pack(study: Study) -> list[Unit]:
    """Makes the folder `units` hold a unit for each system that has anything to show."""
    by_unit: dict[str, list[Task]] = {}
    for task in plan.measurements(study):
        by_unit.setdefault(task.system.unit, []).append(task)
    folder, packed = study.out / units.FOLDER, []
    for name, tasks in by_unit.items():
        unit = _unit(study, tasks[0].system, tasks)
        if unit.records or unit.training:
            unit.save(folder)
            packed.append(Unit.load(folder / f"{name}.npz"))  # as any other machine would see it
        else:
            (folder / f"{name}.npz").unlink(missing_ok=True)
    return packed


def _unit(study: Study, system: Run | System, tasks: Sequence[Task]) -> Unit:
    versions = [f"{name} {metadata.version(name)}" for name in ("deats", "tensorflow", "keras")]
    shared: dict[str, Any] = {
        "name": system.unit,
        "design": study.design,
        "versions": ", ".join([*versions, f"Python {platform.python_version()}"]),
        "records": _records(study, system, [task for task in tasks if task.record.exists()]),
    }
    if isinstance(system, System):
        variant = "lead" if system == study.lead else "system"
        return Unit(variant=variant, label=system.name, **shared)
    return Unit(
        variant=system.name.rpartition("-seed")[0],
        kind=VARIANTS[system.variant].kind,
        settings=system.settings,
        training=_training(system),
        **shared,
    )


def _training(run: Run) -> dict[str, Any]:
    training: dict[str, Any] = {}
    if progress := latest(run.folder):
        # A fork also has its trunk's validations at the ends of phases, which are left out.
        regular = range(0, run.settings.steps, run.settings.validate_every)
        curve = [x for x in progress.history if x["step"] in regular or x["step"] == regular.stop]
        training = {"step": progress.step, "curve": curve}
    if run.outcome.exists():
        training |= {"loss": store.load(run.outcome)["loss"], "fault": run.fault()}
    return training


def _records(study: Study, system: Run | System, tasks: Sequence[Task]) -> dict[str, Record]:
    records = {}
    for task in tasks:
        record = store.load(task.record)
        if "rouge" in record:
            record = _scores(record, task)
            if task.key == "aes" and system == study.lead:  # for the scores by document length
                record["sentences"] = [len(x.article.sentence_ends) for x in study.aes_test.rows]
        elif task.key == "probe":
            record = _importance(record["importance"])
        records[task.key] = {name: _in_single_precision(value) for name, value in record.items()}
    if isinstance(system, Run) and system.variant in ("deats", "no-coverage"):
        records |= _at_own_length(study, system, records)
    return records


def _at_own_length(study: Study, run: Run, records: dict[str, Record]) -> dict[str, Record]:
    """The sweep's rows at the K that `run` was trained with, named as those at any other K are."""
    key = f"k{run.settings.stage_length}"
    if "sweep" in records:
        return {key: records.pop("sweep")}
    if "test" not in records:
        return {}
    rows = np.searchsorted(study.test.rows.numbers, study.sweep.rows.numbers)
    return {key: {n: x[..., rows] if np.ndim(x) else x for n, x in records["test"].items()}}


def _scores(record: Record, task: Task) -> Record:
    """Scores with the documents on the last axis, and as small whole numbers, compress well."""
    if "unknown" not in record:  # a folder of version 1 did not count them
        file = task.record.with_suffix(".jsonl")
        lines = file.read_bytes().splitlines() if file.exists() else []
        counts = [line.count(RESERVED[UNK].encode()) for line in lines]
        record["unknown"] = np.array(counts or np.full(len(record["tokens"]), np.nan))
    rouge = np.rint(np.moveaxis(record["rouge"], 1, -1) * units.SCORE_SCALE).astype(np.uint16)
    return record | {"rouge": np.ascontiguousarray(rouge)}


def _importance(alpha: NDArray[np.float32]) -> Record:
    """Statistics `[D, stages]` of α `[D, stages, S]`, and all of it for a few articles."""
    known = np.ma.masked_invalid(alpha.astype(float)) + 1e-12
    # Scaled to sum to 1, so that turning all words up or down moves nothing.
    shares = known / known.sum(axis=2, keepdims=True)
    statistics = {
        "mean": known.mean(axis=2),
        "deviation": known.std(axis=2),
        "low": 100 * (known < units.SATURATED).mean(axis=2),
        "high": 100 * (known > 1 - units.SATURATED).mean(axis=2),
        "moved": 50 * abs(shares[:, 1:] - shares[:, :-1]).sum(axis=2),  # total variation, in %
    }
    stages = np.isfinite(alpha[:, :, 0]).sum(axis=1)
    drawn = np.flatnonzero(stages >= min(3, stages.max()))[:_ARTICLES_DRAWN]
    record = {name: values.filled(np.nan) for name, values in statistics.items()}
    return record | {"drawn": drawn, "alpha": alpha[drawn]}


def _in_single_precision(value: Any) -> Any:
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype == np.float64 else array
