"""Counts shared n-grams without building one: a set of positions is an integer, a bit each."""

import itertools
from collections.abc import Sequence


def places_of(words: Sequence[str]) -> dict[str, int]:
    """The positions of each word."""
    places: dict[str, int] = {}
    position = 1
    for word in words:
        places[word] = places.get(word, 0) | position
        position *= 2
    return places


def ngram_hits(summary: Sequence[str], reference: Sequence[str], longest: int) -> list[int]:
    """For n from 1 to `longest`, the summary's n-grams that get one of the reference's each."""
    if len(reference) > len(summary):  # the count is the same, and the integers are shorter
        summary, reference = reference, summary
    places = places_of(reference)
    taken = [0] * longest
    matches = [*map(places.get, summary, itertools.repeat(0)), 0]
    for start in itertools.compress(itertools.count(), matches):
        n, ends = 0, matches[start]
        while ends and n < longest:  # `ends`: where in the reference these n + 1 words end
            if free := ends & ~taken[n]:
                taken[n] |= free & -free
            n += 1
            ends = ends << 1 & matches[start + n]
    return [each.bit_count() for each in taken]
