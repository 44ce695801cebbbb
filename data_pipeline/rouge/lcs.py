"""Longest common subsequences, with a whole column of the usual table in one integer."""

from collections.abc import Sequence


def union_lcs(reference: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[str]:
    """The words of `reference` that are in its LCS with any of `sentences` (Lin 2004, 3.2)."""
    places: dict[str, int] = {}
    for index, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << index
    union = 0
    for sentence in sentences:
        union |= _lcs([places.get(word, 0) for word in sentence], len(reference))
    return [word for index, word in enumerate(reference) if union >> index & 1]


def _lcs(matches: Sequence[int], length: int) -> int:
    """One LCS of a sentence and a reference, as a set of the reference's positions, a bit each.

    Args:
        matches: For each word of the sentence, the positions where the reference has it.
        length: The number of words in the reference.
    """
    # The recurrence of Crochemore et al. (2001). Bit i of a column is set where the LCS with the
    # sentence so far is no longer for taking in word i of the reference.
    columns = []
    flat = everywhere = (1 << length) - 1
    for match in matches:
        if gained := flat & match:
            flat = (flat + gained) | (flat - gained)
        columns.append(flat)

    # Walk back from the end. A tie drops the reference's word, so each column is climbed as far
    # as its last position that matches, or that the LCS needs.
    found, remaining = 0, everywhere
    for match, flat in zip(reversed(matches), reversed(columns), strict=True):
        stops = (match | ~flat) & remaining
        if not stops:
            break
        position = 1 << stops.bit_length() - 1
        found |= position & match
        remaining = position - 1 if position & match else 2 * position - 1
    return found
