"""Runs a model over raw texts of any number and length."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from aes.reading import Reading, windows
from aes.settings import Settings
from data_pipeline.batches import pad_documents, sentence_ids
from data_pipeline.modeling.inputs import Texts, tokenized_groups
from data_pipeline.modeling.precision import at_precision, warn_without_unit
from data_pipeline.salience import document_share, salience
from data_pipeline.sampling import batches_in_turn
from data_pipeline.structure import Prose, find_prose
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary

_TEXTS_AT_ONCE = 256
_WINDOWS_AT_ONCE = 32
_NEWS_PUBLISHERS = {"cnn", "dm"}


class Reader:
    """Reads texts with `score`, a model's `call`, which is traced once for all shapes."""

    def __init__(
        self, score: Callable[[tf.Tensor], Any], vocabulary: Vocabulary, settings: Settings
    ) -> None:
        self._traced = functools.cache(functools.partial(_traced, score))
        self._vocabulary, self._settings = vocabulary, settings

    def __call__(self, texts: Texts) -> Iterator[Reading]:
        for group in tokenized_groups(texts, _TEXTS_AT_ONCE, self._vocabulary, _in_sentences):
            yield from self.read(group)

    def read(self, texts: Sequence[Text], precision: str = "float32") -> list[Reading]:
        vocabulary, length = self._vocabulary, self._settings.sentence_length
        readings = [self._blank(text) for text in texts]
        parts = [
            (reading, window)
            for reading in readings
            for window in windows(len(reading.probabilities), self._settings.document_length)
        ]
        sizes = np.array([window.end - window.start for _, window in parts])
        for indexes in batches_in_turn(sizes, _WINDOWS_AT_ONCE):
            batch = [parts[index] for index in indexes]
            ids = [sentence_ids(each.text, vocabulary, length, w.start, w.end) for each, w in batch]
            scores, attention = map(np.asarray, self._traced(precision)(pad_documents(ids)))
            for row, (reading, window) in enumerate(batch):
                own = slice(window.first - window.start, window.end - window.start)
                reading.probabilities[window.first : window.end] = np.exp(scores[row, own, 1])
                reading.by_window[window] = attention[row, own, : own.stop].copy()
        # A model that was trained on other texts than the news knows best what matters in them.
        news_model = set(self._settings.publisher_weights()) & _NEWS_PUBLISHERS
        return list(map(_across_the_document, readings)) if news_model else readings

    def _blank(self, text: Text) -> Reading:
        read = np.minimum(np.diff([0, *text.sentence_ends]), self._settings.sentence_length)
        return Reading(text, np.zeros(len(read), np.float32), int(read.sum()), {})


def _traced(score: Callable[[tf.Tensor], Any], precision: str) -> Callable[..., Any]:
    warn_without_unit(precision)
    ids = tf.TensorSpec([None, None, None], tf.int32)
    return tf.function(at_precision(precision)(lambda words: score(words)), [ids], autograph=False)


def _in_sentences(text: str | Text) -> Text:
    """A string is split as for a reader's summary, whose `positions` then find its sentences."""
    return find_prose(text).whole if isinstance(text, str) else text


def _across_the_document(reading: Reading) -> Reading:
    """A news model trusts the opening, so prose that is not news is rated without it."""
    text = reading.text
    if not (isinstance(text, Prose) and document_share(text)):
        return reading
    rated = salience(text, as_news=reading.probabilities).astype(np.float32)
    return dataclasses.replace(reading, probabilities=rated, tokens_read=len(text.tokens))
