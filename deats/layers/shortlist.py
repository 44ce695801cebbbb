"""The large-vocabulary trick (Jean et al. 2015; Nallapati et al. 2016), which the paper lacks.

Eq. 10's softmax covers only the N commonest words and an article's own. Each article so has a
small vocabulary of N + M words, which extends to its unknown ones as the whole vocabulary does.
"""

from typing import NamedTuple, Self

import tensorflow as tf

from data_pipeline.modeling.compiling import under_xla
from data_pipeline.modeling.precision import product
from data_pipeline.vocabulary import PAD

_WIDTH_STEP = 64  # so that a compiled search sees few values of M
_ABSENT = -1e30  # the logit of a place that holds no word


class Shortlist(NamedTuple):
    """The rows of W_v and b_v that a batch needs."""

    common_weights: tf.Tensor  # [N, D]
    common_biases: tf.Tensor  # [N]
    own_words: tf.Tensor  # [B, M], each article's other words of the vocabulary, padded with PAD
    own_weights: tf.Tensor  # [B, M, D]
    own_biases: tf.Tensor  # [B, M]
    left_out: tf.Tensor  # [], V - N - M, by which the ids of unknown words fall

    @classmethod
    def of(cls, w_v: tf.Tensor, b_v: tf.Tensor, size: int, words: tf.Tensor) -> Self:
        """The `size` commonest words, and those of each row of the extended ids `words`."""
        total = b_v.shape[0]
        rare = tf.sort(tf.where((words >= size) & (words < total), words, PAD), 1, "DESCENDING")
        repeated = rare == tf.pad(rare, [[0, 0], [1, 0]])[:, :-1]
        own = tf.sort(tf.where(repeated, PAD, rare), 1, "DESCENDING")
        if not under_xla():
            most = tf.reduce_max(tf.math.count_nonzero(own, 1, dtype=tf.int32))
            own = own[:, : (most // _WIDTH_STEP + 1) * _WIDTH_STEP]
        common = tf.range(size)
        return cls(
            tf.gather(w_v, common),
            tf.gather(b_v, common),
            own,
            tf.gather(w_v, own),
            tf.where(own != PAD, tf.gather(b_v, own), _ABSENT),
            total - size - tf.shape(own)[1],
        )

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """`[B, T, N + M]`, Eq. 10 before its softmax, from `features` `[B, T, D]`."""
        batch, steps, size = tf.shape(features)[0], tf.shape(features)[1], self._size
        flat = tf.reshape(features, [-1, features.shape[-1]])
        common = product(flat, self.common_weights, transpose=True) + self.common_biases
        own = product(features, self.own_weights, transpose=True) + self.own_biases[:, None]
        return tf.concat([tf.reshape(common, [batch, steps, size]), own], axis=2)

    def places(self, ids: tf.Tensor) -> tf.Tensor:
        """The extended ids `[B, ...]` of listed or unknown words, in the small vocabularies."""
        flat = tf.reshape(ids, [tf.shape(ids)[0], -1])
        # The words are sorted from the largest id down.
        own = self._size + tf.searchsorted(-self.own_words, -flat)
        unknown = flat - self.left_out >= self._size + tf.shape(self.own_words)[1]
        found = tf.where(unknown, flat - self.left_out, tf.where(flat < self._size, flat, own))
        return tf.reshape(found, tf.shape(ids))

    def words(self, unknown: tf.Tensor) -> tf.Tensor:
        """`[B, N + M + unknown]`, the extended id at each place. It undoes `places`."""
        batch, width = tf.shape(self.own_words)[0], self._size + tf.shape(self.own_words)[1]
        common, extended = tf.range(self._size), width + self.left_out + tf.range(unknown)
        common, extended = (tf.tile(each[None], [batch, 1]) for each in (common, extended))
        return tf.concat([common, self.own_words, extended], axis=1)

    @property
    def _size(self) -> int:
        return self.common_biases.shape[0]
