"""Beyond the paper: tells the decoder where it last copied (after Gu et al. 2016)."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from data_pipeline.vocabulary import PAD

_IN_STEP = 20.0  # how much more a place counts if the word before it matches too


@keras.saving.register_keras_serializable("deats")
class SelectiveRead(keras.layers.Layer):
    """Adds to the decoder's input the encoder's state where the article has that word.

    Without this, every copied word that is outside the vocabulary comes back as UNK. Gu et al.
    weight the word's places by their copy probabilities. Here the word before decides among them,
    so that all the states of a summary can still be found before any attention.
    """

    def build(self, words_shape: Sequence[int], states_shape: Sequence[int]) -> None:
        shape = states_shape[-1], words_shape[-1]
        self.w_read = self.add_weight(shape=shape, initializer="zeros", name="w_read")

    def call(
        self,
        words: tf.Tensor,
        states: tf.Tensor,
        *,
        source: tf.Tensor,
        last: tf.Tensor,
        before: tf.Tensor,
    ) -> tf.Tensor:
        """The inputs `[B, T, E]`, given the embeddings `words` of the ids `last` `[B, T]`.

        `before` `[B, T]` are the ids before those, and `states` `[B, S, 2H]` encode `source`.
        """
        earlier = tf.pad(source[:, :-1], [[0, 0], [1, 0]], constant_values=-1)
        here = (source[:, None] == last[..., None]) & (last != PAD)[..., None]
        weights = tf.where(earlier[:, None] == before[..., None], _IN_STEP, 1.0)
        weights *= tf.cast(here, weights.dtype)
        weights /= tf.maximum(tf.reduce_sum(weights, axis=2, keepdims=True), 1)
        return words + tf.tensordot(tf.cast(weights, states.dtype) @ states, self.w_read, 1)
