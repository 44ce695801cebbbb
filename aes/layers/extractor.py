"""Eq. 10 to 12: the sentence extractor, and that of the NN-SE baseline."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from aes.layers import lstm_loop
from aes.layers.lstm_cell import LSTMCell
from data_pipeline.modeling.precision import product


@keras.saving.register_keras_serializable("aes")
class SentenceExtractor(keras.layers.Layer):
    """An LSTM over the sentences (Eq. 12), and a network that scores each (Eq. 10, 11).

    Args:
        units: H, which is also the height of U_1 and U_2.
        rate, seed: Of the dropout on the inputs of the LSTM and of the scoring layer.
    """

    def __init__(
        self, units: int, rate: float = 0.0, seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.rate, self.seed = units, rate, seed
        self.cell = LSTMCell(units, name="cell")
        self.dropout = keras.layers.Dropout(rate, seed=seed, name="dropout")

    def build(self, sentences_shape: Sequence[int], states_shape: Sequence[int]) -> None:
        self.cell.build((None, sentences_shape[-1]))
        self.u_1 = self.add_weight(shape=(states_shape[-1], self.units), name="u_1")
        self.u_2 = self.add_weight(shape=(self.units, self.units), name="u_2")
        self.v = self.add_weight(shape=(self.units, 2), name="v")

    def call(
        self, sentences: tf.Tensor, states: tf.Tensor, initial: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """log p(y_t) `[B, N, 2]`, from s `[B, N, D]`, h^2 `[B, N, C]` and h̄_0 `[B, H]`."""
        own = self.cell.unroll(self.dropout(sentences, training=training), initial)  # Eq. 12
        encoded = tf.tensordot(self.dropout(states, training=training), self.u_1, 1)
        both = encoded, self.dropout(own, training=training)
        scores = self._score(*(tf.reshape(each, [-1, self.units]) for each in both))
        return tf.reshape(scores, [tf.shape(own)[0], tf.shape(own)[1], 2])

    def _score(self, encoded: tf.Tensor, own: tf.Tensor) -> tf.Tensor:
        """Eq. 11 and 10, for rows of U_1 h^2_t and of h̄_t."""
        return tf.nn.log_softmax(tf.tanh(encoded + own @ self.u_2) @ self.v)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "rate": self.rate, "seed": self.seed}


@keras.saving.register_keras_serializable("aes")
class FeedbackExtractor(SentenceExtractor):
    """NN-SE's extractor (Cheng and Lapata 2016), whose LSTM reads p_{t-1} · s_{t-1}."""

    def call(
        self,
        sentences: tf.Tensor,
        states: tf.Tensor,
        initial: tf.Tensor,
        training: bool = False,
        labels: tf.Tensor | None = None,
        gold_share: tf.Tensor | float = 0.0,
    ) -> tf.Tensor:
        """As for AES. `gold_share` of what is fed back for p comes from `labels` `[B, N]`."""
        before = self.dropout(sentences, training=training)[:, :-1]
        before = tf.pad(before, [[0, 0], [1, 0], [0, 0]])
        # p is a scalar, so the product with the kernel need not wait for it.
        projected = product(before, self.cell.kernel)
        encoded = tf.tensordot(self.dropout(states, training=training), self.u_1, 1)
        kept = self.dropout(tf.ones_like(encoded), training=training)  # h̄'s dropout
        gold = 0 * kept[..., :1] if labels is None else tf.cast(labels[..., None], kept.dtype)
        bias, recurrent = map(tf.convert_to_tensor, (self.cell.bias, self.cell.recurrent))

        def step(last: tuple[tf.Tensor, ...], now: list[tf.Tensor]) -> tuple[tf.Tensor, ...]:
            (hidden, memory, fed, _), (projected, encoded, kept, gold) = last, now
            hidden, memory, *_ = lstm_loop.step(fed * projected + bias, hidden, memory, recurrent)
            scores = self._score(encoded, kept * hidden)
            fed = gold_share * gold + (1 - gold_share) * tf.exp(scores[:, 1:])
            return hidden, memory, fed, scores

        zero = tf.zeros_like(initial)
        by_time = [tf.transpose(x, [1, 0, 2]) for x in (projected, encoded, kept, gold)]
        start = initial, zero, zero[:, :1], tf.tile(zero[:, :1], [1, 2])
        *_, scores = tf.scan(step, by_time, start)
        return tf.transpose(scores, [1, 0, 2])
