"""s_t: a sentence's vector, from Kim's (2014) convolutions with the maximum over time."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from data_pipeline.vocabulary import PAD


@keras.saving.register_keras_serializable("aes")
class SentenceEncoder(keras.layers.Layer):
    """Each filter's largest `tanh(w · window + b)` over a sentence.

    A window starts at every word, and reads zeros past the sentence's end. The real words of a
    batch are packed end to end, so padding costs no arithmetic.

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
        real = words[..., 0] != PAD
        windows, sentence_of = self._windows(tf.boolean_mask(words, real))
        size = windows.shape[-1]
        # Rows of zeros bring every kernel to the widest, so that one product serves all widths.
        kernel = tf.concat([tf.pad(k, [[0, size - k.shape[0]], [0, 0]]) for k in self.kernels], 1)
        # The bias and tanh keep the order of a filter's values, so they can follow the maximum.
        vectors = tf.tanh(tf.math.segment_max(windows @ kernel, sentence_of) + self.bias)
        shape = [*tf.unstack(tf.shape(real, tf.int64)), sum(self.filters)]
        return tf.scatter_nd(tf.where(real), vectors, shape)

    def _windows(self, sentences: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The widest window `[T, width·E]` at each of T real words, and its row of `sentences`."""
        width = len(self.filters)
        starts = tf.where(sentences != PAD)  # [T, 2]
        padded = tf.pad(sentences, [[0, 0], [0, width - 1]], constant_values=PAD)
        first = starts[:, 0] * tf.shape(padded, tf.int64)[1] + starts[:, 1]
        ids = tf.gather(tf.reshape(padded, [-1]), first[:, None] + tf.range(width, dtype=tf.int64))
        is_word = tf.cast(tf.range(self.vocabulary_size) != PAD, self.compute_dtype)
        vectors = tf.gather(is_word[:, None] * self.embeddings, ids)  # [T, width, E]
        return tf.reshape(vectors, [-1, width * self.embedding_size]), starts[:, 0]

    def get_config(self) -> dict[str, Any]:
        names = ("vocabulary_size", "embedding_size", "filters")
        return super().get_config() | {name: getattr(self, name) for name in names}
