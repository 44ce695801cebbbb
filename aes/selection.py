"""From each sentence's probability to the sentences of a summary."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from aes.extract import Extract
from aes.reading import Reading
from data_pipeline.options import Options, within
from data_pipeline.settings import setting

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
    tokens, written, limit = reading.text.sentences, reading.sentences, options.word_limit
    words = [[token for token in sentence if token[0].isalnum()] for sentence in tokens]
    readable = [each for each in ranked if len(words[each]) in _READABLE_WORDS] or ranked
    fitting = [each for each in readable if len(written[each].split()) <= limit] or readable
    chosen = list(itertools.islice(_unrepeated(fitting, words), options.sentences or SENTENCES))
    # A number that was asked for is made up from those passed over.
    chosen = list(dict.fromkeys([*chosen, *readable, *ranked]))[: options.sentences or len(chosen)]
    return chosen[: len(within([written[each] for each in chosen], limit))]


def _unrepeated(ranked: list[int], words: list[list[str]]) -> Iterator[int]:
    """Those of `ranked` that share no trigram with one that was let through before."""
    seen: set[tuple[str, ...]] = set()
    for position in ranked:
        own = words[position]
        trigrams = {tuple(own[start : start + 3]) for start in range(max(1, len(own) - 2))}
        if seen.isdisjoint(trigrams):
            seen |= trigrams
            yield position
