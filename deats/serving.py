"""DEATS as a SavedModel, from tokens to tokens, which needs none of this package to run."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from data_pipeline.files import new_folder
from data_pipeline.modeling.compiling import without_xla
from data_pipeline.text.tokenizer import TOKENIZER_VERSION
from data_pipeline.vocabulary import PAD, STOP, UNK
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search
from deats.model import Deats

FORMAT_VERSION = 1


def export(model: Deats, folder: Path, **options: Any) -> None:
    """Writes a `folder` that is new or empty, whole or not at all. `options` fix the decoding."""
    graph = _Graph(model, DecodingOptions.of(model.settings, **options | {"raw": True}))
    saved = tf.Module()
    saved.format = tf.Variable(FORMAT_VERSION, trainable=False)
    saved.tokenizer = tf.Variable(TOKENIZER_VERSION, trainable=False)
    saved.weights, saved.ids = [variable.value for variable in model.variables], graph.ids
    saved.summarize = tf.function(
        lambda tokens: {"summary": graph.summarize(tokens)},
        [tf.TensorSpec([None, None], tf.string, "tokens")],
        autograph=False,
    )
    # TensorFlow Serving has no XLA on a CPU.
    with without_xla(), new_folder(folder, last="saved_model.pb") as partial:
        no_gradients = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        tf.saved_model.save(saved, str(partial), saved.summarize, no_gradients)


class _Graph:
    """What `decoding.writer` does around the search, in TensorFlow's own operations."""

    def __init__(self, model: Deats, decoding: DecodingOptions) -> None:
        self.search, self.decoding = Search(model), decoding
        self.words, self.window = model.vocabulary.words, model.settings.source_length
        # The names of the reserved ids are words like any other unknown one.
        known = {"": PAD} | {word: i for i, word in enumerate(self.words) if i > STOP}
        pairs = tf.lookup.KeyValueTensorInitializer(list(known), list(known.values()))
        self.ids = tf.lookup.StaticHashTable(pairs, UNK)

    def summarize(self, tokens: tf.Tensor) -> tf.Tensor:
        """The tokens `[B, T]` of the summaries of `tokens` `[B, S]`, both padded with `""`."""
        count, decoding = tf.shape(tokens)[0], self.decoding
        tokens = self.padded(tf.ragged.boolean_mask(tokens, tokens != "")[:, : self.window])
        source = self.encode(tokens)
        by_length = [(0, 0), *map(decoding.lengths, range(1, self.window + 1))]
        minimum, maximum = tf.unstack(
            tf.gather(by_length, tf.math.count_nonzero(source, 1)), axis=1
        )
        # An empty row is allowed no words, and is given one so that it has something to attend to.
        source = tf.concat([tf.maximum(source[:, :1], UNK), source[:, 1:]], axis=1)
        stage_length = tf.constant(decoding.stage_length)
        best = self.search.graph(decoding, source, minimum, maximum, stage_length).tokens[:, 0]
        written = self.decode(best, source, tokens)
        return tf.ragged.boolean_mask(written, (best != PAD) & (best != STOP))[:count].to_tensor()

    def padded(self, rows: tf.RaggedTensor) -> tf.Tensor:
        """`rows` as a tensor of at least one row and one column."""
        return rows.to_tensor(shape=tf.maximum(rows.bounding_shape(out_type=tf.int32), 1))

    def encode(self, tokens: tf.Tensor) -> tf.Tensor:
        """Extended ids, as `Vocabulary.extend` and `encode` give them."""
        ids, first = self.ids.lookup(tokens), _first_places(tokens, tokens)
        new = (ids == UNK) & (first == tf.range(tf.shape(tokens)[1]))
        extended = len(self.words) + tf.cumsum(tf.cast(new, tf.int32), axis=1, exclusive=True)
        return tf.where(ids == UNK, tf.gather(extended, first, batch_dims=1), ids)

    def decode(self, ids: tf.Tensor, source: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
        """The words of extended `ids`, given the `source` that encodes `tokens`."""
        known = ids < len(self.words)
        copied = tf.gather(tokens, _first_places(ids, source), batch_dims=1)
        return tf.where(known, tf.gather(self.words, tf.where(known, ids, UNK)), copied)


def _first_places(wanted: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """Where each of `wanted` `[B, T]` first occurs in its row of `rows` `[B, S]`."""
    return tf.argmax(wanted[:, :, None] == rows[:, None], axis=2, output_type=tf.int32)
