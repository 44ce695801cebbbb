"""An extractive model as the pipeline's rater, over texts of any number and length."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from aes.reading import Reading, windows
from aes.settings import Settings
from data_pipeline.batches import pad_documents, sentence_ids
from data_pipeline.modeling.precision import at_precision, warn_without_unit
from data_pipeline.sampling import batches_in_turn
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary

_WINDOWS_AT_ONCE = 32


class WindowRater:
    """Rates sentences with `score`, a model's `call`, which is traced once for all shapes."""

    def __init__(
        self,
        score: Callable[[tf.Tensor], Any],
        vocabulary: Vocabulary,
        settings: Settings,
        precision: str,
    ) -> None:
        warn_without_unit(precision)
        plain = at_precision(precision)(lambda words: score(words))
        self._traced = tf.function(plain, [tf.TensorSpec([None] * 3, tf.int32)], autograph=False)
        self._vocabulary, self._settings = vocabulary, settings

    def read(self, texts: Sequence[Text]) -> list[Reading]:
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
            scores, attention = map(np.asarray, self._traced(pad_documents(ids)))
            for row, (reading, window) in enumerate(batch):
                own = slice(window.first - window.start, window.end - window.start)
                reading.probabilities[window.first : window.end] = np.exp(scores[row, own, 1])
                reading.by_window[window] = attention[row, own, : own.stop].copy()
        return readings

    def _blank(self, text: Text) -> Reading:
        read = np.minimum(np.diff([0, *text.sentence_ends]), self._settings.sentence_length)
        return Reading(text, np.zeros(len(read), np.float32), int(read.sum()), {})
