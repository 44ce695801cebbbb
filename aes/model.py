"""Uni-AES, Bi-AES and NN-SE: the layers put together (Fig. 1), and their loss (Eq. 13)."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from aes import layers
from aes.rater import WindowRater
from aes.reading import Reading, training_start
from aes.settings import Selection, Settings
from data_pipeline.batches import Order, SentenceBatch, in_turn, sentence_batches
from data_pipeline.corpus import Split
from data_pipeline.documents import Summary
from data_pipeline.errors import UserError
from data_pipeline.labels import labelled
from data_pipeline.modeling.base import Model
from data_pipeline.modeling.compiling import under_xla
from data_pipeline.modeling.initial_weights import initialize
from data_pipeline.summarizing import pipeline, reading
from data_pipeline.summarizing.reading import Texts
from data_pipeline.vocabulary import PAD, UNK, Vocabulary

_GOLD_UNTIL = 0.2  # the share of the steps after which NN-SE feeds back its own p alone


class Output(NamedTuple):
    """The model's view of a batch of documents. Values at padding have no meaning."""

    log_probability: tf.Tensor  # [B, N, 2], log p(y_t) for y_t = 0 and 1
    attention: tf.Tensor  # [B, N, N], a^t_j


class Extractive(Model):
    """What the three models share. Each names its document encoder and its extractor.

    Args:
        settings: A preset, perhaps with changes.
        vocabulary: The words it can embed.
        sentence_encoder, document_encoder, extractor: Layers to use in place of the paper's,
            called alike. They keep their own initial weights.
    """

    family, settings_type = "aes", Settings
    parts: ClassVar = {
        "document_encoder": {
            "positions": "document_length",
            "uniform_attention": "uniform_attention",
        }
    }

    def __init__(
        self,
        settings: Settings,
        vocabulary: Vocabulary,
        *,
        sentence_encoder: keras.layers.Layer | None = None,
        document_encoder: keras.layers.Layer | None = None,
        extractor: keras.layers.Layer | None = None,
        **kwargs: Any,
    ) -> None:
        given = {
            "sentence_encoder": sentence_encoder,
            "document_encoder": document_encoder,
            "extractor": extractor,
        }
        super().__init__(settings, vocabulary, given, **kwargs)
        self.sentence_encoder = sentence_encoder or layers.SentenceEncoder(
            len(vocabulary), settings.embedding_size, settings.filter_counts(), name="sentences"
        )
        shared = {"units": settings.hidden_size, "rate": settings.dropout}
        self.document_encoder = document_encoder or self._document_encoder(
            **shared, seed=settings.seed, name="document"
        )
        self.extractor = extractor or self._extractor(
            **shared, seed=settings.seed ^ 1, name="extractor"
        )

        self._build_layers()
        initialize([layer for layer in self.layers if layer not in given.values()], settings)

    def _document_encoder(self, **arguments: Any) -> keras.layers.Layer:
        return layers.DocumentEncoder(
            positions=self.settings.document_length,
            uniform_attention=self.settings.uniform_attention,
            **arguments,
        )

    def _extractor(self, **arguments: Any) -> keras.layers.Layer:
        return layers.SentenceExtractor(**arguments)

    def _one_word(self) -> list[tuple[keras.Layer, tf.Tensor]]:
        """Each layer, and what it gives for a document of one word."""
        sentences = self.sentence_encoder(tf.constant([[[UNK]]]))
        states, final, _ = self.document_encoder(sentences, tf.constant([[True]]))
        scores = self.extractor(sentences, states, final)
        layers = self.sentence_encoder, self.document_encoder, self.extractor
        return list(zip(layers, (sentences, states, scores), strict=True))

    def call(self, words: tf.Tensor, training: bool = False, **feedback: tf.Tensor) -> Output:
        """Scores the sentences whose ids are `words` `[B, N, L]`, padded with `PAD`."""
        words = tf.cast(words, tf.int32)
        sentences = self.sentence_encoder(words, training=training)
        states, final, attention = self.document_encoder(
            sentences, words[..., 0] != PAD, training=training
        )
        scores = self.extractor(sentences, states, final, training=training, **feedback)
        return Output(scores, attention)

    # What the training loop asks of a model.

    def losses_of(
        self, batch: SentenceBatch, progress: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        """Each document's `loss` `[B]` (Eq. 13), as a mean over its own sentences."""
        if not under_xla():  # sentences that only round the batch's shape up are cut away
            count = tf.reduce_max(tf.math.count_nonzero(batch.words[..., 0] != PAD, axis=1))
            batch = SentenceBatch(*(tf.gather(part, tf.range(count), axis=1) for part in batch))
        output = self(batch.words, training=training, **self._feedback(batch, progress))
        of_label = tf.reduce_sum(tf.one_hot(batch.labels, 2) * output.log_probability, axis=2)
        mask = tf.cast(batch.words[..., 0] != PAD, of_label.dtype)
        return {"loss": -tf.reduce_sum(mask * of_label, axis=1) / tf.reduce_sum(mask, axis=1)}

    def _feedback(self, batch: SentenceBatch, progress: tf.Tensor) -> dict[str, tf.Tensor]:
        """What the extractor may see of the labels."""
        return {}

    @property
    def word_table(self) -> keras.Variable:
        """The embeddings `[V, E]`."""
        return self.sentence_encoder.embeddings

    def lengths(self, rows: Split) -> NDArray[np.int64]:
        """What batches are sorted by: the number of sentences."""
        return labelled(rows).sentence_counts

    def batches(self, rows: Split, order: Order | None = None) -> tf.data.Dataset:
        """A `SentenceBatch` for each entry of `order`; by default, for all the rows in turn."""
        order = in_turn(rows, self.settings.batch_size) if order is None else order
        lengths = self.settings.document_length, self.settings.sentence_length
        start_of = functools.partial(training_start, length=self.settings.document_length)
        return sentence_batches(labelled(rows), order, self.vocabulary, *lengths, start_of)

    # Using it.

    def read(self, texts: Texts) -> list[Reading]:
        """For each text, every sentence's probability and the attention between its sentences."""
        groups = reading.read(texts, reading.in_sentences, self.vocabulary)
        return [each for group in groups for each in self._rater("float32").read(group)]

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]:
        """An `aes.Extract` of each text. `aes.Selection` lists the options.

        `selector` is a content selector to use in place of the shipped one.
        """
        recipe = Selection.of(self.settings, **options)
        if recipe.rater:
            raise UserError("`select` names an extractor, as the model is: expected a selector")
        rater = self._rater(recipe.precision)
        return [x.summary for x in pipeline.summarize(texts, recipe, self.vocabulary, rater=rater)]

    @functools.cached_property
    def _rater(self) -> Callable[[str], WindowRater]:
        """The rater at each precision."""
        arguments = self.call, self.vocabulary, self.settings
        return functools.cache(functools.partial(WindowRater, *arguments))


@keras.saving.register_keras_serializable("aes")
class UniAES(Extractive):
    """AES with a document encoder that reads forward (Eq. 2 to 7)."""

    def _document_encoder(self, **arguments: Any) -> keras.layers.Layer:
        return super()._document_encoder(bidirectional=False, **arguments)


@keras.saving.register_keras_serializable("aes")
class BiAES(Extractive):
    """AES with a document encoder that reads both ways (Eq. 8, 9)."""

    def _document_encoder(self, **arguments: Any) -> keras.layers.Layer:
        return super()._document_encoder(bidirectional=True, **arguments)


@keras.saving.register_keras_serializable("aes")
class NNSE(Extractive):
    """The paper's baseline: the sentence extractor of Cheng and Lapata (2016)."""

    def _document_encoder(self, **arguments: Any) -> keras.layers.Layer:
        return layers.PlainEncoder(**arguments)

    def _extractor(self, **arguments: Any) -> keras.layers.Layer:
        return layers.FeedbackExtractor(**arguments)

    def _feedback(self, batch: SentenceBatch, progress: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"labels": batch.labels, "gold_share": tf.maximum(0.0, 1 - progress / _GOLD_UNTIL)}
