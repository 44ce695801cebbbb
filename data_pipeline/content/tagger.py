"""The network that finds how likely each word and bigram of an article is to be in its summary."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

USES = 4  # a word has a probability for its first use in a summary, for its second, and so on
_WIDTH = 3
_DILATIONS = (1, 2)
_PRIOR = -2.5  # the logit that the layer starts from, since few of an article's words are used


class Groups(NamedTuple):
    """Puts each of S tokens into one of G groups. Group 0 holds what belongs to none."""

    ids: tf.Tensor  # [B, S]
    sizes: tf.Tensor  # [B, G]

    def pooled(self, reduce: Any, values: tf.Tensor) -> tf.Tensor:
        """`[B, G, H]` from `values` `[B, S, H]`, by one of TensorFlow's unsorted segment sums."""
        batch, count = keras.ops.shape(self.sizes)
        flat = reduce(values, self.ids + tf.range(batch)[:, None] * count, batch * count)
        return tf.reshape(flat, [batch, count, values.shape[-1]])

    def mean(self, values: tf.Tensor) -> tf.Tensor:
        sizes = tf.cast(tf.maximum(self.sizes, 1), values.dtype)
        return self.pooled(tf.math.unsorted_segment_sum, values) / sizes[..., None]

    def spread(self, values: tf.Tensor) -> tf.Tensor:
        """`[B, S, H]`: for each token, its group's row of `values` `[B, G, H]`."""
        return tf.gather(values, self.ids, batch_dims=1)


@keras.saving.register_keras_serializable("content")
class NgramTagger(keras.layers.Layer):
    """Lets each token hear of its neighbours, its sentence, and its word's other uses, twice over.

    Args:
        units: H.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, tokens_shape: Sequence[int | None]) -> None:
        size, rounds = self.units, len(_DILATIONS)
        self.w_in = self.add_weight(shape=(tokens_shape[-1], size), name="w_in")
        self.w_near = self.add_weight(shape=(rounds, _WIDTH * size, size), name="w_near")
        self.w_word = self.add_weight(shape=(rounds, size, size), name="w_word")
        self.w_sentence = self.add_weight(shape=(rounds, _WIDTH * size, size), name="w_sentence")
        self.w_article = self.add_weight(shape=(rounds, size, size), name="w_article")
        self.w_hidden = self.add_weight(shape=(2 * size, size), name="w_hidden")
        self.biases = self.add_weight(shape=(rounds + 2, size), name="biases")
        self.w_uses = self.add_weight(shape=(size, USES), name="w_uses")
        self.w_bigram = self.add_weight(shape=(size, 1), name="w_bigram")
        self.b_out = self.add_weight(shape=(USES + 1,), name="b_out")

    def call(
        self, tokens: tf.Tensor, *, words: Groups, bigrams: Groups, sentences: Groups
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Logits of the words `[B, W, USES]` and bigrams `[B, P]`, from `tokens` `[B, S, ·]`."""
        real = tf.cast(sentences.ids > 0, tokens.dtype)[..., None]
        shares = tf.cast(sentences.sizes, tokens.dtype)[:, None]
        shares /= tf.maximum(tf.reduce_sum(shares, axis=2, keepdims=True), 1)
        states = real * tf.nn.relu(tokens @ self.w_in + self.biases[-1])
        for i, dilation in enumerate(_DILATIONS):
            by_sentence = sentences.mean(states)
            wide = with_neighbours(by_sentence, 1) @ self.w_sentence[i] + self.biases[i]
            wide += shares @ by_sentence @ self.w_article[i]
            heard = with_neighbours(states, dilation) @ self.w_near[i] + sentences.spread(wide)
            heard += words.spread(words.mean(states) @ self.w_word[i])
            states += real * tf.nn.relu(heard)

        most = tf.maximum(words.pooled(tf.math.unsorted_segment_max, states), 0)
        by_word = tf.concat([most, words.mean(states)], axis=2)
        hidden = tf.nn.relu(by_word @ self.w_hidden + self.biases[-2])
        # The odds of a bigram are the sum of the odds at each of its places.
        odds = tf.exp(tf.minimum(states @ self.w_bigram, 20))
        odds = bigrams.pooled(tf.math.unsorted_segment_sum, odds)[..., 0]
        bias = self.b_out + _PRIOR
        return hidden @ self.w_uses + bias[:USES], tf.math.log(odds + 1e-9) + bias[USES]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}


def with_neighbours(values: tf.Tensor, distance: int) -> tf.Tensor:
    """Each row of `values` `[B, S, H]` between those at `distance` on either side: `[B, S, 3H]`."""
    padded = tf.pad(values, [[0, 0], [distance, distance], [0, 0]])
    return tf.concat([padded[:, : -2 * distance], values, padded[:, 2 * distance :]], axis=2)
