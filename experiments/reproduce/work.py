"""Makes one unit: trains its run, and takes each of its measurements."""

import contextlib
import functools
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from data_pipeline.corpus import Split
from data_pipeline.text import tokenize_summary
from experiments import models
from experiments.reproduce import decodings, store
from experiments.reproduce.plan import Job, Measurement
from experiments.reproduce.runs import Run, System
from experiments.reproduce.study import Study
from experiments.reproduce.units import Record


def make_unit(study: Study, job: Job, deadline: float) -> None:
    """Works until `deadline`, a `time.time()`. The same call again goes on from there."""
    run, name = job.run, job.system.name
    if run and not run.outcome.exists():
        from experiments.reproduce import training  # it loads TensorFlow

        with _timed(study, f"train {name}"):
            training.train(run, deadline)
        if not run.outcome.exists():
            return
    model = functools.cache(functools.partial(_load, job.system))
    for each in job.left:
        if time.time() < deadline:
            with _timed(study, f"measure {each.key} of {name}"), _compiling(study):
                if record := _measure(study, job.system, model, each, deadline):
                    store.save(each.path, **record)


def _measure(
    study: Study, system: Run | System, model: Callable[[], Any], what: Measurement, deadline: float
) -> Record | None:
    if what.key == "counts":
        return {name: _counts(study.aes_rows(name)) for name in ("train", "test")}
    if what.sample and what.options:
        summarize = functools.partial(_summarize, system, model, what)
        return decodings.decode(summarize, what.sample, what.path.with_suffix(".jsonl"), deadline)
    from experiments.reproduce import probes  # it loads TensorFlow

    assert isinstance(system, Run)
    if what.key == "stories":
        return probes.stories(model())
    rows = what.sample.rows.usable() if what.sample else system.corpus.split("test")
    measure = {"likelihood": probes.likelihood, "probe": probes.probe, "lookup": probes.answers}
    return measure[what.key](model(), rows)


def _load(system: Run | System) -> Any:
    if isinstance(system, System):
        return models.load(str(system.model))
    from experiments.reproduce import training

    return training.load(system)


def _summarize(
    system: Run | System, model: Callable[[], Any], what: Measurement, rows: Split
) -> list[Sequence[str]]:
    if isinstance(system, System) and system.given:
        texts = (tokenize_summary(system.given[number]) for number in rows.numbers.tolist())
        return [[text.written(*bounds) for bounds in text.bounds] for text in texts]
    summaries = model().summarize([row.article for row in rows], **what.options or {})
    return [summary.sentences for summary in summaries]


def _counts(rows: Split) -> list[float]:
    """The six figures of the AES paper's Table 1."""
    counts = []
    for row in rows:
        lengths = np.diff([0, *row.article.sentence_ends])
        counts += [(lengths.max(initial=0), len(lengths), sum(map(len, row.reference_tokens[:1])))]
    longest, sentences, highlights = np.array(counts).T
    words = rows.article_lengths.sum() / max(1, sentences.sum())
    return [len(rows), longest.max(), sentences.max(), words, sentences.mean(), highlights.mean()]


def _compiling(study: Study) -> contextlib.AbstractContextManager:
    if study.settings.xla:
        return contextlib.nullcontext()
    from data_pipeline.modeling.compiling import without_xla

    return without_xla()


@contextlib.contextmanager
def _timed(study: Study, task: str) -> Iterator[None]:
    print(f"starting: {task}", file=sys.stderr)
    began, used = time.monotonic(), time.process_time()
    yield
    cost = {"cpu_seconds": time.process_time() - used, "seconds": time.monotonic() - began}
    with (study.out / "costs.jsonl").open("a") as file:
        print(json.dumps({"task": task} | {k: round(x, 1) for k, x in cost.items()}), file=file)
