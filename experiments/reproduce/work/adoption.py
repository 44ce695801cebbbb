"""`--adopt`: takes a run that was trained elsewhere as one of the study's."""

import filecmp
from pathlib import Path

from data_pipeline.errors import UserError
from data_pipeline.files import read_record
from data_pipeline.run_layout import RunLayout
from experiments.reproduce.runs import latest
from experiments.reproduce.study import Study
from experiments.reproduce.variants import VARIANTS
from experiments.training.checkpoints import newest_first


def adopt(study: Study, variant: str, source: Path) -> None:
    """Copies the run in `source` into the study, unless that was done before."""
    if variant not in VARIANTS:
        raise UserError(f"--adopt names {variant!r}: expected one of {', '.join(VARIANTS)}")
    if not (progress := latest(source)):
        raise UserError(f"--adopt names {source}, which has no checkpoint: expected a run folder")
    seed = read_record(RunLayout(source).config_file)["settings"]["seed"]
    seeds = study.seeds_of(variant)
    run = study.run(variant, seed=seed if seed in seeds else seeds[0])
    run.check(source)
    if not progress.has_reached(run.settings.steps):
        raise UserError(
            f"{source} is at step {progress.step} of {run.settings.steps}: expected a finished run"
        )
    if not run.step:
        from experiments.reproduce.work import training

        training.adopt(run, source)
    elif not filecmp.cmp(_newest(source), _newest(run.folder)):
        raise UserError(f"{run.folder} holds another run than {source}: delete it, or drop --adopt")


def _newest(run: Path) -> Path:
    return newest_first(RunLayout(run).checkpoints)[0]
