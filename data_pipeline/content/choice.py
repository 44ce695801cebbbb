"""Picks the set of candidate sentences that has the highest expected ROUGE and reads as a whole."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.content.chances import Chances

_TELLING = 0.7  # of the best rating, under which a sentence is taken for an anecdote
_BRIEF = 12  # sentences, in which there is no room for an anecdote


class Candidate(NamedTuple):
    """A sentence that a summary might have. Indexes are of the source's sentences."""

    tokens: Sequence[str]
    source: int  # the one that it comes from
    words: int  # as it will be printed
    antecedent: int | None = None  # one that must come just before it
    can_open: bool = True


def main_event(ratings: NDArray[np.floating], standing: Iterable[int]) -> int | None:
    """Of the `standing` sentences, which need no other, the one that tells a story's main event.

    That is the first, or in a story that opens with an anecdote, the first that is rated highly.
    """
    indexes = sorted(standing)
    least = _TELLING * ratings[indexes].max() if indexes and len(ratings) > _BRIEF else 0
    return next((index for index in indexes if ratings[index] >= least), None)


def best_set(
    chances: Chances,
    candidates: Sequence[Candidate],
    sizes: range,
    *,
    required: int | None = None,
    word_limit: int = 0,
    tokens: range | None = None,
) -> list[int]:
    """The places in `candidates`, which are in the source's order, of the best summary.

    Every set of the given `sizes` is tried. The conditions are listed from the most to the least
    binding, and one that no remaining set meets is passed over.
    """
    sets = _subsets(len(candidates), sizes)
    if not len(sets):
        return list(range(len(candidates)))
    indexes = np.array([each.source for each in candidates])
    words, lengths = (sets @ [(each.words, len(each.tokens)) for each in candidates]).T
    tokens = tokens or range(lengths.max() + 1)
    # The source of the sentence that each candidate follows in each set, or -1.
    previous = np.maximum.accumulate(np.where(sets, indexes, -1), axis=1)
    previous = np.pad(previous[:, :-1], [(0, 0), (1, 0)], constant_values=-1)
    needs = np.array([-1 if each.antecedent is None else each.antecedent for each in candidates])
    conditions = [
        words <= (word_limit or np.inf),
        lengths < tokens.stop,
        lengths >= tokens.start,
        ~(sets & (previous < needs)).any(axis=1),
        ~(sets & (previous == indexes)).any(axis=1),
        sets[:, indexes == required].any(axis=1),
        np.array([each.can_open for each in candidates])[sets.argmax(axis=1)],
    ]
    allowed = np.ones(len(sets), bool)
    for condition in conditions:
        if (allowed & condition).any():
            allowed &= condition
    sets = sets[allowed]
    scores = chances.expected_f1([each.tokens for each in candidates], sets)
    return np.flatnonzero(sets[scores.argmax()]).tolist()


@functools.lru_cache(maxsize=256)
def _subsets(count: int, sizes: range) -> NDArray[np.bool_]:
    """`[M, count]`, a row for each."""
    chosen = [each for size in sizes for each in itertools.combinations(range(count), size)]
    rows = [[member in each for member in range(count)] for each in chosen]
    return np.array(rows, bool).reshape(len(chosen), count)
