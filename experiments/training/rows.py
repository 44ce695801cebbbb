"""Chooses the rows of a corpus that a run trains and validates on."""

from typing import NamedTuple

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.sampling import check_publishers, of_publishers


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
