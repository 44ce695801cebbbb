"""The pieces of work. Each ends by storing a record, so one that has its record is done."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path

from data_pipeline.corpus import Split
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study
from experiments.reproduce.systems import System
from experiments.reproduce.variants import VARIANTS
from experiments.reproduce.work import corpus_counts, decodings
from experiments.reproduce.work.decodings import DecodingJob, Testbed

# Articles a second on one core of an AMD EPYC at each preset's sizes, to train and to decode.
_ABSTRACTIVE_SPEEDS = {"paper": (4, 2.6), "cpu": (38, 22), "tiny": (150, 40)}
_EXTRACTIVE_SPEEDS = {"paper": (11, 20), "cpu": (300, 300), "tiny": (500, 300)}
_OWN_PRESETS = {"lookup": "tiny", "paper": "paper"}  # of the bases that ignore `--preset`
_READING_SPEED = 300
_TRACING_SECONDS = 15


@dataclasses.dataclass(frozen=True)
class Task:
    """Some work that can pause.

    Attributes:
        perform: Works until it has stored `record`, or until the `time.time()` that it is given.
        seconds: A rough estimate of what is left of it.
        system: Whose unit it is for.
        key: The name of its record in that unit. Training has none.
        follows: A run to wait for if it is being trained, as this one can then fork from it.
    """

    name: str
    record: Path
    perform: Callable[[float], None]
    seconds: float
    system: Run | System
    key: str = ""
    follows: Run | None = None

    @property
    def measures(self) -> Run | None:
        """The run that it needs finished, and has nothing to do for if that run is faulty."""
        return self.system if self.key and isinstance(self.system, Run) else None

    @property
    def done(self) -> bool:
        run = self.measures
        return self.record.exists() or bool(run and run.outcome.exists() and run.fault())


def training(study: Study, run: Run, trunk_is_planned: bool) -> Task:
    step, trunk = run.step, run.trunk
    if trunk and not step:
        coming = trunk_is_planned and trunk.step <= trunk.fork_step
        step = trunk.fork_step if coming or trunk.has_fork else 0
    articles = (run.settings.steps - step) * run.settings.batch_size
    return Task(
        f"train {run.name}" + (f" from step {step:,}" if step else ""),
        run.outcome,
        functools.partial(_train, run),
        2 * _TRACING_SECONDS + articles / _speeds(study, run)[0],
        run,
        follows=trunk if trunk_is_planned else None,
    )


def summarizing(study: Study, job: DecodingJob) -> Task:
    system, testbed = job.system, job.testbed
    left = 0 if job.scores.exists() else len(testbed.rows) - len(job.lines())
    seconds = left / _READING_SPEED
    if isinstance(system, Run):
        seconds = _TRACING_SECONDS + left / _speeds(study, system)[1]
    length = f" at K = {job.stage_length}" if job.stage_length else ""
    return Task(
        f"summarize {len(testbed.rows):,} {testbed.name} rows with {system.name}{length}",
        job.scores,
        functools.partial(decodings.decode, job),
        seconds,
        system,
        f"k{job.stage_length}" if job.stage_length else testbed.name,
    )


def likelihood(study: Study, run: Run, testbed: Testbed) -> Task:
    record = run.results / f"loss-{testbed.key}.npz"
    return Task(
        f"measure the loss of {run.name} on {len(testbed.rows):,} {testbed.name} rows",
        record,
        functools.partial(_measure, "likelihood", run, testbed.rows.usable(), record),
        _TRACING_SECONDS + len(testbed.rows) / _speeds(study, run)[0],
        run,
        "likelihood",
    )


def probing(study: Study, run: Run) -> Task:
    record = run.results / f"{study.probed.key}.npz"
    return Task(
        f"probe the secondary encoder of {run.name}",
        record,
        functools.partial(_measure, "probe", run, study.probed.rows, record),
        _TRACING_SECONDS + 3 * len(study.probed.rows) / _speeds(study, run)[1],
        run,
        "probe",
    )


def looking_up(run: Run) -> Task:
    record = run.results / "lookup.npz"
    perform = functools.partial(_measure, "answers", run, None, record)
    return Task(f"test {run.name}", record, perform, _TRACING_SECONDS, run, "lookup")


def counting(study: Study) -> Task:
    seconds = len(study.aes_rows("train")) / (10 * _READING_SPEED)
    perform = functools.partial(_count, study)
    return Task("count the corpus", study.counts_file, perform, seconds, study.lead, "counts")


def _speeds(study: Study, run: Run) -> tuple[float, float]:
    preset = _OWN_PRESETS.get(VARIANTS[run.variant].base, study.preset)
    return (_ABSTRACTIVE_SPEEDS if run.abstractive else _EXTRACTIVE_SPEEDS)[preset]


def _train(run: Run, deadline: float) -> None:
    from experiments.reproduce.work import training

    training.train(run, deadline)


def _measure(function: str, run: Run, rows: Split | None, record: Path, deadline: float) -> None:
    """Stores what a `function` of `probes` finds on `rows`, or else on the run's own test split."""
    from experiments.reproduce import store
    from experiments.reproduce.work import probes, training

    rows = run.corpus.split("test") if rows is None else rows
    store.save(record, **getattr(probes, function)(training.load(run), rows))


def _count(study: Study, deadline: float) -> None:
    splits = {name: study.aes_rows(name) for name in ("train", "test")}
    corpus_counts.count(study.counts_file, **splits)
