"""The two ways in which a model enters the pipeline: as a rater, or as a writer."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary


@runtime_checkable
class Rater(Protocol):
    """Gives a number for each sentence, as an extractive model does."""

    def read(self, texts: Sequence[Text]) -> Sequence[Any]:
        """For each text, an object whose `probabilities` has a number for each sentence.

        It may also have `tokens_read`, if the rater did not read them all.
        """


class Draft(NamedTuple):
    """What a writer made of an excerpt."""

    tokens: list[str]
    score: float
    # Each sentence as prose, with its tokens and the places in the excerpt that it copied.
    sentences: list[tuple[str, list[str], list[int]]]


class Writer(Protocol):
    """Gives tokens for an excerpt, as an abstractive model does."""

    vocabulary: Vocabulary
    window: int  # the most tokens that an excerpt may have

    def write(self, excerpts: Sequence[Text]) -> list[list[Draft]]:
        """The drafts of each excerpt, the best first."""

    def copier(self, text: Text) -> Callable[[Sequence[int]], str]:
        """A function that gives the tokens at some places of `text` as a sentence of prose."""
