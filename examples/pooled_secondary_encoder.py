"""Trains a DEATS whose secondary encoder is a weighted mean of the words, not a GRU.

Usage: python examples/pooled_secondary_encoder.py RUN_FOLDER [STEPS]
"""

import sys

import keras
import tensorflow as tf

import deats
from data_pipeline import Vocabulary, open_corpus
from experiments import train


@keras.saving.register_keras_serializable("example")
class PooledEncoder(keras.layers.Layer):
    """h^s_m is the mean of the projected words, each weighted by its α."""

    def __init__(self, units: int, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.projection = keras.layers.Dense(units, activation="tanh")

    def prepare(self, words: tf.Tensor) -> tf.Tensor:
        """Runs once an article: `[B, S, E]` to `[B, S, H]`."""
        return self.projection(words)

    def call(self, words: tf.Tensor, importance: tf.Tensor) -> tf.Tensor:
        """Runs once a stage: α `[B, N, S]`, which is zero at padding, to `[B, N, H]`."""
        return importance @ words / (tf.reduce_sum(importance, axis=2, keepdims=True) + 1e-6)


def main(run: str, steps: str = "300") -> None:
    corpus = open_corpus("demo")
    settings = deats.PRESETS["tiny"].replace(steps=int(steps), coverage=False, rouge_size=0)
    vocabulary = Vocabulary.from_corpus(corpus.split("train"), settings.vocabulary_size)
    keras.utils.set_random_seed(settings.seed)
    encoder = PooledEncoder(settings.hidden_size)
    train(deats.Deats(settings, vocabulary, secondary_encoder=encoder), corpus, run)

    best = deats.load(run)
    (summary,) = best.summarize(corpus.split("test")[0].article)
    print(f"{type(best.secondary_encoder).__name__}: {summary.text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
