"""The tensors that DEATS hands from one step to the next. `deats.layers` explains the shapes."""

from typing import Any, NamedTuple

import tensorflow as tf

from deats import layers


class Article(NamedTuple):
    """A batch of articles after their first reading, with what each layer prepared of them."""

    source: tf.Tensor  # [B, S], extended ids
    encoding: layers.Encoding
    memory: layers.Memory
    for_importance: Any = ()
    for_secondary: Any = ()


class Stage(NamedTuple):
    """What is fixed for K decoder steps."""

    decoded: tf.Tensor  # [B, N, H], C^d
    importance: tf.Tensor  # [B, N, S], α
    secondary: tf.Tensor  # [B, N, H], h^s_m


class Output(NamedTuple):
    """The model's view of a given summary. Values at its padding have no meaning."""

    log_probability: tf.Tensor  # [B, T], log P_w of each target word
    attention: tf.Tensor  # [B, T, S]
    generation: tf.Tensor  # [B, T], P_p
    importance: tf.Tensor  # [B, stages, S], α
