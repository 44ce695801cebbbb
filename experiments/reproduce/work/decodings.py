"""One system's summaries of one set of rows: written in chunks, then scored once."""

import dataclasses
import functools
import hashlib
import json
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from data_pipeline.corpus import Split
from data_pipeline.errors import InputWarning
from data_pipeline.rouge.words import has_words
from data_pipeline.text import tokenize_summary
from experiments import models
from experiments.evaluation import summary_output
from experiments.evaluation.evaluate import evaluate
from experiments.reproduce import store
from experiments.reproduce.runs import Run
from experiments.reproduce.systems import System

CHUNK = 256  # rows. A resumed decoding starts at a multiple, and so forms the same batches.


@dataclasses.dataclass(frozen=True, eq=False)
class Testbed:
    """Rows to be summarized, and the protocol for them.

    Attributes:
        decoding: The `--decoding` of the papers' tables.
        byte_limits: Those at which ROUGE is scored; 0 for the full length.
    """

    name: str
    rows: Split
    decoding: str = "paper"
    byte_limits: tuple[int, ...] = (0,)

    @functools.cached_property
    def key(self) -> str:
        """A file name that differs whenever the rows do."""
        content = self.rows.corpus.fingerprint.encode() + self.rows.numbers.astype("<i8").tobytes()
        return f"{self.name}{len(self.rows)}-{hashlib.sha256(content).hexdigest()[:8]}"


@dataclasses.dataclass(frozen=True)
class DecodingJob:
    """`system` on `testbed`. `stage_length` is K, if it is not the protocol's own."""

    system: Run | System
    testbed: Testbed
    stage_length: int = 0

    @property
    def summaries(self) -> Path:
        suffix = f"-k{self.stage_length}" if self.stage_length else ""
        return self.system.results / f"{self.testbed.key}{suffix}.jsonl"

    @property
    def scores(self) -> Path:
        return self.summaries.with_suffix(".npz")

    @property
    def options(self) -> dict[str, Any]:
        length = {"stage_length": self.stage_length} if self.stage_length else {}
        return {"decoding": self.testbed.decoding, **length}

    def lines(self) -> list[bytes]:
        """The stored rows of JSON Lines, as far as their chunk was finished."""
        lines = self.summaries.read_bytes().split(b"\n")[:-1] if self.summaries.exists() else []
        whole = len(lines) == len(self.testbed.rows)
        return lines if whole else lines[: len(lines) // CHUNK * CHUNK]

    def texts(self) -> list[str]:
        """The stored summaries, each with a sentence a line."""
        return [json.loads(line)["summary"] for line in self.lines()]


def decode(job: DecodingJob, deadline: float) -> None:
    """Goes on with the summaries until `deadline`, and scores them once there are all."""
    rows, lines = job.testbed.rows, job.lines()
    if len(lines) < len(rows):
        summarize, ids = _summarizer(job), rows.ids()
        job.summaries.parent.mkdir(parents=True, exist_ok=True)
        with job.summaries.open("a", 1, "utf-8", "backslashreplace", "\n") as file:
            file.truncate(sum(len(line) + 1 for line in lines))
            for start in range(len(lines), len(rows), CHUNK):
                if time.time() >= deadline:
                    return
                summaries = summarize(rows.select(np.arange(len(rows))[start : start + CHUNK]))
                for name, sentences in zip(ids[start : start + CHUNK], summaries, strict=True):
                    print(summary_output.json_line(name, sentences, file), file=file)
    _score(job)


def _summarizer(job: DecodingJob) -> Callable[[Split], list[Sequence[str]]]:
    """A function from rows to the sentences of their summaries."""
    system = job.system
    if isinstance(system, Run):
        from experiments.reproduce.work import training

        model = training.load(system)
    elif given := system.given:
        return lambda rows: [_sentences(given[number]) for number in rows.numbers.tolist()]
    else:
        model = models.load(str(system.model))
    return lambda rows: [
        each.sentences for each in model.summarize([r.article for r in rows], **job.options)
    ]


def _sentences(summary: str) -> list[str]:
    text = tokenize_summary(summary)
    return [text.written(*bounds) for bounds in text.bounds]


def _score(job: DecodingJob) -> None:
    testbed, summaries = job.testbed, [text.split("\n") for text in job.texts()]
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # `empty` counts those
        first, *others = (
            evaluate(summaries, testbed.rows, byte_limit=limit, decoding=testbed.decoding)
            for limit in testbed.byte_limits
        )
    store.save(
        job.scores,
        rouge=np.stack([x.scores.per_document for x in (first, *others)]),  # [limits, D, 5, 3]
        signature=first.scores.signature,
        tokens=first.token_counts,
        empty=(testbed.rows.article_lengths > 0) & [not has_words(x) for x in first.summaries],
        unknown=first.unknown_counts,
        repeated_trigrams=first.repeated_trigrams,
        repeated_sentence=first.repeated_sentence,
    )
