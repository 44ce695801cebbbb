"""What every comparison needs: the same articles for all systems, and a way to run each."""

import dataclasses
import functools
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import deats
from benchmarks import processes
from benchmarks.table import Figure
from data_pipeline.corpus import Corpus, Row, Split
from data_pipeline.errors import UserError
from data_pipeline.vocabulary import STOP, Vocabulary

SHORTLIST: dict[str, Any] = {"shortlist": 5000}
_POOL = 50  # batches that are sorted together, as in training

Result = dict[str, Any]  # a worker's, with its `peak` memory


@dataclasses.dataclass
class Bench:
    """A corpus, the folders of the peers' venv and of scratch files, and the size of the run."""

    corpus: Corpus
    peers: Path
    scratch: Path
    repeats: int
    scale: float
    variables: Mapping[str, str] = dataclasses.field(default_factory=dict)  # for each worker

    def count(self, full: int) -> int:
        return max(2, round(full * self.scale))

    def sample(self, split: str, count: int) -> Split:
        """A seeded sample of the rows that have an article and a summary, or all if too few."""
        if not (rows := self.corpus.split(split).usable()):
            raise UserError(f"the corpus has no {split} row with both an article and a summary")
        return rows.sample(count)

    def batches(self, size: int, length: Callable[[Row], int]) -> list[list[int]]:
        """Rows' numbers: a batch from the middle of each of `repeats` equal parts of a pool that
        is sorted by `length`, and then the pool's longest batch.
        """
        pool = self.sample("train", _POOL * size)
        if len(pool) < size:
            raise UserError(f"the corpus has {len(pool)} training rows: expected {size} or more")
        ranked = pool.numbers[np.argsort([length(row) for row in pool], kind="stable")].tolist()
        places = [(part + 0.5) / self.repeats for part in range(self.repeats)]
        starts = [round(place * (len(pool) - size)) for place in [*places, 1]]
        return [ranked[start : start + size] for start in starts]

    def words(self, size: int) -> list[str]:
        """The words of a vocabulary of `size`, which fillers make up if the corpus has too few."""
        words = self._commonest + [f"filler-{number}" for number in range(size)]
        return words[: size - STOP - 1]

    @functools.cached_property
    def _commonest(self) -> list[str]:
        rows = self.sample("train", 1)  # the counts are the corpus's; spellings do not matter
        return Vocabulary.from_corpus(rows, sys.maxsize).words[STOP + 1 :]

    def ours(self, function: str, **arguments: Any) -> Result:
        """Calls `module.function` of `benchmarks.workers` in a new process."""
        return self._work(Path(sys.executable), function, arguments)

    def theirs(self, function: str, **arguments: Any) -> Result:
        """The same in the peers' venv."""
        return self._work(processes.peers_python(self.peers), function, arguments)

    def _work(self, python: Path, function: str, arguments: dict[str, Any]) -> Result:
        job = self.scratch / "job.json"
        job.write_text(json.dumps(arguments))
        cost = processes.run(python, "-m", "benchmarks.workers", function, job, **self.variables)
        return json.loads(job.read_text()) | {"peak": cost.peak}

    def matrix_rate(self, library: str = "numpy") -> Figure:
        """Of `numpy` or the peers' `torch`. It is measured anew, since a machine's speed drifts."""
        work = self.ours if library == "numpy" else self.theirs
        return Figure(work("matrices.multiply", library=library)["rates"], "GFLOP/s")


def rate_of(articles: int, result: Result) -> Figure:
    return Figure([articles / each for each in result["seconds"]], "articles/s", result["peak"])


def article_of(row: Row) -> list[str]:
    return row.article.tokens[: deats.PRESETS["paper"].source_length]
