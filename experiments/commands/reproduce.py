"""usage: deats reproduce --data=SOURCE --out=DIR [--duc=SOURCE] [--preset=NAME] [--flag=value ...]

Trains what is missing, decodes, scores, and writes DIR/report.html with the papers' tables and
figures and a verdict on each claim. The same command again goes on, and redoes nothing.
--dry_run gives the hours and the disk that this needs on your device.
--unit does one variant and seed alone, and --merge reports on units that were made anywhere.
A setting's flag changes every DEATS variant alike; --steps and --seed also apply to AES.
"""

import contextlib
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from data_pipeline.sources import open_corpus
from experiments import cli, models
from experiments.commands.flags import data_flags, model_flags, setting_flags
from experiments.reproduce import packing, plan, store, units, variants, workers
from experiments.reproduce.report import claims, pages
from experiments.reproduce.report.results import Recipes
from experiments.reproduce.study import Study
from experiments.reproduce.units import Unit

_SETTINGS = [models.TRAINABLE["deats"].presets["paper"]]
# What the variants, a fair comparison and the published decoding leave no choice in.
_FIXED = {*variants.SWITCHES, "patience", *models.BEAM_SETTINGS}
_FOR_MERGING = {"merge", "out", "pages", "report_only", "import"}
_SECONDS_BETWEEN_REPORTS = range(60, 900)  # a finished unit waits the least, and a curve the most


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    count: dict[str, Any] = {"lower_bound": 1, **own}
    flags.DEFINE_string("out", None, "The folder for the runs and the report.", **own)
    flags.DEFINE_string("duc", None, "DUC 2004, for Table II.", **own)
    flags.DEFINE_enum("preset", "paper", ["paper", "cpu", "tiny"], "The models' sizes.", **own)
    flags.DEFINE_list(
        "tables", variants.DEFAULT_TABLES, f"Some of {','.join(variants.TABLES)}, in order.", **own
    )
    flags.DEFINE_list("unit", [], "Work on these units alone, in this order.", **own)
    flags.DEFINE_boolean("list_units", False, "Only print the units that --tables needs.", **own)
    flags.DEFINE_boolean("dry_run", False, "Only estimate the hours and the disk.", **own)
    flags.DEFINE_multi_string("merge", [], "Units made elsewhere: a file or a folder.", **own)
    flags.DEFINE_string("pages", None, "The folder for results.md; --out if unset.", **own)
    flags.DEFINE_integer("seeds", 2, "Seeds for DEATS with and without dual encoding.", **count)
    flags.DEFINE_integer("aes_seeds", 2, "Seeds for each extractor.", **count)
    flags.DEFINE_integer("paper_steps", None, "Steps of --tables=preset; 5,000 if unset.", **count)
    flags.DEFINE_integer(
        "no_pointer_vocabulary_size", None, "For the variants that cannot copy words.", **count
    )
    flags.DEFINE_integer("aes_steps", None, "--steps for the extractive models alone.", **count)
    flags.DEFINE_integer("limit", None, "Score a seeded sample of each test set.", **count)
    flags.DEFINE_integer("sweep_size", 3000, "Test articles to decode at each K.", **count)
    flags.DEFINE_boolean("retrain", False, "Train a model for each K.", **own)
    flags.DEFINE_multi_string("adopt", [], "VARIANT=DIR: a finished run to copy in.", **own)
    flags.DEFINE_multi_string("system", [], "NAME=FILE or NAME=MODEL: a further row.", **own)
    flags.DEFINE_integer("jobs", 1, "Units to make side by side, on one thread each.", **count)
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
    out, published = Path(values.out), Path(values.pages or values.out)
    elsewhere = [unit for source in values.merge for unit in units.find(Path(source))]
    if elsewhere and not values.data:
        if unused := [x for x in values if values[x].present and x not in _FOR_MERGING]:
            raise UserError(f"--{unused[0]} needs --data: without it, units are only merged")
        recipes = Recipes(units.merge(elsewhere), None)
        pages.check(published)
        with store.holding(out):
            print(pages.write(recipes, out, published))
        return
    study = _study(values)
    wanted = plan.jobs(study, values.tables)
    if values.list_units:
        print(*(job.system.name for job in wanted), sep="\n")
    elif values.dry_run:
        from experiments.reproduce import estimate  # it loads TensorFlow

        print(_decidable(study, wanted))
        for line in estimate.describe(study, values.tables, _left(values, study, elsewhere)):
            print(line, flush=True)
    else:
        _reproduce(values, study, elsewhere, published)


