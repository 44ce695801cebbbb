"""Chooses the rows of a corpus that a run trains and validates on."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from data_pipeline.corpus import Corpus, Row, Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.sampling import check_publishers, of_publishers

_SAMPLE = 2000
_LIMITS: dict[str, tuple[str, Callable[[Row], Any]]] = {
    "source_length": ("articles' tokens", lambda row: [len(row.article.tokens)]),
    "target_length": ("summaries' tokens", lambda row: [sum(map(len, row.reference_tokens[0]))]),
    "document_length": ("sentences", lambda row: [len(row.article.sentence_ends)]),
    "sentence_length": ("sentences' tokens", lambda row: np.diff([0, *row.article.sentence_ends])),
}


class Rows(NamedTuple):
    training: Split
    validation: Split
    skipped: int  # training rows with no article or no summary


def choose(corpus: Corpus, settings: TrainingSettings) -> Rows:
    """The usable rows of the settings' publishers; to validate, of any if those have none."""
    corpus.check_split("train", "rename the file, or add one with train in its name")
    weights, everything = settings.publisher_weights(), corpus.split("train")
    check_publishers(everything, weights)
    wanted = of_publishers(everything, weights)
    training = wanted.usable()
    held_out = corpus.split("validation").usable()
    validation = of_publishers(held_out, weights) or held_out
    for name, rows in {"training": training, "validation": validation}.items():
        if not rows:
            raise UserError(f"the corpus has no {name} row with both an article and a summary")
    return Rows(training, validation.sample(settings.validation_size), len(wanted) - len(training))


def cuts(rows: Split, settings: TrainingSettings) -> Iterator[str]:
    """How much of a sample of `rows` each of the settings' lengths leaves out."""
    sample = list(rows.sample(_SAMPLE))
    for name, (what, lengths_of) in _LIMITS.items():
        if limit := getattr(settings, name, 0):
            lengths = np.concatenate([lengths_of(row) for row in sample])
            share = np.maximum(lengths - limit, 0).sum() / lengths.sum()
            yield f"--{name}={limit} leaves out {share:.1%} of the {what}"
