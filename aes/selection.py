"""From each sentence's probability to the sentences of a summary."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from aes.extract import Extract
from aes.reading import Reading
from data_pipeline.modeling.options import Options, within
from data_pipeline.modeling.settings import setting
from data_pipeline.structure import Prose
from data_pipeline.text import Text

SENTENCES = 3  # the paper's full-length summary
# Shorter ones are mostly bylines, dates and headings; longer ones are lists or unpunctuated text.
_READABLE_WORDS = range(5, 101)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Selection(Options):
    """The options of an extractive model's `summarize`."""

    argmax: bool = setting(False, "extract the sentences likelier than not (AES's Eq. 14)")


def select(reading: Reading, options: Selection) -> Extract:
    """The extract that `options` ask for."""
    probabilities = reading.probabilities.tolist()
    ranked = np.argsort(-reading.probabilities, kind="stable").tolist()
    if options.argmax:  # Eq. 14
        chosen = [each for each in ranked if probabilities[each] > 0.5][: options.sentences or None]
    elif options.decoding == "reader":
        chosen = _for_a_reader(reading, ranked, options)
    else:
        chosen = ranked[: options.sentences or SENTENCES]
    return Extract.of(reading.text, chosen, options.word_limit, probabilities, reading.tokens_read)


def _for_a_reader(reading: Reading, ranked: list[int], options: Selection) -> list[int]:
    """The likeliest sentences that are readable, repeat no trigram and fit the word limit."""
    text, limit = reading.text, options.word_limit
    written = Prose.as_given(text).quoted

    fitting = readable(text, ranked)
    if limit:
        fitting = _preferring(lambda each: len(written(each).split()) <= limit, list(fitting))
    chosen = list(itertools.islice(_trigram_blocked(text, fitting), options.sentences or SENTENCES))
    if len(chosen) < options.sentences:  # a number that was asked for is made up from the rest
        chosen = list(dict.fromkeys([*chosen, *readable(text, ranked), *ranked]))[
            : options.sentences
        ]
    return chosen[: len(within([written(each) for each in chosen], limit))]


def readable(text: Text, ranked: list[int]) -> Iterator[int]:
    """The sentences of `ranked` that have a usual length; all of them if none has."""
    return _preferring(lambda each: len(_words(text, each)) in _READABLE_WORDS, ranked)


def _words(text: Text, position: int) -> list[str]:
    start, end = text.sentence_ends[position - 1] if position else 0, text.sentence_ends[position]
    return [token for token in text.tokens[start:end] if token[0].isalnum()]


def _preferring(good: Callable[[int], bool], ranked: list[int]) -> Iterator[int]:
    """The good ones of `ranked`, each tested only when it is wanted; all if none is good."""
    return filter(good, ranked) if any(map(good, ranked)) else iter(ranked)


def _trigram_blocked(text: Text, ranked: Iterator[int]) -> Iterator[int]:
    """Those of `ranked` that share no trigram with one that was let through before."""
    seen: set[tuple[str, ...]] = set()
    for position in ranked:
        own = _words(text, position)
        trigrams = {tuple(own[start : start + 3]) for start in range(max(1, len(own) - 2))}
        if seen.isdisjoint(trigrams):
            seen |= trigrams
            yield position
