"""Reads a study's records. What is unfinished or faulty is `Missing`, and never a number."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from data_pipeline.rouge import MEASURES, STATISTICS
from experiments.reproduce import store
from experiments.reproduce.decodings import Decoding
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study

HEADLINE = ("rouge-1", "rouge-2", "rouge-l")
_MOST_EMPTY = 0.1  # of a system's summaries


class Missing(Exception):
    """There is no result. `state` is `not run` or `flagged`."""

    def __init__(self, state: str, reason: str) -> None:
        super().__init__(reason)
        self.state, self.sentence = state, f"{state.capitalize()}: {reason}."


@dataclasses.dataclass(frozen=True, eq=False)
class Result:
    """The figures of each of a decoding's summaries, or of those at `indexes`."""

    decoding: Decoding
    record: dict[str, Any]
    indexes: NDArray[np.intp] | slice

    def rouge(
        self, statistic: str = "f1", byte_limit: int = 0, measures: Sequence[str] = HEADLINE
    ) -> NDArray[np.float64]:
        """`[D, measures]`, from 0 to 100."""
        scores = self.record["rouge"][self.decoding.testbed.byte_limits.index(byte_limit)]
        columns = [MEASURES.index(name) for name in measures]
        return 100 * scores[self.indexes, :, STATISTICS.index(statistic)][:, columns]

    def mean(self, statistic: str = "f1") -> NDArray[np.float64]:
        """`[D]`, the mean of ROUGE-1, 2 and L."""
        return self.rouge(statistic).mean(axis=1)

    @property
    def repetition(self) -> NDArray[np.float64]:
        """`[D, 3]`: the percentage of trigrams repeated, 100 if a sentence is, and the tokens."""
        names = "repeated_trigrams", "repeated_sentence", "tokens"
        return np.stack([self.record[name] for name in names], 1)[self.indexes] * [100.0, 100, 1]

    def texts(self) -> list[str]:
        texts = self.decoding.texts()
        if len(texts) < len(self.decoding.testbed.rows):
            raise Missing("not run", f"the summaries of {self.decoding.system.name} were deleted")
        return np.array(texts, object)[self.indexes].tolist()


class Results:
    """A study's records. `flags` gathers the reason for each decoding that was no result."""

    def __init__(self, study: Study) -> None:
        self.study, self.flags = study, dict[Path, str]()
        self._load = functools.cache(store.load)

    def of(self, decoding: Decoding) -> Result:
        system, testbed = decoding.system, decoding.testbed
        if isinstance(system, Run):
            self._require(system)
        length = f" at K = {decoding.stage_length}" if decoding.stage_length else ""
        if not decoding.scores.exists():
            raise Missing("not run", f"{system.name} has not summarized its rows{length}")
        record = self._load(decoding.scores)
        if (empty := record["empty"].mean()) > _MOST_EMPTY:
            reason = (
                f"{empty:.0%} of the {testbed.name} summaries of {system.name}{length} are empty"
            )
            self.flags[decoding.scores] = reason
            raise Missing("flagged", reason)
        return Result(decoding, record, slice(None))

    def on_test(self, variant: str, seed: int | None = None) -> Result:
        return self.of(self.study.on_test(variant, seed))

    def at_length(self, stage_length: int, variant: str = "deats") -> Result:
        """On the sweep's rows."""
        whole = self.of(self.study.at_length(stage_length, variant))
        indexes = np.searchsorted(
            whole.decoding.testbed.rows.numbers, self.study.sweep.rows.numbers
        )
        return dataclasses.replace(whole, indexes=indexes)

    def on_aes_test(self, variant: str) -> Result:
        return self.of(self.study.on_aes_test(variant))

    def probe(self) -> dict[str, Any]:
        self._require(run := self.study.run("deats"))
        if not self.study.probe_file.exists():
            raise Missing("not run", f"{run.name} has not been probed")
        return self._load(self.study.probe_file)

    def _require(self, run: Run) -> None:
        if not run.outcome.exists():
            raise Missing("not run", f"{run.name} is not finished")
        if fault := run.fault():
            raise Missing("flagged", f"{run.name} is no result, as {fault}")
