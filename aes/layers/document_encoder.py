"""Eq. 2 to 9: the document encoder, and the plain one of the NN-SE baseline."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from aes.layers.lstm_cell import LSTMCell
from aes.layers.self_attention import SelfAttention


class Encoding(NamedTuple):
    """A document as its encoder read it. Values at padding have no meaning."""

    states: tf.Tensor  # [B, N, C], h^2_t
    final: tf.Tensor  # [B, H], the extractor's first state
    attention: tf.Tensor  # [B, N, N], a^t_j


@keras.saving.register_keras_serializable("aes")
class DocumentEncoder(keras.layers.Layer):
    """Two LSTM layers with self-attention between them.

    Args:
        units: H.
        positions: The most sentences in a document.
        bidirectional: Whether it is Bi-AES's (Eq. 8, 9) or Uni-AES's (Eq. 2, 7).
        rate, seed: Of the dropout on each LSTM's inputs.
        uniform_attention: A control, in which every sentence gets the same attention.
    """

    def __init__(
        self,
        units: int,
        positions: int,
        bidirectional: bool = True,
        rate: float = 0.0,
        seed: int | None = None,
        uniform_attention: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.positions, self.bidirectional = units, positions, bidirectional
        self.rate, self.seed, self.uniform_attention = rate, seed, uniform_attention
        directions = ("forward", "backward")[: 1 + bidirectional]
        self.first = [LSTMCell(units, name=f"first_{way}") for way in directions]
        self.attention = SelfAttention(units, positions, uniform_attention, name="attention")
        self.second = [LSTMCell(units, name=f"second_{way}") for way in directions]
        self.dropout = keras.layers.Dropout(rate, seed=seed, name="dropout")

    def build(self, sentences_shape: Sequence[int]) -> None:
        size = len(self.first) * self.units
        for first, second in zip(self.first, self.second, strict=True):
            first.build((None, sentences_shape[-1]))
            second.build((None, sentences_shape[-1] + size))
        self.attention.build((None, None, size))
        if self.bidirectional:
            self.bridge = self.add_weight(shape=(size, self.units), name="bridge")

    def call(self, sentences: tf.Tensor, real: tf.Tensor, training: bool = False) -> Encoding:
        """Reads the vectors `[B, N, D]` under the mask `real` `[B, N]`."""
        first, _ = _read(self.first, self.dropout(sentences, training=training), real)  # Eq. 2, 8
        document, attention = self.attention(first, real)
        both = self.dropout(tf.concat([sentences, document], axis=2), training=training)
        second, final = _read(self.second, both, real)  # Eq. 7, 9
        return Encoding(second, final @ self.bridge if self.bidirectional else final, attention)

    def get_config(self) -> dict[str, Any]:
        names = ("units", "positions", "bidirectional", "rate", "seed", "uniform_attention")
        return super().get_config() | {name: getattr(self, name) for name in names}


@keras.saving.register_keras_serializable("aes")
class PlainEncoder(keras.layers.Layer):
    """NN-SE's document encoder: one LSTM. Nothing attends, so its `attention` is all zero.

    Args:
        units: H.
        rate, seed: Of the dropout on its inputs.
    """

    def __init__(
        self, units: int, rate: float = 0.0, seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.rate, self.seed = units, rate, seed
        self.cell = LSTMCell(units, name="cell")
        self.dropout = keras.layers.Dropout(rate, seed=seed, name="dropout")

    def build(self, sentences_shape: Sequence[int]) -> None:
        self.cell.build((None, sentences_shape[-1]))

    def call(self, sentences: tf.Tensor, real: tf.Tensor, training: bool = False) -> Encoding:
        """Reads the vectors `[B, N, D]` under the mask `real` `[B, N]`."""
        states, final = _read([self.cell], self.dropout(sentences, training=training), real)
        return Encoding(states, final, tf.zeros_like(real[:, None] & real[..., None], states.dtype))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "rate": self.rate, "seed": self.seed}


def _read(
    cells: Sequence[LSTMCell], inputs: tf.Tensor, mask: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """A layer's states `[B, N, C]` and its last ones `[B, C]`. A second cell reads backward."""
    counts = tf.math.count_nonzero(mask, axis=1, dtype=tf.int32)
    forward = cells[0].unroll(inputs)
    last = tf.gather(forward, tf.maximum(counts - 1, 0), batch_dims=1)
    if len(cells) == 1:
        return forward, last

    def reverse(values: tf.Tensor) -> tf.Tensor:
        """The padding stays at the end, where it cannot reach a real sentence's state."""
        return tf.reverse_sequence(values, counts, seq_axis=1, batch_axis=0)

    backward = reverse(cells[1].unroll(reverse(inputs)))
    return tf.concat([forward, backward], axis=2), tf.concat([last, backward[:, 0]], axis=1)
