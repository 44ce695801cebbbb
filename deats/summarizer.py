"""From texts to their abstracts: batching, the search, and prose."""

from collections.abc import Sequence

import numpy as np

from data_pipeline.batches import SOURCE_STEP, pad
from data_pipeline.documents import Summary
from data_pipeline.inputs import Texts, tokenized_groups
from data_pipeline.options import within
from data_pipeline.sampling import batches_in_turn
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, STOP
from deats import prose
from deats.decoding import Decoding
from deats.search import Search

_BATCH = 32
_SORTED_TOGETHER = 8 * _BATCH
_OWN_SUMMARY = 30  # a reader is given a single sentence of at most this many tokens as it stands


def summarize(search: Search, texts: Texts, decoding: Decoding) -> list[Summary]:
    summaries = []
    window = search.model.settings.source_length
    for group in tokenized_groups(texts, _SORTED_TOGETHER):
        lengths = np.array([min(len(text.tokens), window) for text in group])
        found = {i: _as_it_stands(text, decoding) for i, text in enumerate(group)}
        pending = np.array([i for i, sentences in found.items() if sentences is None], int)
        for batch in batches_in_turn(lengths[pending], _BATCH):
            indexes = pending[batch].tolist()
            decoded = _decode(search, [group[i] for i in indexes], decoding)
            found.update(zip(indexes, decoded, strict=True))
        for i, text in enumerate(group):
            sentences = within((found[i] or [])[: decoding.sentences or None], decoding.word_limit)
            summaries.append(Summary(sentences, int(lengths[i]), len(text.tokens)))
    return summaries


def _as_it_stands(text: Text, decoding: Decoding) -> list[str] | None:
    """The summary of a text that is too short to shorten, or None."""
    if not text.tokens:
        return []
    if decoding.for_reader and len(text.sentence_ends) == 1 and len(text.tokens) <= _OWN_SUMMARY:
        return [" ".join(text.written(0, len(text.tokens)).split())]
    return None


def _decode(search: Search, texts: Sequence[Text], decoding: Decoding) -> list[list[str]]:
    vocabulary, window = search.model.vocabulary, search.model.settings.source_length
    extras = [vocabulary.extend(text.tokens[:window]) for text in texts]
    sources = [
        vocabulary.encode(text.tokens[:window], extra)
        for text, extra in zip(texts, extras, strict=True)
    ]
    # A power of two of rows, so that few shapes are ever compiled.
    sources += sources[-1:] * (2 ** (len(texts) - 1).bit_length() - len(texts))
    best = search(pad(sources, SOURCE_STEP), decoding).tokens.numpy().tolist()

    summaries = []
    for text, extra, ids in zip(texts, extras, best, strict=False):
        words = vocabulary.words + list(extra)
        tokens = [words[i] for i in ids if i not in (PAD, STOP)]
        sentences = prose.write(tokens, text, window, vocabulary, tidy=decoding.for_reader)
        summaries.append(sentences)
    return summaries
