"""Uni-AES, Bi-AES and NN-SE: the layers put together (Fig. 1), and their loss (Eq. 13)."""

import functools
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from aes import layers
from aes.extract import Extract
from aes.reader import Reader
from aes.reading import Reading
from aes.selection import Selection, select
from aes.settings import Settings
from data_pipeline.batches import Order, SentenceBatch, sentence_batches
from data_pipeline.content.chances import ContentModel
from data_pipeline.content.news import news_chances
from data_pipeline.corpus import Split
from data_pipeline.errors import UserError
from data_pipeline.labels import labelled
from data_pipeline.modeling import model_files
from data_pipeline.modeling.compiling import under_xla
from data_pipeline.modeling.initial_weights import initialize
from data_pipeline.modeling.inputs import Texts
from data_pipeline.modeling.sections import summaries
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, UNK, Vocabulary

_PARTS = ("sentence_encoder", "document_encoder", "extractor")
_GOLD_UNTIL = 0.2  # the share of the steps after which NN-SE feeds back its own p alone


class Output(NamedTuple):
    """The model's view of a batch of documents. Values at padding have no meaning."""

    log_probability: tf.Tensor  # [B, N, 2], log p(y_t) for y_t = 0 and 1
    attention: tf.Tensor  # [B, N, N], a^t_j


class Extractive(keras.Model):
    """What the three models share. Each names its document encoder and its extractor.

    Args:
        settings: A preset, perhaps with changes.
        vocabulary: The words it can embed.
        sentence_encoder, document_encoder, extractor: Layers to use in place of the paper's,
            called alike. They keep their own initial weights.
    """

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
        super().__init__(**kwargs)
        self.settings, self.vocabulary, self.phase = settings, vocabulary, "main"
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
        given = sentence_encoder, document_encoder, extractor
        self.replaced = [part for part, layer in zip(_PARTS, given, strict=True) if layer]
        initialize([layer for layer in self.layers if layer not in given], settings)

    def _document_encoder(self, **arguments: Any) -> keras.layers.Layer:
        return layers.DocumentEncoder(
            positions=self.settings.document_length,
            uniform_attention=self.settings.uniform_attention,
            **arguments,
        )

    def _extractor(self, **arguments: Any) -> keras.layers.Layer:
        return layers.SentenceExtractor(**arguments)

    def _build_layers(self) -> None:
        """Traces one word through the layers, which gives each its weights."""
        with tf.__internal__.FuncGraph("build").as_default():  # tf.function cannot mirror variables
            self.call([[[UNK]]])
        self.built = True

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

    def phases(self) -> dict[str, float]:
        return {"main": 0.0}

    @property
    def word_table(self) -> keras.Variable:
        """The embeddings `[V, E]`."""
        return self.sentence_encoder.embeddings

    def lengths(self, rows: Split) -> NDArray[np.int64]:
        """What batches are sorted by: the number of sentences."""
        return labelled(rows).sentence_counts

    def batches(self, rows: Split, order: Order) -> tf.data.Dataset:
        lengths = self.settings.document_length, self.settings.sentence_length
        return sentence_batches(labelled(rows), order, self.vocabulary, *lengths)

    # Using it.

    def read(self, texts: Texts) -> list[Reading]:
        """For each text, every sentence's probability and the attention between its sentences."""
        return list(self._reader(texts))

    def summarize(self, texts: Texts, selector: Any = None, **options: Any) -> list[Extract]:
        """An extract of each text. `aes.Selection` lists the options.

        `selector` is a content selector to use in place of the shipped one.
        """
        if not isinstance(selector, ContentModel | None):
            raise UserError(f"the selector is a {type(selector).__name__}: expected a content one")
        stored = self.settings.content_selection or selector is not None
        selection = Selection(content_selection=stored).replace(**options)
        selects = selection.content_selection and not selection.argmax

        def extracts(group: list[Text]) -> list[Extract]:
            found = news_chances(group if selects else [], selector, selection)
            readings = self._reader.read(group, selection.precision)
            return [select(each, selection, found.get(each.text)) for each in readings]

        return list(summaries(extracts, texts, selection, self.vocabulary))

    @functools.cached_property
    def _reader(self) -> Reader:
        return Reader(self.call, self.vocabulary, self.settings)

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **model_files.describe("aes", self.settings, self.vocabulary),
            **{part: getattr(self, part) for part in self.replaced},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**model_files.arguments(keras.saving.deserialize_keras_object(config), Settings))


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
