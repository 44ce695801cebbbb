"""All that decoding knows of a model."""

from collections.abc import Callable
from typing import Protocol

import tensorflow as tf

from data_pipeline.vocabulary import Vocabulary
from deats.layers import Prediction
from deats.settings import Settings
from deats.tensors import Article, Output, Stage


class Decodable(Protocol):
    """The members of `Deats` that decoding uses. They are documented there."""

    settings: Settings
    vocabulary: Vocabulary
    attention: Callable[..., tf.Tensor]

    @property
    def covered(self) -> bool: ...
    def count_params(self) -> int: ...
    def embed(self, ids: tf.Tensor) -> tf.Tensor: ...
    def read(self, source: tf.Tensor) -> Article: ...
    def gather(self, article: Article, rows: tf.Tensor) -> Article: ...
    def reread(self, article: Article, total: tf.Tensor, count: tf.Tensor) -> Stage: ...
    def advance(self, words: tf.Tensor, state: tf.Tensor, secondary: tf.Tensor) -> tf.Tensor: ...
    def predict_word(self, article: Article, *tensors: tf.Tensor) -> Prediction: ...
    def __call__(self, batch: tuple, stage_length: int) -> Output: ...
