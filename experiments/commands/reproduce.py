"""usage: deats reproduce --data=SOURCE --out=DIR [--duc=SOURCE] [--preset=NAME] [--flag=value ...]

Trains what is missing, decodes, scores, and writes DIR/report.html with the papers' tables and
figures and a verdict on each claim. The same command again goes on, and redoes nothing.
--unit does one variant and seed alone, and --merge reports on units that were made anywhere.
A setting's flag changes every DEATS variant alike; --steps and --seed also apply to AES.
"""

import math
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from data_pipeline.sources import open_corpus
from experiments import cli, models
from experiments.commands.flags import data_flags, model_flags, setting_flags
from experiments.reproduce import store, units, variants
from experiments.reproduce.study import Study
from experiments.reproduce.units import Unit
from experiments.reproduce.work import adoption, packing, plan, workers
from experiments.reproduce.work.tasks import Task

_SETTINGS = [models.TRAINABLE["deats"].presets["paper"]]
# What the variants, a fair comparison and the published decoding leave no choice in.
_FIXED = {*variants.SWITCHES, "patience", *models.BEAM_SETTINGS}
_SECONDS_BETWEEN_REPORTS = 900


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    count: dict[str, Any] = {"lower_bound": 1, **own}
    flags.DEFINE_string("out", None, "The folder for the runs and the report.", **own)
    flags.DEFINE_string("duc", None, "DUC 2004, for Table II.", **own)
    flags.DEFINE_enum("preset", "paper", ["paper", "cpu", "tiny"], "The models' sizes.", **own)
    flags.DEFINE_list(
        "tables", plan.DEFAULT_TABLES, f"Some of {','.join(plan.TABLES)}, in order.", **own
    )
    flags.DEFINE_list("unit", [], "Work on these units alone, in this order.", **own)
    flags.DEFINE_boolean("list_units", False, "Only print the units that --tables needs.", **own)
    flags.DEFINE_multi_string("merge", [], "Units made elsewhere: a file or a folder.", **own)
    flags.DEFINE_string("pages", None, "The folder for results.md; --out if unset.", **own)
    flags.DEFINE_integer("seeds", 1, "Seeds for DEATS with and without dual encoding.", **count)
    flags.DEFINE_integer("aes_seeds", 1, "Seeds for each extractor.", **count)
    flags.DEFINE_integer("paper_steps", 500, "Steps of the paper preset among `recipes`.", **count)
    flags.DEFINE_integer(
        "no_pointer_vocabulary_size", None, "For the variants that cannot copy words.", **count
    )
    flags.DEFINE_integer("aes_steps", None, "--steps for the extractive models alone.", **count)
    flags.DEFINE_integer("limit", None, "Score a seeded sample of each test set.", **count)
    flags.DEFINE_integer("sweep_size", 3000, "Test articles to decode at each K.", **count)
    flags.DEFINE_boolean("retrain", False, "Train a model for each K.", **own)
    flags.DEFINE_multi_string("adopt", [], "VARIANT=DIR: a finished run to copy in.", **own)
    flags.DEFINE_multi_string("system", [], "NAME=FILE or NAME=MODEL: a further row.", **own)
    flags.DEFINE_integer("jobs", 1, "Tasks to do side by side, on one thread each.", **count)
    flags.DEFINE_float("minutes", None, "Pause after this long.", lower_bound=0, **own)
    flags.DEFINE_boolean("report_only", False, "Only report on what is finished.", **own)
    data_flags.define(values)
    model_flags.define(values)
    setting_flags.define(values, _SETTINGS)
    for name in _FIXED:
        values[name].help = "cannot be set here"


def run(values: flags.FlagValues) -> None:
    if not values.out:
        raise UserError("--out is missing: expected a folder for the runs and the report")
    elsewhere = [unit for source in values.merge for unit in units.find(Path(source))]
    if elsewhere and not values.data:
        merged = units.merge(elsewhere)
        with store.holding(Path(values.out)):
            print(_report(values, None, merged))
    elif values.list_units:
        print(*plan.unit_names(_study(values), values.tables), sep="\n")
    else:
        _reproduce(values, elsewhere)


def _reproduce(values: flags.FlagValues, elsewhere: Sequence[Unit]) -> None:
    deadline = math.inf if values.minutes is None else time.time() + 60 * values.minutes
    study, adopted = _study(values), model_flags.pairs(values.adopt, "--adopt", "VARIANT=DIR")
    finished = units.merge(elsewhere, study.design)

    def report() -> Path:
        return _report(values, study, units.merge([*elsewhere, *packing.pack(study)]))

    with store.holding(study.out):
        for each in plan.runs(study):
            each.check(each.folder)
        for variant, source in adopted:
            adoption.adopt(study, variant, Path(source))
        tasks = plan.plan(study, values.tables, values.unit, finished)
        refusals = [] if values.report_only else _work(study, tasks, values.jobs, deadline, report)
        print(report())
    if refusals:
        raise refusals[0]
    if not values.report_only and (left := sum(not task.done for task in tasks)):
        cli.tell(f"paused with {left} of {len(tasks)} tasks left: run the same command to go on")


def _report(values: flags.FlagValues, study: Study | None, merged: dict[str, Unit]) -> Path:
    from experiments.reproduce import report  # matplotlib, which --help does not need

    results = report.Results(study.design if study else next(iter(merged.values())).design, merged)
    if study:
        report.write_examples(results, study)
    return report.write(results, Path(values.out), Path(values.pages or values.out))


def _work(
    study: Study, tasks: Sequence[Task], jobs: int, deadline: float, report: Callable[[], Path]
) -> list[UserError]:
    """Does `tasks`, with a report now and then. Gives the errors of those that were refused."""
    print(plan.describe(tasks, jobs), file=sys.stderr)
    refusals, reported = [], time.monotonic()
    for refusal in workers.work(tasks, jobs, deadline, study.out / "costs.jsonl"):
        if refusal:
            refusals.append(refusal)
            cli.tell(f"warning: going on without a task: {refusal}")
        packing.pack(study)
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            report()
            reported = time.monotonic()
    return refusals


def _study(values: flags.FlagValues) -> Study:
    changes = setting_flags.given(values, _SETTINGS)
    if fixed := _FIXED & changes.keys():
        raise UserError(
            f"--{min(fixed)} is fixed by the papers' protocol: train such a model with "
            "`deats train`, and add it with --system"
        )
    sources = dict(model_flags.pairs(values.system, "--system", "NAME=FILE or NAME=MODEL"))
    if len(sources) < len(values.system):
        raise UserError("--system has the same name twice: expected a name for each")
    return Study(
        out=Path(values.out),
        corpus=data_flags.corpus(values),
        duc=open_corpus(values.duc) if values.duc else None,
        changes=changes,
        sources=sources,
        preset=values.preset,
        aes_steps=values.aes_steps,
        paper_steps=values.paper_steps,
        no_pointer_vocabulary_size=values.no_pointer_vocabulary_size,
        seeds=values.seeds,
        aes_seeds=values.aes_seeds,
        limit=values.limit,
        sweep_size=values.sweep_size,
        retrain=values.retrain,
    )
