"""From each sentence's probability to the sentences of a summary."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from aes.extract import Extract
from aes.reading import Reading
from data_pipeline.options import Options
from data_pipeline.settings import setting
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
        chosen = _for_a_reader(reading.text, ranked, options)
    else:
        chosen = ranked[: options.sentences or SENTENCES]
    return Extract.of(reading.text, chosen, options.word_limit, probabilities, reading.tokens_read)


def _for_a_reader(text: Text, ranked: Sequence[int], options: Selection) -> list[int]:
    """The likeliest sentences that are readable, fit the limit and repeat no trigram.

    Those passed over come back only to make up a number that was asked for, or an empty summary.
    """
    bounds, room = text.bounds, options.word_limit or math.inf
    chosen: list[int] = []
    seen: set[tuple[str, ...]] = set()
    for strict in (True, False):
        wanted = options.sentences or (SENTENCES if strict else 1)
        for position in ranked:
            if len(chosen) >= wanted:
                break
            start, end = bounds[position]
            size = len(text.written(start, end).split())
            words = [token for token in text.tokens[start:end] if token[0].isalnum()]
            trigrams = set(zip(words, words[1:], words[2:], strict=False))
            good = len(words) in _READABLE_WORDS and seen.isdisjoint(trigrams)
            if position not in chosen and size <= room and (good or not strict):
                chosen.append(position)
                seen |= trigrams
                room -= size
    return chosen or list(ranked[:1])  # none fits, so the likeliest will be cut
