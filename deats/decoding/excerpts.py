"""The part of a text that DEATS rewrites: its opening, or the sentences that are rated highest."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from data_pipeline.salience import document_share, salience
from data_pipeline.structure import Prose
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

    @classmethod
    def of(cls, whole: Text, indexes: Sequence[int], window: int) -> "Excerpt":
        """The sentences at `indexes`, as far as they fit `window`."""
        bounds = whole.bounds
        return cls(whole, _within([range(*bounds[index]) for index in indexes], window))

    @property
    def positions(self) -> list[int]:
        return list(itertools.chain.from_iterable(self.pieces))

    @property
    def text(self) -> Text:
        """Those tokens alone, still tied to the characters of the whole."""
        return self.whole.only(self.pieces)

    def divided(self, count: int, window: int) -> list["Excerpt"]:
        """At most `count` runs of its sentences, about equal, and none longer than `window`."""
        total, starts = len(self.positions), itertools.accumulate(map(len, self.pieces), initial=0)
        runs = itertools.groupby(
            zip(self.pieces, starts, strict=False),
            lambda each: (each[1] + len(each[0]) // 2) * count // total,
        )
        parts = [_within([piece for piece, _ in run], window) for _, run in runs]
        return [Excerpt(self.whole, pieces) for pieces in parts] or [self]


def excerpts(
    texts: Sequence[Text], window: int, selector: Selector | None, enough: int | None = None
) -> list[Excerpt]:
    """At most `window` tokens of each text. The selector sees only those that have more.

    Prose that is not news needs no selector. DEATS favours the start of what it is given, so of
    such a document it is given only `enough` tokens for a summary.
    """
    shares = {text: document_share(text) if isinstance(text, Prose) else 0 for text in texts}
    spare = max(0, window - (enough or window))
    sizes = {text: window - round(share * spare) for text, share in shares.items()}
    long = [text for text, size in sizes.items() if len(text.tokens) > size]
    if selector is None:
        ratings = {
            text: _rated(text, (1 - shares[text]) * sizes[text]) for text in long if shares[text]
        }
    else:
        readings = zip(long, selector.read(long), strict=True)
        ratings = {text: reading.probabilities for text, reading in readings}
    return [
        Excerpt(text, _best(text, sizes[text], ratings[text]))
        if text in ratings
        else Excerpt(text, _within(list(itertools.starmap(range, text.bounds)), window))
        for text in texts
    ]


def _rated(text: Text, lead: float) -> np.ndarray:
    """Salience, after the first `lead` tokens: DEATS writes news best from an unbroken opening."""
    return salience(Prose.as_given(text)) + (np.array(text.sentence_ends) <= lead)


def _within(pieces: list[range], window: int) -> list[range]:
    """The first `window` tokens of `pieces`."""
    starts = itertools.accumulate(map(len, pieces), initial=0)
    return [p[: window - start] for p, start in zip(pieces, starts, strict=False) if start < window]


def _best(text: Text, window: int, probabilities: Sequence[float] | np.ndarray) -> list[range]:
    """The likeliest sentences that fit. Only one that is longer than the window is ever cut."""
    sentences = list(itertools.starmap(range, text.bounds))
    ranked = np.argsort(np.negative(probabilities), kind="stable")
    pieces, room = list[range](), window
    for index in ranked:
        piece = sentences[index]
        if len(piece) > window and not (pieces and isinstance(text, Prose)):
            piece = piece[:room]
        if 0 < len(piece) <= room:
            pieces.append(piece)
            room -= len(piece)
        elif isinstance(text, Prose) and 4 * room < window:
            break  # a long document always has some scrap that would fill the rest
    return sorted(pieces, key=min)
