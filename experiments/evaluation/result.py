"""What `evaluate` gives."""

import dataclasses
import itertools

import numpy as np
from numpy.typing import NDArray

from data_pipeline.corpus import Split
from experiments.evaluation.summaries import Tokenized
from experiments.scoring import Scores
from experiments.scoring.report import report


@dataclasses.dataclass(frozen=True, eq=False)
class Evaluation:
    """A system's results on D articles. Printing it gives the table of `deats evaluate`.

    Attributes:
        rows: The articles, in the order of every per-article figure.
        summaries: Their summaries, each with a sentence a line.
        scores: ROUGE from 0 to 1. `scores.per_document` is `[D, 5, 3]`: ROUGE-1 to 4 and L, by
            precision, recall and F1. `scores.estimate` has the averages and their 95% intervals,
            and `scores.signature` the settings that they depend on.
        against: The other system's scores, if one was given.
        copying: The summaries' mean length in tokens, and the percentages of their n-grams that
            are in the lead or nowhere in the article.
        tokenized: Each summary's sentences of tokens, as they were scored.
    """

    rows: Split = dataclasses.field(repr=False)
    summaries: list[str] = dataclasses.field(repr=False)
    scores: Scores = dataclasses.field(repr=False)
    against: Scores | None = dataclasses.field(repr=False)
    copying: dict[str, float]
    tokenized: list[Tokenized] = dataclasses.field(repr=False)

    @property
    def token_counts(self) -> NDArray[np.int64]:
        """`[D]`, each summary's length."""
        return np.array([len(tokens) for tokens in self._tokens()])

    @property
    def unknown_counts(self) -> NDArray[np.int64]:
        """`[D]`, how often each summary has `[UNK]`."""
        return np.array([tokens.count("[unk]") for tokens in self._tokens()])

    @property
    def repeated_trigrams(self) -> NDArray[np.float64]:
        """`[D]`, the share of each summary's trigrams that came earlier in it."""
        trigrams = (list(zip(x, x[1:], x[2:], strict=False)) for x in self._tokens())
        return np.array([1 - len(set(each)) / len(each) if each else 0.0 for each in trigrams])

    @property
    def repeated_sentence(self) -> NDArray[np.bool_]:
        """`[D]`, whether each summary has a sentence twice."""
        return np.array([len(set(map(tuple, each))) < len(each) for each in self.tokenized])

    def report(self, format: str = "text") -> str:
        """The averages and intervals from 0 to 100, and any paired test, as `text` or `json`."""
        return report(self.scores, self.against, format, self.copying)

    def __str__(self) -> str:
        return self.report()

    def _tokens(self) -> list[list[str]]:
        return [list(itertools.chain.from_iterable(summary)) for summary in self.tokenized]
