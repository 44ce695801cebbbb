"""s_t: a sentence's vector, from Kim's (2014) convolutions with the maximum over time."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from data_pipeline.modeling.compiling import under_xla
from data_pipeline.vocabulary import PAD


@keras.saving.register_keras_serializable("aes")
class SentenceEncoder(keras.layers.Layer):
    """Each filter's largest `tanh(w · window + b)` over a sentence.

    A window starts at every word, and reads zeros past the sentence's end.

    Args:
        vocabulary_size: How many words have a vector.
        embedding_size: E.
        filters: How many there are of width 1, of width 2, and so on. D is their sum.
    """

    def __init__(
        self, vocabulary_size: int, embedding_size: int, filters: Sequence[int], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size, self.embedding_size = vocabulary_size, embedding_size
        self.filters = list(filters)
        self.embeddings = self.add_weight(
            shape=(vocabulary_size, embedding_size), initializer="uniform", name="embeddings"
        )
        self.kernels = [
            self.add_weight(shape=(width * embedding_size, count), name=f"kernel_{width}")
            for width, count in enumerate(filters, 1)
        ]
        self.bias = self.add_weight(shape=(sum(filters),), initializer="zeros", name="bias")

    def call(self, words: tf.Tensor) -> tf.Tensor:
        """`[B, N, D]` from the ids `[B, N, L]`. A sentence that is all `PAD` gives zeros."""
        batch, count, length = tf.unstack(tf.shape(words), 3)
        sentences = tf.reshape(words, [batch * count, length])
        largest = self._padded(sentences) if under_xla() else self._packed(sentences)
        # The bias and tanh keep the order of a filter's values, so they can follow the maximum.
        vectors = tf.where(sentences[:, :1] != PAD, tf.tanh(largest + self.bias), 0)
        return tf.reshape(vectors, [batch, count, sum(self.filters)])

    def _padded(self, sentences: tf.Tensor) -> tf.Tensor:
        """Each filter's largest `w · window` `[S, D]` in the sentences `[S, L]`."""
        vectors, largest = self._embed(sentences), []
        for width, kernel in enumerate(self._by_place(), 1):
            past_the_end = tf.pad(vectors, [[0, 0], [0, width - 1], [0, 0]])
            values = tf.nn.conv1d(past_the_end, kernel, 1, "VALID")
            values = tf.where(sentences[..., None] != PAD, values, values.dtype.min)
            largest.append(tf.reduce_max(values, axis=1))
        return tf.concat(largest, axis=1)

    def _packed(self, sentences: tf.Tensor) -> tf.Tensor:
        """The same from the real words alone, where each distinct word meets the kernels once."""
        widest = len(self.filters)
        past_the_end = tf.pad(sentences, [[0, 0], [0, widest - 1]], constant_values=PAD)
        ids = tf.reshape(past_the_end, [-1])
        distinct, indexes = tf.unique(ids)
        starts = tf.where(ids != PAD)[:, 0]  # [T], of the windows
        sentence_of = starts // tf.shape(past_the_end, tf.int64)[1]
        words_at = [tf.gather(indexes, starts + place) for place in range(widest)]

        vectors, largest = self._embed(distinct), []
        for kernel in self._by_place():
            # w · window is a sum over the window's places, of what the word there adds.
            places = zip(tf.unstack(kernel), words_at, strict=False)
            values = tf.add_n([tf.gather(vectors @ rows, words) for rows, words in places])
            largest.append(tf.math.segment_max(values, sentence_of))
        found = tf.concat(largest, axis=1)  # it ends at the last real sentence
        return tf.pad(found, [[0, tf.shape(sentences)[0] - tf.shape(found)[0]], [0, 0]])

    def _embed(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.where(ids[..., None] != PAD, tf.gather(self.embeddings, ids), 0)

    def _by_place(self) -> list[tf.Tensor]:
        """Each width's kernel, as `[width, E, filters]`."""
        return [
            tf.reshape(kernel, [width, self.embedding_size, kernel.shape[1]])
            for width, kernel in enumerate(self.kernels, 1)
        ]

    def get_config(self) -> dict[str, Any]:
        names = ("vocabulary_size", "embedding_size", "filters")
        return super().get_config() | {name: getattr(self, name) for name in names}
