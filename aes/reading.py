"""What a model makes of a text, and the windows in which it reads a long one."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.text import Text


class Window(NamedTuple):
    """Sentences `[start, end)`, read as one document. Those before `first` are only context."""

    start: int
    first: int
    end: int


def windows(count: int, length: int) -> Iterator[Window]:
    """Windows of at most `length` sentences, which between them score each of `count` once.

    A model favours the sentences that open what it reads. So a later window opens with half a
    length that was scored already, and no sentence is taken for a lead that is not one.
    """
    first = 0
    while first < count:
        start = max(0, first - length // 2)
        end = min(start + length, count)
        yield Window(start, first, end)
        first = end


def training_start(labels: list[int], length: int) -> int:
    """Where the first window with a positive label starts. One without any teaches nothing."""
    found = (each for each in windows(len(labels), length) if any(labels[each.first : each.end]))
    return next((window.start for window in found), 0)


@dataclasses.dataclass(frozen=True, eq=False)
class Reading:
    """What a model made of the n sentences of a text.

    Attributes:
        text: The text, with its tokens and sentences.
        probabilities: `[n]`, each sentence's p(y = 1) of Eq. 10.
        tokens_read: All but the ends of sentences that are over the model's `sentence_length`.
        by_window: The blocks of `attention`, which as a whole grows with the square of n.
    """

    text: Text
    probabilities: NDArray[np.float32]
    tokens_read: int
    by_window: dict[Window, NDArray[np.float32]] = dataclasses.field(repr=False)

    @property
    def sentences(self) -> list[str]:
        """The sentences in the source's own characters."""
        return [self.text.written(*bounds) for bounds in self.text.bounds]

    @property
    def attention(self) -> NDArray[np.float32]:
        """`[n, n]`, a^t_j of Eq. 5 by t and then j. It is zero outside the window that scored t."""
        weights = np.zeros(2 * self.probabilities.shape, np.float32)
        for (start, first, end), block in self.by_window.items():
            weights[first:end, start:end] = block
        return weights
