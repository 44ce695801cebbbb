"""The pieces of work. Each ends by storing a record, so one that has its record is done."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path

from experiments.reproduce import corpus_counts, decodings
from experiments.reproduce.decodings import Decoding, Testbed
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study

# Articles a second on one core of an AMD EPYC at each preset's sizes, to train and to decode.
_ABSTRACTIVE_SPEEDS = {"paper": (4, 2.6), "cpu": (38, 22), "tiny": (150, 40)}
_EXTRACTIVE_SPEEDS = {"paper": (11, 20), "cpu": (300, 300), "tiny": (500, 300)}
_READING_SPEED = 300
_TRACING_SECONDS = 15


@dataclasses.dataclass(frozen=True)
class Task:
    """Some work that can pause.

    Attributes:
        perform: Works until it has stored `record`, or until the `time.time()` that it is given.
        seconds: A rough estimate of what is left of it.
        measures: The run that it needs finished, and has nothing to do for if that run is faulty.
        follows: A run to wait for if it is being trained, as this one can then fork from it.
    """

    name: str
    record: Path
    perform: Callable[[float], None]
    seconds: float
    measures: Run | None = None
    follows: Run | None = None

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
        follows=trunk if trunk_is_planned else None,
    )


def summarizing(study: Study, decoding: Decoding) -> Task:
    system, testbed = decoding.system, decoding.testbed
    run = system if isinstance(system, Run) else None
    left = 0 if decoding.scores.exists() else len(testbed.rows) - len(decoding.lines())
    length = f" at K = {decoding.stage_length}" if decoding.stage_length else ""
    return Task(
        f"summarize {len(testbed.rows):,} {testbed.name} rows with {system.name}{length}",
        decoding.scores,
        functools.partial(decodings.decode, decoding),
        _TRACING_SECONDS + left / _speeds(study, run)[1] if run else left / _READING_SPEED,
        measures=run,
    )


def probing(study: Study) -> Task:
    run = study.run("deats")
    return Task(
        f"probe the secondary encoder of {run.name}",
        study.probe_file,
        functools.partial(_probe, run, study.probed, study.probe_file),
        _TRACING_SECONDS + 3 * len(study.probed.rows) / _speeds(study, run)[1],
        measures=run,
    )


def counting(study: Study) -> Task:
    seconds = len(study.aes_rows("train")) / (10 * _READING_SPEED)
    return Task("count the corpus", study.counts_file, functools.partial(_count, study), seconds)


def _speeds(study: Study, run: Run) -> tuple[float, float]:
    return (_ABSTRACTIVE_SPEEDS if run.abstractive else _EXTRACTIVE_SPEEDS)[study.preset]


def _train(run: Run, deadline: float) -> None:
    from experiments.reproduce import training

    training.train(run, deadline)


def _probe(run: Run, testbed: Testbed, record: Path, deadline: float) -> None:
    from experiments.reproduce import probe, training

    probe.probe(training.load(run), testbed.rows, record)


def _count(study: Study, deadline: float) -> None:
    splits = {name: study.aes_rows(name) for name in ("train", "test")}
    corpus_counts.count(study.counts_file, **splits)
