"""A summary made of the source's own sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from data_pipeline.documents import Summary
from data_pipeline.modeling.options import within
from data_pipeline.structure import Prose
from data_pipeline.text import Text


@dataclass(frozen=True)
class Extract(Summary):
    """Sentences of the source, in its order and its own characters.

    Attributes:
        positions: Each one's place among the source's sentences, headings and rows, from 0.
        probabilities: Each one's p(y = 1) of Eq. 10; 1 where no model was asked.
    """

    positions: tuple[int, ...]
    probabilities: tuple[float, ...]

    @classmethod
    def of(
        cls,
        text: Text,
        chosen: Iterable[int],
        max_words: int,
        probabilities: Sequence[float] | None = None,
        tokens_read: int | None = None,
    ) -> Self:
        """The sentences of `text` at the `chosen` positions, as far as they fit `max_words`."""
        prose, indexes = Prose.as_given(text), sorted(chosen)
        sentences = within(list(map(prose.quoted, indexes)), max_words)
        kept, size = indexes[: len(sentences)], len(prose.whole.tokens)
        return cls(
            sentences,
            size if tokens_read is None else size - (len(text.tokens) - tokens_read),
            size,
            tuple(prose.places[index].position for index in kept),
            tuple(probabilities[index] if probabilities else 1.0 for index in kept),
            sources=tuple((prose.cited(index),) for index in kept),
        )
