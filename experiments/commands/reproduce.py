"""usage: deats reproduce --data=SOURCE --out=DIR [--duc=SOURCE] [--preset=NAME] [--flag=value ...]

Trains what is missing, decodes, scores, and writes DIR/report.html with the papers' tables and
figures and a verdict on each claim. The same command again goes on, and redoes nothing.
A setting's flag changes every DEATS variant alike; --steps and --seed also apply to AES.
"""

import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from data_pipeline.sources import open_corpus
from experiments import cli, models
from experiments.commands.flags import data_flags, setting_flags
from experiments.reproduce import adoption, plan, store, variants, workers
from experiments.reproduce.study import Study
from experiments.reproduce.tasks import Task

_SETTINGS = [models.TRAINABLE["deats"].presets["paper"]]
# What the variants, a fair comparison and the published decoding leave no choice in.
_FIXED = {*variants.SWITCHES, "patience", "beam_size", "min_length", "max_length", "splice_penalty"}
_SECONDS_BETWEEN_REPORTS = 900


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    count: dict[str, Any] = {"lower_bound": 1, **own}
    flags.DEFINE_string("out", None, "The folder for the runs and the report.", **own)
    flags.DEFINE_string("duc", None, "DUC 2004, for Table II.", **own)
    flags.DEFINE_enum("preset", "paper", ["paper", "cpu", "tiny"], "The models' sizes.", **own)
    flags.DEFINE_list("tables", plan.TABLES, "What to work on, in this order.", **own)
    flags.DEFINE_integer("seeds", 1, "Seeds for DEATS with and without dual encoding.", **count)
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
    setting_flags.define(values, _SETTINGS)
    for name in _FIXED:
        values[name].help = "cannot be set here"


def run(values: flags.FlagValues) -> None:
    from experiments.reproduce import report  # matplotlib, which --help does not need

    deadline = math.inf if values.minutes is None else time.time() + 60 * values.minutes
    study, adopted = _study(values), _pairs(values.adopt, "--adopt", "VARIANT=DIR")
    with store.holding(study.out):
        for each in plan.runs(study):
            each.check(each.folder)
        for variant, source in adopted:
            adoption.adopt(study, variant, Path(source))
        tasks, refusals = plan.plan(study, values.tables), []
        if not values.report_only:
            refusals = _work(study, tasks, values.jobs, deadline)
        print(report.write(study))
    if refusals:
        raise refusals[0]
    if not values.report_only and (left := sum(not task.done for task in tasks)):
        cli.tell(f"paused with {left} of {len(tasks)} tasks left: run the same command to go on")


def _work(study: Study, tasks: Sequence[Task], jobs: int, deadline: float) -> list[UserError]:
    """Does `tasks`, with a report now and then. Gives the errors of those that were refused."""
    from experiments.reproduce import report

    print(plan.describe(tasks, jobs), file=sys.stderr)
    refusals, reported = [], time.monotonic()
    for refusal in workers.work(tasks, jobs, deadline, study.out / "costs.jsonl"):
        if refusal:
            refusals.append(refusal)
            cli.tell(f"warning: going on without a task: {refusal}")
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            report.write(study)
            reported = time.monotonic()
    return refusals


def _study(values: flags.FlagValues) -> Study:
    if not values.out:
        raise UserError("--out is missing: expected a folder for the runs and the report")
    changes = setting_flags.given(values, _SETTINGS)
    if fixed := _FIXED & changes.keys():
        raise UserError(
            f"--{min(fixed)} is fixed by the papers' protocol: train such a model with "
            "`deats train`, and add it with --system"
        )
    sources = dict(_pairs(values.system, "--system", "NAME=FILE or NAME=MODEL"))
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
        seeds=values.seeds,
        limit=values.limit,
        sweep_size=values.sweep_size,
        retrain=values.retrain,
    )


def _pairs(texts: Sequence[str], flag: str, expected: str) -> list[tuple[str, str]]:
    for text in texts:
        if not all(text.partition("=")):
            raise UserError(f"{flag} is {text!r}: expected {expected}")
    return [text.partition("=")[::2] for text in texts]
