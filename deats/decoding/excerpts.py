"""The part of a text that DEATS reads: its opening, or the sentences that a selector picks."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from data_pipeline.text import Text


@runtime_checkable
class Selector(Protocol):
    """Rates sentences, as an extractive model does."""

    def read(self, texts: Sequence[Text]) -> Sequence[Any]:
        """For each text, an object whose `probabilities` has a number for each sentence."""


class Excerpt(NamedTuple):
    """Some tokens of a text."""

    whole: Text
    pieces: list[range]  # each sentence's places in `whole.tokens`, in order

    @property
    def positions(self) -> list[int]:
        return list(itertools.chain.from_iterable(self.pieces))

    @property
    def text(self) -> Text:
        """Those tokens alone, still tied to the characters of the whole."""
        whole, positions = self.whole, self.positions
        ends = list(itertools.accumulate(map(len, self.pieces)))
        tokens = [whole.tokens[position] for position in positions]
        return Text(whole.source, tokens, whole.spans[positions], ends)


def excerpts(texts: Sequence[Text], window: int, selector: Selector | None) -> list[Excerpt]:
    """At most `window` tokens of each text. The selector sees only those that have more."""
    found = {text: _opening(text, window) for text in texts}
    if selector is not None:
        long = [text for text in found if len(text.tokens) > window]
        for text, reading in zip(long, selector.read(long), strict=True):
            found[text] = _best(text, window, reading.probabilities)
    return [Excerpt(text, found[text]) for text in texts]


def _opening(text: Text, window: int) -> list[range]:
    return [range(start, min(end, window)) for start, end in text.bounds if start < window]


def _best(text: Text, window: int, probabilities: Sequence[float]) -> list[range]:
    """The likeliest sentences that fit. Only one that is longer than the window is ever cut."""
    sentences = list(itertools.starmap(range, text.bounds))
    pieces, room = [], window
    for index in np.argsort(np.negative(probabilities), kind="stable"):
        piece = sentences[index][:room] if len(sentences[index]) > window else sentences[index]
        if 0 < len(piece) <= room:
            pieces.append(piece)
            room -= len(piece)
    return sorted(pieces, key=min)
