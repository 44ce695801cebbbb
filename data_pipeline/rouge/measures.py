"""ROUGE-N and summary-level ROUGE-L (Lin 2004) of one summary."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.errors import UserError
from data_pipeline.rouge.lcs import union_lcs
from data_pipeline.rouge.ngrams import ngram_hits
from data_pipeline.rouge.words import stemmed_words

MEASURES = ("rouge-1", "rouge-2", "rouge-3", "rouge-4", "rouge-l")
STATISTICS = ("precision", "recall", "f1")
MULTI_REFERENCE = ("pooled", "best", "mean")
_LONGEST = 4  # n-gram
# ROUGE-L compares each word and each sentence of a reference with each of the summary's.
_LIMITS = {"words in a reference": 10**5, "pairs of words": 10**8, "pairs of sentences": 10**6}
_SURELY_SMALL = 1000  # characters on each side


class _Words(NamedTuple):
    """A text's stems. Under a byte limit the two views hold different parts of it."""

    running: list[str]
    by_sentence: list[list[str]]


class _Counts(NamedTuple):
    """The units that match, and those of the summary and of one reference."""

    hits: int
    found: int
    wanted: int


def score(
    summary: Sequence[str],
    references: Sequence[Sequence[str]],
    byte_limit: int | None = None,
    multi_reference: str = "pooled",
) -> NDArray[np.float64]:
    """Scores a summary against its references.

    Args:
        summary: Its sentences.
        references: The sentences of each.
        byte_limit: Where to cut the summary and the references alike, in bytes of UTF-8.
        multi_reference: `pooled` sums the counts of all references, as ROUGE-1.5.5 does by default.
            `best` takes for each measure the reference with the highest recall, as its `-f B` does.
            `mean` averages the scores against each reference.

    Returns:
        `[5, 3]`, `MEASURES` by `STATISTICS`, from 0 to 1 and rounded to five decimals.
    """
    if any(isinstance(text, str) for text in (summary, *references)):
        raise TypeError("a summary or a reference is a list of sentences, not a string")
    system = _words(summary, byte_limit)
    targets = (_words(reference, byte_limit) for reference in references)
    counts = [[*_rouge_n(system, each), _rouge_l(system, each)] for each in targets]
    by_measure = [[each[index] for each in counts] for index in range(len(MEASURES))]
    return np.array([_combined(each, multi_reference) for each in by_measure])


def _combined(counts: Sequence[_Counts], multi_reference: str) -> list[float]:
    if multi_reference == "pooled":
        return _statistics(*map(sum, zip((0, 0, 0), *counts, strict=True)))
    if multi_reference == "best":
        return _statistics(*max(counts, key=lambda each: each.hits / max(1, each.wanted)))
    if multi_reference == "mean":
        return np.mean([_statistics(*each) for each in counts], axis=0).round(5).tolist()
    expected = ", ".join(MULTI_REFERENCE)
    raise UserError(f"`multi_reference` is {multi_reference!r}: expected one of {expected}")


def check_size(
    summary: Sequence[str], reference: Sequence[str], byte_limit: int | None, name: str
) -> None:
    """Refuses a pair whose score would take more than seconds."""
    if all(len(" ".join(text)) < _SURELY_SMALL for text in (summary, reference)):
        return
    ours, theirs = (_words(text, byte_limit).by_sentence for text in (summary, reference))
    words = sum(map(len, theirs))
    sizes = (words, words * sum(map(len, ours)), len(ours) * len(theirs))
    for (what, limit), size in zip(_LIMITS.items(), sizes, strict=True):
        if size > limit:
            raise UserError(
                f"scoring {name} takes {size:,} {what}, over the limit of {limit:,}: "
                "expected a shorter summary and reference, each on its own row"
            )


def _rouge_n(system: _Words, reference: _Words) -> Iterator[_Counts]:
    lengths = len(system.running), len(reference.running)
    for extra, hits in enumerate(ngram_hits(system.running, reference.running, _LONGEST)):  # n - 1
        yield _Counts(hits, max(0, lengths[0] - extra), max(0, lengths[1] - extra))


def _rouge_l(system: _Words, reference: _Words) -> _Counts:
    matched: list[str] = []
    for sentence in reference.by_sentence:
        matched += union_lcs(sentence, system.by_sentence)
    found, given = Counter(system.running), Counter(reference.running)
    hits = sum([min(n, found[word], given[word]) for word, n in Counter(matched).items()])
    return _Counts(hits, len(system.running), sum(map(len, reference.by_sentence)))


def _statistics(hits: int, found: int, wanted: int) -> list[float]:
    """Precision, recall and F1. As in the script, F1 is made from the rounded two."""
    precision, recall = _ratio(hits, found), _ratio(hits, wanted)
    return [precision, recall, _ratio(2 * precision * recall, precision + recall)]


def _ratio(part: float, whole: float) -> float:
    return round(part / whole, 5) if whole else 0.0


def _words(sentences: Sequence[str], byte_limit: int | None) -> _Words:
    if byte_limit is None:
        by_sentence = [stemmed_words(sentence) for sentence in sentences]
        return _Words(list(itertools.chain.from_iterable(by_sentence)), by_sentence)
    # For its LCS the script holds each sentence against the whole limit. Published ROUGE-L
    # scores at 75 bytes are far lower for it, so it is kept.
    return _Words(
        stemmed_words(" ".join(_cut(sentences, byte_limit, summed=True))),
        [stemmed_words(sentence) for sentence in _cut(sentences, byte_limit, summed=False)],
    )


def _cut(sentences: Sequence[str], room: int, *, summed: bool) -> Iterator[str]:
    """The sentences up to the first that fills the room, which is cut to fit."""
    for sentence in sentences:
        data = sentence.encode(errors="replace")
        yield data[:room].decode(errors="ignore")
        if len(data) >= room:
            return
        if summed:
            room -= len(data)
