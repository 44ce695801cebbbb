"""ROUGE over a set of documents, and the test of one system against another."""

import functools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline import __version__, rouge
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.rouge.measures import check_size
from data_pipeline.rouge.words import has_words, loses_most_letters
from experiments.scoring import pyrouge_bridge
from experiments.scoring.bootstrap import Estimate, p_value, resampled_means

SHOWN = ("rouge-1", "rouge-2", "rouge-l")  # where there is no room for all five measures
_FEW_DOCUMENTS = 30
_DECODED = {
    "paper": "decoded as published",
    "reader": "decoded for a reader",
    "duc": "decoded as published for DUC",
}


@dataclass(frozen=True, eq=False)
class Scores:
    """A system's scores, from 0 to 1.

    Attributes:
        per_document: `[D, 5, 3]`, documents by `rouge.MEASURES` by `rouge.STATISTICS`.
        signature: The settings that the scores depend on.
        metrics: `[D]` for each of a user's own measures, on its own scale.
    """

    per_document: NDArray[np.float64]
    signature: str
    metrics: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.per_document)

    def select(self, which: NDArray[np.bool_]) -> "Scores":
        metrics = {name: values[which] for name, values in self.metrics.items()}
        return Scores(self.per_document[which], self.signature, metrics)

    @property
    def decoded(self) -> str:
        """How the summaries were decoded, for a caption; empty if that is not known."""
        parts = self.signature.split("|")
        return next((words for name, words in _DECODED.items() if f"decoding:{name}" in parts), "")

    @functools.cached_property
    def estimate(self) -> Estimate:
        """The averages and 95% intervals that ROUGE-1.5.5 would print, each `[5, 3]`."""
        return Estimate.of(resampled_means(self.per_document))


class Comparison(NamedTuple):
    """One system's averages less another's, and the two-sided p-values, each `[5, 3]`."""

    difference: Estimate
    p_value: NDArray[np.float64]


def _score_builtin(
    summaries: Sequence[Sequence[str]],
    references: Sequence[Sequence[Sequence[str]]],
    byte_limit: int | None,
    multi_reference: str,
) -> NDArray[np.float64]:
    pairs = zip(summaries, references, strict=True)
    return np.array([rouge.score(*pair, byte_limit, multi_reference) for pair in pairs])


SCORERS = {"builtin": _score_builtin, "pyrouge": pyrouge_bridge.score_documents}


def score_all(
    summaries: Sequence[Sequence[str]],
    references: Sequence[Sequence[Sequence[str]]],
    *,
    byte_limit: int | None = None,
    scorer: str = "builtin",
    notes: Mapping[str, str],
    multi_reference: str = "pooled",
) -> Scores:
    """Scores each document's summary against its references.

    Args:
        summaries: For each document, its summary's sentences.
        references: For each document, the sentences of each of its references.
        byte_limit: Where to cut summaries and references alike.
        scorer: One of `SCORERS`.
        multi_reference: `pooled`, `best` or `mean`, as in `data_pipeline.rouge.score`.
        notes: What else the scores depend on, such as the decoding, for the signature.
    """
    if not summaries:
        raise UserError("found no summaries to score: expected at least one")
    counts = [len(targets) for targets in references]
    if 0 in counts:
        raise UserError(f"document {counts.index(0) + 1} has no reference: expected at least one")
    for number, (summary, targets) in enumerate(zip(summaries, references, strict=True), 1):
        for reference in targets:
            check_size(summary, reference, byte_limit, f"document {number}")
    _warn_of_unscored("summary", [[summary] for summary in summaries])
    _warn_of_unscored("reference", references)
    settings = {
        "scorer": scorer,
        "stemming": "porter+wordnet",
        "bytes": byte_limit or "all",
        "references": "-".join(map(str, sorted({min(counts), max(counts)}))),
        **({"multi_reference": multi_reference} if max(counts) > 1 else {}),
        **notes,
        "version": __version__,
    }
    signature = "|".join(f"{name}:{value}" for name, value in settings.items())
    return Scores(SCORERS[scorer](summaries, references, byte_limit, multi_reference), signature)


def paired_test(scores: Scores, against: Scores) -> Comparison:
    """The paired bootstrap test (Koehn 2004) of two systems on the same documents, in order."""
    if len(scores) != len(against):
        raise ValueError(f"cannot pair {len(scores)} documents with {len(against)}")
    if len(scores) < _FEW_DOCUMENTS:
        warnings.warn(
            f"a bootstrap is overconfident on fewer than {_FEW_DOCUMENTS} documents, "
            f"and this test has {len(scores)}",
            InputWarning,
            stacklevel=2,
        )
    differences = resampled_means(scores.per_document - against.per_document)
    return Comparison(Estimate.of(differences), p_value(differences))


def _warn_of_unscored(kind: str, documents: Sequence[Sequence[Sequence[str]]]) -> None:
    places: dict[tuple[str, str], list[int]] = {}
    tokenizer = "ROUGE's tokenizer, which keeps only a-z and 0-9,"
    for number, texts in enumerate(documents, start=1):
        for text in map(" ".join, texts):
            if not text.strip():
                problem = f"a {kind} is empty", "it matches nothing"
            elif not has_words(text):
                problem = f"{tokenizer} left nothing of a {kind}", "it matches nothing"
            elif loses_most_letters(text):
                problem = f"{tokenizer} dropped most letters of a {kind}", "its score means little"
            else:
                continue
            places.setdefault(problem, []).append(number)
    for (cause, effect), numbers in places.items():
        warnings.warn(
            f"{cause} in {len(set(numbers)):,} of {len(documents):,} documents "
            f"(first in number {numbers[0]}): {effect}",
            InputWarning,
            stacklevel=3,
        )
