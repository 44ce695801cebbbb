"""What each table needs, and in what order it is done."""

import datetime
from collections.abc import Callable, Iterator, Sequence

from data_pipeline.errors import UserError
from experiments.reproduce import tasks, variants
from experiments.reproduce.decodings import Decoding
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study
from experiments.reproduce.systems import System
from experiments.reproduce.tasks import Task

_DAY = 24 * 60 * 60


def _table_i(study: Study) -> list[Decoding]:
    others = [Decoding(system, study.test) for system in (study.lead, *study.systems)]
    return [*map(study.on_test, reversed(variants.TABLE_I)), *others]


def _table_ii(study: Study) -> list[Decoding]:
    systems: list[Run | System] = [study.run("deats"), study.lead]
    systems += [each for each in study.systems if each.model]
    return [Decoding(system, study.duc_test) for system in systems] if study.duc_test else []


_DECODINGS: dict[str, Callable[[Study], list[Decoding]]] = {
    "I": _table_i,
    "II": _table_ii,
    "fig3": lambda study: [],
    "III": lambda study: [study.at_length(k) for k in variants.TABLE_III],
    "IV": lambda study: [study.at_length(k) for k in variants.TABLE_IV],
    "V": lambda study: [study.on_test(name) for name in variants.TABLE_V],
    "VI": lambda study: [study.at_length(k, "no-coverage") for k in variants.TABLE_VI],
    "aes": lambda study: [study.on_aes_test(name) for name in ("lead", *variants.EXTRACTIVE)],
}
TABLES = list(_DECODINGS)


def runs(study: Study) -> list[Run]:
    """Every run that the report reads."""
    found = (each.system for table in TABLES for each in _DECODINGS[table](study))
    every = [*found, *(each.system for each in _further_seeds(study))]
    return list({each.name: each for each in every if isinstance(each, Run)}.values())


def plan(study: Study, tables: Sequence[str]) -> list[Task]:
    """What is left to do for `tables`, one table after another, and then for further seeds."""
    known = {name.lower(): name for name in TABLES}
    if unknown := [name for name in tables if name.lower() not in known]:
        raise UserError(f"--tables names {unknown[0]!r}: expected some of {','.join(TABLES)}")
    wanted = list(_measurements(study, [known[name.lower()] for name in tables]))
    needed = {task.measures.name for task in wanted if task.measures}
    planned: dict[object, Task] = {}
    for task in wanted:
        if run := task.measures:
            forks = bool(run.trunk and run.trunk.name in needed)
            planned.setdefault(run.outcome, tasks.training(study, run, forks))
        planned.setdefault(task.record, task)
    return [task for task in planned.values() if not task.done]


def _measurements(study: Study, tables: Sequence[str]) -> Iterator[Task]:
    for table in tables:
        if table == "fig3":
            yield tasks.probing(study)
        if table == "aes":
            yield tasks.counting(study)
        yield from (tasks.summarizing(study, each) for each in _DECODINGS[table](study))
    if {"I", "V"}.intersection(tables):
        yield from (tasks.summarizing(study, each) for each in _further_seeds(study))


def _further_seeds(study: Study) -> list[Decoding]:
    seeds = study.seeds_of("deats")[1:]
    return [study.on_test(name, seed) for seed in seeds for name in variants.REPEATED]


def describe(planned: Sequence[Task], jobs: int) -> str:
    """The plan with its estimate, as the command prints it first."""
    if not planned:
        return "nothing is left to train, decode or score"
    total = sum(task.seconds for task in planned)
    lines = [f"{_duration(task.seconds):>18}  {task.name}" for task in planned]
    shared = f", or {_duration(total / jobs)} in {jobs} jobs" if jobs > 1 else ""
    lines += [f"roughly {_duration(total)} on one CPU core at the preset's sizes{shared}"]
    if total > 7 * _DAY:
        lines += ["that is long without a GPU: --preset=cpu takes under a day"]
    return "\n".join(["plan:", *lines])


def _duration(seconds: float) -> str:
    return str(datetime.timedelta(seconds=round(seconds)))
