"""Chooses the rows of a corpus that a run trains and validates on."""

from typing import NamedTuple

import numpy as np

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.sampling import of_publishers
from data_pipeline.settings import TrainingSettings


class Rows(NamedTuple):
    training: Split
    validation: Split
    skipped: int  # training rows with no article or no summary


def choose(corpus: Corpus, settings: TrainingSettings) -> Rows:
    """A corpus with no validation split gives up a twentieth of its training rows for one."""
    weights, everything = settings.publisher_weights(), corpus.split("train")
    if unknown := weights.keys() - set(everything.publishers):
        found = ", ".join(np.unique(everything.publishers)[:10]) or "none"
        raise UserError(f"--publishers names {min(unknown)!r}, but the corpus has: {found}")
    wanted = of_publishers(everything, weights)
    training = wanted.usable()
    skipped = len(wanted) - len(training)
    validation = of_publishers(corpus.split("validation"), weights).usable()
    if not validation:
        validation = training.sample(min(settings.validation_size, -(-len(training) // 20)))
        training = training.select(~np.isin(training.numbers, validation.numbers))
    if not training:
        raise UserError(
            "the corpus is too small to train on: expected rows with an article and a summary "
            "in its training split, and one more to validate on"
        )
    return Rows(training, validation.sample(settings.validation_size), skipped)
