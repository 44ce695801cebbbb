"""What a writer is given of a text: its opening, or the sentences that are rated highest."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from data_pipeline.text import Text


class Excerpt(NamedTuple):
    """Some tokens of a text."""

    whole: Text
    pieces: list[range]  # each sentence's places in `whole.tokens`, in order

    @classmethod
    def opening(cls, whole: Text, window: int) -> "Excerpt":
        """The first `window` tokens, as in training."""
        return cls(whole, _within(itertools.starmap(range, whole.bounds), window))

    @classmethod
    def best(cls, whole: Text, ranked: Sequence[int], window: int) -> "Excerpt":
        """The first of the `ranked` sentences that fit. Only one over the window is ever cut."""
        bounds, pieces, room = whole.bounds, list[range](), window
        for piece in (range(*bounds[index]) for index in ranked):
            piece = piece[:room] if len(piece) > window else piece
            if 0 < len(piece) <= room:
                pieces.append(piece)
                room -= len(piece)
        return cls(whole, sorted(pieces, key=min))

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
        return [Excerpt(self.whole, _within((x for x, _ in run), window)) for _, run in runs]


def _within(pieces: Iterable[range], window: int) -> list[range]:
    """The first `window` tokens of `pieces`."""
    kept = []
    for piece in pieces:
        if window > 0:
            kept.append(piece[:window])
            window -= len(piece)
    return kept
