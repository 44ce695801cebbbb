"""What each table needs, and in what order it is done."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from data_pipeline.errors import UserError
from experiments.reproduce import variants
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study
from experiments.reproduce.systems import System
from experiments.reproduce.units import Unit
from experiments.reproduce.work import tasks
from experiments.reproduce.work.decodings import DecodingJob
from experiments.reproduce.work.tasks import Task

_DAY = 24 * 60 * 60


def _runs(study: Study, names: Iterable[str]) -> list[Run]:
    return [study.run(name, seed=seed) for name in names for seed in study.seeds_of(name)]


def _on_test(study: Study, names: Iterable[str]) -> Iterator[Task | DecodingJob]:
    for run in _runs(study, names):
        if run.can_summarize:
            yield DecodingJob(run, study.test)
        yield tasks.likelihood(study, run, study.sweep)


def _at_lengths(study: Study, variant: str, lengths: Iterable[int]) -> list[DecodingJob]:
    return [study.at_length(k, variant, seed) for seed in study.seeds_of(variant) for k in lengths]


def _table_i(study: Study) -> Iterator[Task | DecodingJob]:
    yield from _on_test(study, reversed(variants.TABLE_I))
    yield from (DecodingJob(system, study.test) for system in (study.lead, *study.systems))


def _table_ii(study: Study) -> list[DecodingJob]:
    systems: list[Run | System] = [*_runs(study, ["deats"]), study.lead]
    systems += [each for each in study.systems if each.model]
    return [DecodingJob(system, study.duc_test) for system in systems] if study.duc_test else []


def _aes(study: Study) -> Iterator[Task | DecodingJob]:
    yield from (tasks.counting(study), study.on_aes_test("lead"))
    yield from (DecodingJob(run, study.aes_test) for run in _runs(study, variants.EXTRACTIVE))


def _controls(study: Study) -> Iterator[Task | DecodingJob]:
    yield from map(tasks.looking_up, _runs(study, variants.LOOKUP))
    yield from _on_test(study, ["deats", "no-dem", *variants.CONTROLS])


def _recipes(study: Study) -> Iterator[Task | DecodingJob]:
    yield from _on_test(study, [name for name in variants.RECIPES if name != "paper-preset"])
    yield DecodingJob(study.run("paper-preset"), study.sample)


def _pilots(study: Study) -> Iterator[Task | DecodingJob]:
    for run in _runs(study, variants.PILOTS):
        yield tasks.likelihood(study, run, study.validation)
        if run.can_summarize:
            yield DecodingJob(run, study.validation)


_NEEDS: dict[str, Callable[[Study], Iterable[Task | DecodingJob]]] = {
    "I": _table_i,
    "II": _table_ii,
    "fig3": lambda study: [tasks.probing(study, run) for run in _runs(study, ["deats"])],
    "III": lambda study: map(study.at_length, variants.TABLE_III),
    "IV": lambda study: _at_lengths(study, "deats", variants.TABLE_IV),
    "V": lambda study: _on_test(study, variants.TABLE_V),
    "VI": lambda study: _at_lengths(study, "no-coverage", variants.TABLE_VI),
    "aes": _aes,
    "coverage": lambda study: _on_test(study, sum(variants.WITHOUT_COVERAGE.items(), ())),
    "controls": _controls,
    "recipes": _recipes,
    "pilots": _pilots,
}
TABLES = list(_NEEDS)
DEFAULT_TABLES = [name for name in TABLES if name not in ("recipes", "pilots")]


def measurements(study: Study, tables: Sequence[str] = TABLES) -> list[Task]:
    """Those that `tables` need, one table after another, and then those of further seeds."""
    known = {name.lower(): name for name in TABLES}
    if unknown := [name for name in tables if name.lower() not in known]:
        raise UserError(f"--tables names {unknown[0]!r}: expected some of {','.join(TABLES)}")
    needs = (need for name in tables for need in _NEEDS[known[name.lower()]](study))
    found = (each if isinstance(each, Task) else tasks.summarizing(study, each) for each in needs)
    distinct = {task.record: task for task in found}.values()
    return sorted(distinct, key=lambda task: task.measures.settings.seed if task.measures else 0)


def runs(study: Study) -> list[Run]:
    """Every run that any table needs."""
    found = filter(None, (task.measures for task in measurements(study)))
    return list({run.name: run for run in found}.values())


def unit_names(study: Study, tables: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(task.system.unit for task in measurements(study, tables)))


def plan(
    study: Study,
    tables: Sequence[str],
    units: Sequence[str] = (),
    finished: Mapping[str, Unit] | None = None,
) -> list[Task]:
    """What is left to do for `tables`.

    Args:
        units: If given, only these are worked on, one after another.
        finished: Units from elsewhere. One that has all that `tables` need is not made again.
    """
    wanted = measurements(study, tables)
    if unknown := set(units) - {task.system.unit for task in wanted}:
        raise UserError(f"--unit names {min(unknown)!r}: expected one that --list_units prints")
    if units:
        wanted = [task for unit in units for task in wanted if task.system.unit == unit]
    needed = {task.system.unit for task in wanted if not _is_among(task, finished or {})}
    planned: dict[object, Task] = {}
    for task in (task for task in wanted if task.system.unit in needed):
        if (run := task.measures) and run.outcome not in planned:
            forks = bool(run.trunk and run.trunk.unit in needed)
            planned[run.outcome] = tasks.training(study, run, forks)
        planned[task.record] = task
    return [task for task in planned.values() if not task.done]


def _is_among(task: Task, units: Mapping[str, Unit]) -> bool:
    unit = units.get(task.system.unit)
    return unit is not None and (task.key in unit.records or bool(unit.fault))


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
