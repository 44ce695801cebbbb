"""The second step: how much each sentence matters, by the rater and by the content selector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.content.probabilities import NgramProbabilities, Selector
from data_pipeline.summarizing.protocols import Rater
from data_pipeline.text import Text


class Ratings(NamedTuple):
    """What the models made of one text."""

    sentences: NDArray[np.floating] | None  # [n], by the rater
    ngrams: NgramProbabilities | None  # by the selector
    tokens_read: int  # by the one of them that read more

    @property
    def probabilities(self) -> Sequence[float]:
        """The rater's, or else the selector's."""
        own = self.ngrams.ratings if self.sentences is None and self.ngrams else self.sentences
        return [] if own is None else own.tolist()

    def rankings(self) -> list[list[int]]:
        """For each of the two that there is, the sentences from the best to the worst."""
        ratings = self.sentences, self.ngrams.ratings if self.ngrams else None
        return [np.argsort(-each, kind="stable").tolist() for each in ratings if each is not None]


def rate(texts: Sequence[Text], rater: Rater | None, selector: Selector | None) -> list[Ratings]:
    found = [Ratings(None, None, 0)] * len(texts)
    if rater:
        readings = rater.read(texts)
        found = [
            Ratings(np.array(x.probabilities), None, getattr(x, "tokens_read", 0)) for x in readings
        ]
    if selector:
        pairs = zip(found, selector.ngram_probabilities(texts), strict=True)
        found = [Ratings(each.sentences, own, len(own.ngrams.tokens)) for each, own in pairs]
    return found
