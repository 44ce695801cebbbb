"""Packs the records of a study's folder into units, without what is large or quotes the corpus."""

import platform
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from data_pipeline.vocabulary import RESERVED, UNK
from experiments.reproduce import plan, store, units
from experiments.reproduce.runs import Run, latest
from experiments.reproduce.study import Study
from experiments.reproduce.units import Record, Unit
from experiments.reproduce.variants import VARIANTS


def pack(study: Study) -> list[Unit]:
    """Writes a unit for each system that has anything to show. Gives all of the folder's."""
    folder = study.out / units.FOLDER
    for job in plan.jobs(study):
        unit = _unit(study, job)
        if unit.records or unit.training:
            unit.save(folder)
        else:
            (folder / f"{unit.name}.npz").unlink(missing_ok=True)
    named = {"lead", *(system.name for system in study.systems)}
    return [
        unit
        for unit in map(Unit.load, sorted(folder.glob("[!.]*.npz")))
        if unit.design.terms() == study.design.terms()
        and (unit.name in named or (study.out / "runs" / unit.name).exists())
    ]


def _unit(study: Study, job: plan.Job) -> Unit:
    versions = [f"{name} {metadata.version(name)}" for name in ("deats", "tensorflow", "keras")]
    system = job.system
    shared: dict[str, Any] = {
        "name": system.name,
        "design": study.design,
        "versions": ", ".join([*versions, f"Python {platform.python_version()}"]),
        "records": _records(study, job),
    }
    if not isinstance(system, Run):
        variant = "lead" if system == study.lead else "system"
        return Unit(variant=variant, label=system.label, **shared)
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
        curve = progress.history
        if run.parent and (fork := run.parent.fork_step) % run.settings.validate_every:
            curve = [each for each in curve if each["step"] != fork]  # only its parent stops there
        training = {"step": progress.step, "curve": curve}
    if run.outcome.exists():
        training |= {"loss": store.load(run.outcome)["loss"], "fault": run.fault()}
    return training


def _records(study: Study, job: plan.Job) -> dict[str, Record]:
    records = {}
    for each in (each for each in job.measurements if each.path.exists()):
        record = store.load(each.path)
        if each.options:
            record = _scores(record, each)
        elif each.key == "probe":
            record = _importance(record["importance"])
        records[each.key] = {name: _in_single_precision(x) for name, x in record.items()}
    if job.system == study.lead:  # it tells the report what each row is
        if "test" in records:
            records["test"]["publisher"] = study.test.rows.publishers
        if "aes" in records:
            records["aes"]["sentences"] = [len(x.article.bounds) for x in study.aes_test.rows]
    elif job.run and job.run.variant == "deats" and "test" in records:
        rows = np.searchsorted(study.test.rows.numbers, study.sweep.rows.numbers)
        swept = {name: x[..., rows] if np.ndim(x) else x for name, x in records["test"].items()}
        records[f"k{job.run.settings.stage_length}"] = swept
    return records


def _scores(record: Record, decoding: plan.Measurement) -> Record:
    """Scores with the documents on the last axis, and as small whole numbers, compress well."""
    if "unknown" not in record:  # a folder of version 1 did not count them
        file = decoding.path.with_suffix(".jsonl")
        lines = file.read_bytes().splitlines() if file.exists() else []
        counts = [line.count(RESERVED[UNK].encode()) for line in lines]
        record["unknown"] = np.array(counts or np.full(len(record["tokens"]), np.nan))
    rouge = np.rint(np.moveaxis(record["rouge"], 1, -1) * units.SCORE_SCALE).astype(np.uint16)
    return record | {"rouge": np.ascontiguousarray(rouge)}


def _importance(alpha: NDArray[np.float32]) -> Record:
    """Statistics `[D, stages]` of α `[D, stages, S]`."""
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
    return {name: values.filled(np.nan) for name, values in statistics.items()}


def _in_single_precision(value: Any) -> Any:
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype == np.float64 else array
