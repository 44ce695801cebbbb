"""From each sentence's probability to the sentences of a summary."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from aes.extract import Extract
from aes.reading import Reading
from data_pipeline.coherence import Context
from data_pipeline.coherence.readable import in_context, preferring, quotable, readable, words_of
from data_pipeline.content.chances import Chances
from data_pipeline.content.extracts import best_extract
from data_pipeline.content.settings import Selecting
from data_pipeline.modeling.options import Options, within
from data_pipeline.modeling.settings import Computing, setting
from data_pipeline.structure import Prose
from data_pipeline.text import Text

SENTENCES = 3  # the paper's full-length summary


@dataclasses.dataclass(frozen=True, kw_only=True)
class Selection(Computing, Selecting, Options):
    """The options of an extractive model's `summarize`."""

    argmax: bool = setting(False, "extract the sentences likelier than not (AES's Eq. 14)")


def select(reading: Reading, options: Selection, chances: Chances | None = None) -> Extract:
    """The extract that `options` ask for. Given a selector's `chances`, it is the best set."""
    probabilities = reading.probabilities.tolist()
    ranked = np.argsort(-reading.probabilities, kind="stable").tolist()
    if options.argmax:  # Eq. 14
        chosen = [each for each in ranked if probabilities[each] > 0.5][: options.sentences or None]
    elif options.decoding == "reader":
        chosen = _for_a_reader(reading, ranked, options, chances)
    else:
        chosen = ranked[: options.sentences or SENTENCES]
    return Extract.of(reading.text, chosen, options.word_limit, probabilities, reading.tokens_read)


def _for_a_reader(
    reading: Reading, ranked: list[int], options: Selection, chances: Chances | None
) -> list[int]:
    text, limit = reading.text, options.word_limit
    prose = Prose.as_given(text)
    if chances is None:
        chosen = list(
            itertools.islice(_suitable(text, ranked, limit), options.sentences or SENTENCES)
        )
    else:
        chosen = best_extract(prose, chances, reading.probabilities, options)
    if len(chosen) < options.sentences:  # a number that was asked for is made up from the rest
        chosen = list(dict.fromkeys([*chosen, *readable(text, ranked), *ranked]))
        del chosen[options.sentences :]
    return chosen[: len(within(list(map(prose.quoted, chosen)), limit))]


def _suitable(text: Text, ranked: list[int], limit: int) -> Iterator[int]:
    """The sentences that are readable, fit the word limit, repeat no trigram and stand alone."""
    written = Prose.as_given(text).quoted
    # In speech nearly every sentence follows on from another.
    context = Context(text) if isinstance(text, Prose) and not text.spoken else None
    fitting = quotable(context, ranked) if context else readable(text, ranked)
    if limit:
        fitting = preferring(lambda each: len(written(each).split()) <= limit, list(fitting))
    distinct = _trigram_blocked(text, fitting)
    if context is None:
        return distinct
    distinct, spare = itertools.tee(distinct)
    alone = in_context(context, distinct)
    return spare if (first := next(alone, None)) is None else itertools.chain([first], alone)


def _trigram_blocked(text: Text, ranked: Iterator[int]) -> Iterator[int]:
    """Those of `ranked` that share no trigram with one that was let through before."""
    seen: set[tuple[str, ...]] = set()
    for position in ranked:
        own = words_of(text, position)
        trigrams = {tuple(own[start : start + 3]) for start in range(max(1, len(own) - 2))}
        if seen.isdisjoint(trigrams):
            seen |= trigrams
            yield position
