"""`--dry_run`: the hours and the disk that a study needs, from a few steps on this device."""

import contextlib
import dataclasses
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from data_pipeline.corpus import Split
from experiments.reproduce import plan, training
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study
from experiments.reproduce.variants import HELD_LENGTH, VARIANTS
from experiments.training import devices, rows
from experiments.training.updater import Updater, make_optimizer

_STEPS = 3
_ARTICLES = 32  # a batch of the search


class _Costs(NamedTuple):
    step: float  # seconds
    summary: float  # seconds
    weights: int  # bytes
    checkpoint: int  # bytes


def describe(study: Study, tables: Sequence[str], planned: Sequence[plan.Job]) -> Iterator[str]:
    """A line for each run that is left and for each table, and one for the whole."""
    costs: dict[tuple[str, str], _Costs] = {}  # variants of the same sizes are timed once

    def costs_of(run: Run) -> _Costs:
        sizes = VARIANTS[run.variant].base, VARIANTS[run.variant].kind
        if sizes not in costs:
            costs[sizes] = _timed(run, study.test.rows)
        return costs[sizes]

    runs = {job.run.name: job.run for job in planned if job.run}
    left = {each.path for job in planned for each in job.left}
    counted: set[Path] = set()

    def hours(job: plan.Job) -> float:
        """What is left of `job`, and was not counted for an earlier table."""
        if not (run := runs.get(job.system.name)):
            return 0
        own = costs_of(run)
        parts = {run.outcome: _steps_left(run, runs) * _with_validation(run, own)}
        for each in (each for each in job.measurements if each.sample and each.path in left):
            one = own.summary if each.options else own.step / run.settings.batch_size
            parts[each.path] = len(each.sample.rows if each.sample else ()) * one
        seconds = sum(parts[path] for path in parts.keys() - counted)
        counted.update(parts)
        return seconds / 3600

    disk = 0.0
    for run in runs.values():
        own = costs_of(run)
        size = (own.weights + (2 + bool(run.fork_step)) * own.checkpoint) / 1e9
        disk += size
        yield f"{run.name}: {_steps_left(run, runs):,} steps of {own.step:.2f} s, {size:.2f} GB"
    total, first = 0.0, study.settings.seed
    for name in tables:
        jobs = (job for job in plan.jobs(study, [name]) if job.run)
        added = sum(hours(job) for job in jobs if job.run and job.run.settings.seed == first)
        total += added
        yield f"--tables={name}: {added:,.1f} more hours for its first seed, {total:,.1f} so far"
    further = sum(map(hours, planned))
    yield f"further seeds: {further:,.1f} more hours"
    device = devices.describe(devices.default_strategy())
    yield f"in all: about {total + further:,.1f} hours on {device}, and {disk:.1f} GB"


def _steps_left(run: Run, planned: dict[str, Run]) -> int:
    step, parent = run.step, run.parent
    if parent and not step:
        coming = parent.name in planned and parent.step <= parent.fork_step
        step = parent.fork_step if coming or parent.has_fork else 0
    return run.settings.steps - step


def _with_validation(run: Run, costs: _Costs) -> float:
    """A step's seconds with its share of a validation, whose batches need a third of the work."""
    settings = run.settings
    loss = settings.validation_size / settings.batch_size * costs.step / 3
    return costs.step + (loss + settings.rouge_size * costs.summary) / settings.validate_every


def _timed(run: Run, test: Split) -> _Costs:
    """Times an untrained model on a batch of middling length, after it is compiled."""
    with contextlib.ExitStack() as stack:
        run = dataclasses.replace(run, out=Path(stack.enter_context(tempfile.TemporaryDirectory())))
        settings, strategy = run.settings, devices.default_strategy()
        with strategy.scope():
            model = training.untrained(run)
            optimizer = make_optimizer(settings, model.trainable_variables)
        model.phase = "main" if "main" in model.phases() else model.phase
        pool = rows.choose(run.corpus, settings).training.sample(9 * settings.batch_size)
        by_length = np.argsort(model.lengths(pool), kind="stable")
        middle = np.resize(by_length[4 * len(pool) // 9 :], settings.batch_size)
        batches = model.batches(pool, [middle])
        updater = Updater(model, optimizer, strategy, batches.element_spec)
        batch = next(iter(batches))

        def step() -> None:
            updater.step(batch, 0, 0, stop=False)
            optimizer.iterations.numpy()  # waits for the update

        articles, summary = [row.article for row in test.sample(_ARTICLES)], 0.0
        lengths = dict.fromkeys(["min_length", "max_length"] * run.abstractive, HELD_LENGTH)
        if getattr(settings, "importance", "") != "oracle":  # which cannot summarize
            summary = _seconds(lambda: model.summarize(articles, decoding="paper", **lengths), 1)
        weights, state = (
            sum(4 * int(np.prod(variable.shape)) for variable in each.variables)
            for each in (model, optimizer)
        )
        return _Costs(_seconds(step, _STEPS), summary / len(articles), weights, weights + state)


def _seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(1 + repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])
