"""What `evaluate` gives."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from data_pipeline.corpus import Row, Split
from data_pipeline.rouge import MEASURES, STATISTICS
from experiments import models
from experiments.evaluation.sample import Groups
from experiments.evaluation.shards import BLOCK
from experiments.evaluation.summaries import Tokenized
from experiments.scoring import Scores
from experiments.scoring.report import report

_LEAD = 3  # sentences


@dataclasses.dataclass(frozen=True, eq=False)
class Evaluation:
    """A system's results on D articles. Printing it gives the table of `deats evaluate`.

    Attributes:
        rows: The articles, in the order of every per-article figure.
        summaries: Their summaries, each with a sentence a line.
        scores: ROUGE from 0 to 1. `scores.per_document` is `[D, 5, 3]`: ROUGE-1 to 4 and L, by
            precision, recall and F1. `scores.estimate` has the averages and their 95% intervals,
            and `scores.signature` the settings that they depend on. `scores.metrics` has `[D]`
            for each of your own metrics.
        against: The other system's scores, if one was given.
        copying: The summaries' mean length in tokens, and the percentages of their n-grams that
            are in the lead or nowhere in the article.
        tokenized: Each summary's sentences of tokens, as they were scored.
        groups: Which articles are in each group, if `by` was given.
        statistic: The one that the table of groups shows.
        system: The model, or the summaries that were given.
    """

    rows: Split = dataclasses.field(repr=False)
    summaries: list[str] = dataclasses.field(repr=False)
    scores: Scores = dataclasses.field(repr=False)
    against: Scores | None = dataclasses.field(repr=False)
    copying: dict[str, float]
    tokenized: list[Tokenized] = dataclasses.field(repr=False)
    groups: Groups = dataclasses.field(repr=False)
    statistic: str = dataclasses.field(repr=False)
    system: Any = dataclasses.field(repr=False)

    @functools.cached_property
    def perplexity(self) -> float | None:
        """DEATS's, per token of the first references, which are cut as in training."""
        if not models.is_abstractive(self.system):
            return None
        length, unread, found = self.system.settings.target_length, iter(self.rows), []
        while block := list(itertools.islice(unread, BLOCK)):
            targets = [list(itertools.chain(*row.reference_tokens[0]))[:length] for row in block]
            scores = self.system.score([row.article for row in block], targets)
            found += [each.log_probabilities[:length] for each in scores]
        return float(np.exp(-np.concatenate(found).mean(dtype=np.float64)))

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
        trigrams = (_ngrams([x], 3) for x in self._tokens())
        return np.array([1 - len(set(each)) / len(each) if each else 0.0 for each in trigrams])

    @property
    def repeated_sentence(self) -> NDArray[np.bool_]:
        """`[D]`, whether each summary has a sentence twice."""
        return np.array([len(set(map(tuple, each))) < len(each) for each in self.tokenized])

    def by_row(self) -> Iterator[dict[str, Any]]:
        """Each article's scores from 0 to 100 and its lengths, as `out` keeps them."""
        scores, lengths = (100 * self.scores.per_document).round(3), self.token_counts
        metrics = self.scores.metrics
        for index, own in enumerate(scores.tolist()):
            yield {
                **{x: dict(zip(STATISTICS, own[i], strict=True)) for i, x in enumerate(MEASURES)},
                **({"metrics": {name: x[index] for name, x in metrics.items()}} if metrics else {}),
                "publisher": self.rows.publishers[index],
                "article_tokens": int(self.rows.article_lengths[index]),
                "summary_tokens": int(lengths[index]),
                "reference_tokens": int(self.rows.summary_lengths[index]),
            }

    def report(self, format: str = "text") -> str:
        """The averages and intervals from 0 to 100, and any paired test, as `text` or `json`."""
        extra = self.copying | ({"perplexity": self.perplexity} if self.perplexity else {})
        return report(self.scores, self.against, format, extra, self.groups, self.statistic)

    def __str__(self) -> str:
        return self.report()

    def _tokens(self) -> list[list[str]]:
        return [list(itertools.chain.from_iterable(summary)) for summary in self.tokenized]


def copied(summary: Tokenized, row: Row) -> list[int]:
    """A summary's 1, 2 and 3-grams, the novel ones of each, and its trigrams in the lead."""
    own = [_ngrams(summary, n) for n in (1, 2, 3)]
    novel = [_absent(each, [row.article.tokens], n) for n, each in enumerate(own, 1)]
    in_lead = len(own[2]) - _absent(own[2], row.article.sentences[:_LEAD], 3)
    return [*map(len, own), *novel, in_lead]


def copying(counts: Sequence[list[int]]) -> dict[str, float]:
    """What ROUGE hides, given what each summary `copied`: their length, and what they copy.

    Shares are percentages of all the summaries' n-grams, taken within sentences.
    """
    total, novel, (in_lead,) = np.split(np.sum(counts, axis=0), [3, 6])
    novelty = 100 * novel / np.maximum(total, 1)
    return {
        "tokens": float(total[0] / len(counts)),
        "trigrams_in_lead": float(100 * in_lead / max(total[2], 1)),
        **{f"novel_{n}grams": float(share) for n, share in enumerate(novelty, 1)},
    }


def _absent(ngrams: list[tuple[str, ...]], source: Tokenized, n: int) -> int:
    missing = set(ngrams).difference(_ngrams(source, n))
    return sum(ngram in missing for ngram in ngrams)


def _ngrams(sentences: Tokenized, n: int) -> list[tuple[str, ...]]:
    return [gram for each in sentences for gram in zip(*(each[i:] for i in range(n)), strict=False)]