def _reproduce(
    values: flags.FlagValues, study: Study, elsewhere: Sequence[Unit], published: Path
) -> None:
    deadline = math.inf if values.minutes is None else time.time() + 60 * values.minutes
    adopted = model_flags.pairs(values.adopt, "--adopt", "VARIANT=DIR")
    if unknown := [name for name, _ in adopted if name not in variants.VARIANTS]:
        raise UserError(f"--adopt names {unknown[0]!r}: expected {', '.join(variants.VARIANTS)}")

    def report() -> Path:
        merged = units.merge([*elsewhere, *packing.pack(study)], study.design)
        return pages.write(Recipes(merged, study.design), study.out, published)

    with store.holding(study.out):
        pages.check(published)
        for variant, source in adopted:
            from experiments.reproduce import training  # it loads TensorFlow

            training.adopt(study, variant, Path(source))
        planned, refusals = _left(values, study, elsewhere), []
        if not values.report_only:
            names = ", ".join(job.system.name for job in planned)
            print(f"to make: {names or 'nothing'}", file=sys.stderr)
            print(_decidable(study, plan.jobs(study, values.tables)), file=sys.stderr)
            with _reporting(report) as unit_ended:
                for refusal in workers.work(study, planned, values.jobs, deadline):
                    if refusal:
                        refusals.append(refusal)
                        cli.tell(f"warning: going on without a unit: {refusal}")
                    unit_ended()
        print(report())
    if refusals:
        raise refusals[0]
    if not values.report_only and (left := sum(bool(job.left) for job in planned)):
        cli.tell(f"paused with {left} of {len(planned)} units left: run the same command to go on")


def _left(values: flags.FlagValues, study: Study, elsewhere: Sequence[Unit]) -> list[plan.Job]:
    """The work that is left, if the folder's runs and the merged units are those of `study`."""
    finished = units.merge(elsewhere, study.design).get(study.design.recipe)
    for each in filter(None, (job.run for job in plan.jobs(study))):
        each.check(each.folder)
    return plan.left_to_do(plan.jobs(study, values.tables), values.unit, finished)


def _decidable(study: Study, wanted: Sequence[plan.Job]) -> str:
    """Which claims can get a verdict from these jobs."""

    def records(jobs: Sequence[plan.Job]) -> set[Path]:
        return {each.path for job in jobs for each in job.measurements}

    lines = []
    for number, claim in enumerate(claims.CLAIMS, 1):
        lacking = [x for x in claim.tables if not records(plan.jobs(study, [x])) <= records(wanted)]
        needs = [f"--tables with {','.join(lacking)}"] * bool(lacking)
        seeds = "aes_seeds" if "aes" in claim.tables else "seeds"
        needs += [f"--{seeds}=2 or more"] * (getattr(study, seeds) < 2)
        state = f"needs {' and '.join(needs)}" if needs else "can be decided"
        lines.append(f"claim {number}, {claim.text}: {state}")
    return "\n".join(lines)


@contextlib.contextmanager
def _reporting(report: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Reports now and then, so that a long run can be watched. Gives a function to ask sooner."""
    asked, ended = threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(_SECONDS_BETWEEN_REPORTS.start):
            asked.wait(len(_SECONDS_BETWEEN_REPORTS))
            asked.clear()
            if not ended.is_set():
                report()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield asked.set
    finally:
        ended.set()
        asked.set()
        thread.join()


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
