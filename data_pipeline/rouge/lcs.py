"""Longest common subsequences, with a whole column of the usual table in one integer."""

from collections.abc import Mapping, Sequence

from data_pipeline.rouge.ngrams import places_of


def union_lcs(reference: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[str]:
    """The words of `reference` that are in its LCS with any of `sentences` (Lin 2004, 3.2)."""
    places, union = places_of(reference), 0
    for sentence in sentences:
        union |= _lcs(sentence, places, len(reference))
    return [word for index, word in enumerate(reference) if union >> index & 1]


def _lcs(sentence: Sequence[str], places: Mapping[str, int], length: int) -> int:
    """One LCS of a sentence and a reference, as a set of the reference's positions, a bit each.

    Args:
        sentence: Its words.
        places: The positions of each word of the reference.
        length: The number of words in the reference.
    """
    # The recurrence of Crochemore et al. (2001). Bit i of `flat` is set where the LCS with the
    # sentence so far is no longer for taking in word i of the reference.
    columns = []
    flat = everywhere = (1 << length) - 1
    match = 0
    for word in sentence:
        if word in places:
            match = places[word]
            both = flat & match
            flat = (flat + both) | (flat - both)
            columns.append((match, flat))
        elif match:  # a run of words that match nothing acts as one
            match = 0
            columns.append((match, flat))

    # Walk back from the end. A tie drops the reference's word, so each column is climbed as far
    # as its last position that matches, or that the LCS needs.
    found, remaining = 0, everywhere
    for match, flat in reversed(columns):
        stops = (match | flat ^ everywhere) & remaining
        if not stops:
            break
        position = 1 << stops.bit_length() - 1
        if position & match:
            found |= position
            remaining = position - 1
        else:
            remaining = 2 * position - 1
    return found
