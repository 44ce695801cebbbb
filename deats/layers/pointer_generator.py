"""Eq. 10 to 12: the next word, from the vocabulary or from the article."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from data_pipeline.modeling.compiling import under_xla
from data_pipeline.modeling.precision import product
from deats.layers.shortlist import Shortlist

_NEVER = -1e4  # a log-probability whose exponential is exactly zero


class Prediction(NamedTuple):
    """The two halves of Eq. 12 for some decoder steps, or for some hypotheses at one step."""

    logits: tf.Tensor  # [B, T, V], P_v before its softmax
    switch: tf.Tensor  # [B, T], P_p before its sigmoid

    def distribution(
        self, attention: tf.Tensor, source: tf.Tensor, allowed: tf.Tensor | None = None
    ) -> tf.Tensor:
        """P_w `[B, T, V + S]` over the extended vocabulary, for ids `source` `[B, S]`.

        `allowed` `[B, 1, V + S]` multiplies it, which here takes no extra pass over the vocabulary.
        """
        generation = tf.sigmoid(self.switch)[..., None]
        batch, steps, length = tf.unstack(tf.shape(attention))
        # Padding comes first: fused with a later one, XLA's softmax is far slower on a CPU.
        logits = tf.pad(self.logits, [[0, 0], [0, 0], [0, length]], constant_values=-math.inf)
        generated = generation * tf.nn.softmax(logits)
        rows = tf.reshape(tf.range(batch * steps), [batch, steps, 1])
        places = rows * tf.shape(generated)[2] + source[:, None]
        copied = (1 - generation) * attention
        if allowed is not None:
            generated *= allowed
            copied *= tf.gather(allowed, source, axis=2, batch_dims=1)
        flat = tf.tensor_scatter_nd_add(tf.reshape(generated, [-1]), places[..., None], copied)
        return tf.reshape(flat, tf.shape(generated))

    def log_probability(
        self, attention: tf.Tensor, source: tf.Tensor, target: tf.Tensor
    ) -> tf.Tensor:
        """log P_w `[B, T]` of `target` alone, so the whole distribution is never built.

        The halves are added as logarithms, which stays finite when the switch saturates.
        """
        known = target < tf.shape(self.logits)[-1]
        nll = _negative_log_likelihood(self.logits, tf.where(known, target, 0))
        generated = tf.where(known, tf.math.log_sigmoid(self.switch) - nll, _NEVER)
        attended = tf.reduce_sum(tf.where(source[:, None] == target[..., None], attention, 0), 2)
        copied = tf.math.log_sigmoid(-self.switch) + tf.math.log(tf.maximum(attended, 1e-30))
        return tf.reduce_logsumexp([generated, copied], axis=0)


def _negative_log_likelihood(logits: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    """-log P_v `[B, T]` of `words`. On a CPU, TensorFlow's cross-entropy takes twice as long."""
    if under_xla():
        return tf.nn.sparse_softmax_cross_entropy_with_logits(words, logits)
    places = tf.stack([tf.range(tf.size(words)), tf.reshape(words, [-1])], axis=1)

    @tf.custom_gradient
    def of_rows(logits: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return tf.tensor_scatter_nd_sub(probabilities * upstream[:, None], places, upstream)

        lead = tf.reduce_max(logits, 1) - tf.gather_nd(logits, places)
        with tf.control_dependencies([lead]):  # as their last reader, it can overwrite the logits
            probabilities = tf.nn.softmax(logits)
        # The likeliest word gives the softmax's denominator, and its probability cannot underflow.
        return lead - tf.math.log(tf.reduce_max(probabilities, 1)), gradient

    return tf.reshape(of_rows(tf.reshape(logits, [tf.size(words), -1])), tf.shape(words))


@keras.saving.register_keras_serializable("deats")
class PointerGenerator(keras.layers.Layer):
    """The vocabulary distribution P_v (Eq. 10) and the generation probability P_p (Eq. 11).

        P_v = softmax(W_v [h^d, c] + b_v)
        P_p = σ(w_c·c + w_h·h^d + w_y·y + w_d·C^d + b_g)

    The weight `w_g` is w_c, w_h, w_y and w_d, end to end.

    Args:
        vocabulary_size: V.
        bottleneck_size: The size of a linear layer before Eq. 10, or 0 for none, as published.
        pointer: False fixes P_p at 1, so that nothing is copied.
        dropout: The share of `[h^d, c]` dropped before Eq. 10 in training.
        seed: Seeds that dropout.
    """

    def __init__(
        self,
        vocabulary_size: int,
        bottleneck_size: int = 0,
        pointer: bool = True,
        dropout: float = 0.0,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size, self.bottleneck_size = vocabulary_size, bottleneck_size
        self.pointer = pointer
        self.dropout = keras.layers.Dropout(dropout, seed=seed, name="dropout")

    def build(
        self,
        state_shape: Sequence[int],
        context_shape: Sequence[int],
        word_shape: Sequence[int],
        decoded_shape: Sequence[int],
        embeddings_shape: Sequence[int] | None = None,
    ) -> None:
        size = state_shape[-1] + context_shape[-1]
        if self.pointer:
            self.w_g = self.add_weight(
                shape=(size + word_shape[-1] + decoded_shape[-1],), name="w_g"
            )
            self.b_g = self.add_weight(shape=(), initializer="zeros", name="b_g")
        if self.bottleneck_size:
            self.w_b = self.add_weight(shape=(size, self.bottleneck_size), name="w_b")
        if embeddings_shape is None:
            shape = (self.vocabulary_size, self.bottleneck_size or size)
            self.w_v = self.add_weight(shape=shape, name="w_v")
        self.b_v = self.add_weight(shape=(self.vocabulary_size,), initializer="zeros", name="b_v")

    def call(
        self,
        state: tf.Tensor,
        context: tf.Tensor,
        word: tf.Tensor,
        decoded: tf.Tensor,
        embeddings: tf.Tensor | None = None,
        training: bool = False,
        only: tf.Tensor | None = None,
        shortlist: Shortlist | None = None,
    ) -> Prediction:
        """Predicts from h^d, c, the decoder's input y and C^d, each `[B, T, ·]`.

        `embeddings` `[V, E]`, if given, stand in for W_v. `only` `[n, 2]`, if given, are the places
        in `[B, T]` to predict for, and the prediction is then `[n, 1, ·]`. A `shortlist` stands
        in for the vocabulary.
        """
        features = self.dropout(tf.concat([state, context], axis=2), training=training)
        switch_inputs = tf.concat([context, state, word, decoded], axis=2)
        if only is not None:
            features, switch_inputs = (
                tf.gather_nd(x, only[:, None]) for x in (features, switch_inputs)
            )
        batch, steps = tf.shape(features)[0], tf.shape(features)[1]
        features = tf.reshape(features, [-1, features.shape[-1]])  # [B·T, 3H]
        if self.bottleneck_size:
            features @= self.w_b
        if shortlist is None:
            w_v = self.w_v if embeddings is None else embeddings
            logits = tf.nn.bias_add(product(features, w_v, transpose=True), self.b_v)
            logits = tf.reshape(logits, [batch, steps, self.vocabulary_size])
        else:
            logits = shortlist.logits(tf.reshape(features, [batch, steps, features.shape[-1]]))
        if self.pointer:
            switch = tf.tensordot(switch_inputs, self.w_g, 1) + self.b_g
        else:
            switch = tf.fill([batch, steps], -_NEVER)
        return Prediction(logits, switch)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "vocabulary_size": self.vocabulary_size,
            "bottleneck_size": self.bottleneck_size,
            "pointer": self.pointer,
            "dropout": self.dropout.rate,
            "seed": self.dropout.seed,
        }
