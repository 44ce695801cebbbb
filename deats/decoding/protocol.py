"""All that decoding knows of a model."""

from typing import Any, Protocol

import tensorflow as tf

from data_pipeline.vocabulary import Vocabulary
from deats.layers import Attention, PointerGenerator, Prediction
from deats.settings import Settings
from deats.tensors import Article, Output, Stage


class Decodable(Protocol):
    """The members of `Deats` that the search and teacher forcing use. They are documented there."""

    settings: Settings
    vocabulary: Vocabulary
    attention: Attention
    pointer_generator: PointerGenerator

    @property
    def covered(self) -> bool: ...
    def count_params(self) -> int: ...
    def feed(self, article: Article, *ids: tf.Tensor, training: bool = ...) -> tf.Tensor: ...
    def read(self, source: tf.Tensor, training: bool = ...) -> Article: ...
    def gather(self, article: Article, rows: tf.Tensor) -> Article: ...
    def reread(self, article: Article, *tensors: tf.Tensor) -> Stage: ...
    def advance(self, words: tf.Tensor, state: tf.Tensor, secondary: tf.Tensor) -> tf.Tensor: ...
    def predict_word(self, article: Article, *tensors: tf.Tensor, **rest: Any) -> Prediction: ...
    def __call__(self, batch: tuple, stage_length: int) -> Output: ...
