"""DEATS: the layers put together (Fig. 1)."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.batches import Order, PointerBatch, in_turn, pointer_batches
from data_pipeline.corpus import Split
from data_pipeline.documents import Summary
from data_pipeline.errors import UserError
from data_pipeline.modeling.base import Model
from data_pipeline.modeling.initial_weights import initialize
from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.reading import Texts
from data_pipeline.vocabulary import PAD, UNK, Vocabulary
from deats import layers
from deats.decoding.explanation import Explanation, explain
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search
from deats.decoding.writer import DraftWriter
from deats.loss import losses
from deats.scoring import Score, score
from deats.settings import Settings
from deats.teacher_forcing import teacher_force
from deats.tensors import Article, Output, Stage


@keras.saving.register_keras_serializable("deats")
class Deats(Model):
    """The dual-encoding abstractive summarizer.

    Args:
        settings: A preset, perhaps with changes.
        vocabulary: The words it can embed and generate.
        phase: The training phase it is in; by default the first.
        primary_encoder, importance_weights, secondary_encoder, decoder, attention,
            pointer_generator: Layers to use in place of the paper's, with the same methods.
            They keep their own initial weights.
    """

    family, settings_type = "deats", Settings
    parts: ClassVar = {
        "primary_encoder": {"units": "hidden_size"},
        "decoder": {"units": "hidden_size", "secondary_into": "secondary_into"},
        "pointer_generator": {"pointer": "pointer"},
    }

    def __init__(
        self,
        settings: Settings,
        vocabulary: Vocabulary,
        *,
        phase: str | None = None,
        primary_encoder: keras.layers.Layer | None = None,
        importance_weights: keras.layers.Layer | None = None,
        secondary_encoder: keras.layers.Layer | None = None,
        decoder: keras.layers.Layer | None = None,
        attention: keras.layers.Layer | None = None,
        pointer_generator: keras.layers.Layer | None = None,
        **kwargs: Any,
    ) -> None:
        given = {
            "primary_encoder": primary_encoder,
            "importance_weights": importance_weights,
            "secondary_encoder": secondary_encoder,
            "decoder": decoder,
            "attention": attention,
            "pointer_generator": pointer_generator,
        }
        super().__init__(settings, vocabulary, given, **kwargs)
        self.phase = phase or next(iter(self.phases()))
        size, units, words = settings.hidden_size, settings.attention_size, len(vocabulary)

        self.embedding = keras.layers.Embedding(words, settings.embedding_size, name="embedding")
        self.dropout = keras.layers.Dropout(settings.dropout, seed=settings.seed, name="dropout")
        self.primary_encoder = primary_encoder or layers.PrimaryEncoder(size, name="primary")
        self.importance_weights: keras.layers.Layer = None
        self.secondary_encoder: keras.layers.Layer = None
        if settings.secondary_encoder:
            if settings.importance == "learned":
                self.importance_weights = importance_weights or layers.ImportanceWeights(
                    units, size, name="importance"
                )
            self.secondary_encoder = secondary_encoder or layers.SecondaryEncoder(
                size, name="secondary"
            )
        self.decoder = decoder or layers.StagedDecoder(size, name="decoder")
        if isinstance(self.decoder, layers.StagedDecoder):
            self.decoder.secondary_into = settings.secondary_into
        self.attention = attention or layers.Attention(units, size, name="attention")
        self.pointer_generator = pointer_generator or layers.PointerGenerator(
            words,
            settings.bottleneck_size,
            settings.pointer,
            settings.dropout,
            seed=settings.seed ^ 1,
            name="output",
        )
        self.selective_read = layers.SelectiveRead(name="read") if settings.selective_read else None

        self._search = Search(self)
        self._build_layers()
        self._initialize([layer for layer in self.layers if layer not in given.values()])

    def _initialize(self, own: list[keras.layers.Layer]) -> None:
        """Draws the weights of the layers in `own`, and then sets those that start otherwise."""
        settings = self.settings
        initialize([layer for layer in own if layer is not self.selective_read], settings)
        for weight, rate in self.slow_weights():
            weight.assign(weight * rate)
        if self.importance_weights in own and settings.initial_importance:
            self.importance_weights.start_at(settings.initial_importance)
        if self.decoder in own and hasattr(self.decoder, "w_m"):
            self.decoder.w_m.assign(np.eye(*self.decoder.w_m.shape))
        if self.attention in own and settings.coverage_starts_at_zero:
            self.attention.w_c.assign(np.zeros(settings.attention_size))

    def _one_word(self) -> list[tuple[keras.Layer, tf.Tensor]]:
        """Each layer, and what it gives for an article and a summary of one word."""
        ids = tf.constant([[UNK]])
        article = self.read(ids)
        state, word = article.encoding.final, self.feed(article, ids, ids)
        stage = self.reread(article, state[:, None], 0, ids)
        states = self.advance(word, state, stage.secondary[:, 0])
        attention = self.attention(article.memory, states, tf.zeros([1, 1, 1]))
        prediction = self.predict_word(article, states, attention, word, stage.decoded)
        self.dropout(keras.Input((None, word.shape[-1])))  # or `summary` has no shape for it
        return [
            (self.embedding, word),
            (self.selective_read, word),
            (self.primary_encoder, article.encoding.states),
            (self.importance_weights, stage.importance),
            (self.secondary_encoder, stage.secondary),
            (self.decoder, states),
            (self.attention, attention),
            (self.pointer_generator, prediction.logits),
        ]

    # The steps that teacher forcing and the search share.

    @property
    def covered(self) -> bool:
        """Whether coverage is on. It comes on in the last phase of training, and stays on."""
        return self.settings.coverage and self.phase == "coverage"

    def embed(self, ids: tf.Tensor, training: bool = False) -> tf.Tensor:
        """The embeddings of extended ids. A word that can only be copied reads as UNK."""
        known = tf.where(ids < len(self.vocabulary), ids, UNK)
        return self.dropout(self.embedding(known), training=training)

    def feed(
        self, article: Article, last: tf.Tensor, before: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """The decoder's inputs y `[B, T, E]` for the ids `last` `[B, T]`, which follow `before`."""
        words = self.embed(last, training)
        if self.selective_read is None:
            return words
        ids = {"source": article.source, "last": last, "before": before}
        return self.selective_read(words, article.encoding.states, **ids)

    def read(self, source: tf.Tensor, training: bool = False) -> Article:
        """Encodes `source` `[B, S]` once (Eq. 2, 3), and does all that no stage changes."""
        words = self.embed(source, training)
        return self._prepared(source, words, self.primary_encoder(words, source != PAD))

    def gather(self, article: Article, rows: tf.Tensor) -> Article:
        """The articles at `rows` of a batch. Only a layer knows the axes of what it prepares."""
        source, *encoding = (tf.gather(x, rows) for x in (article.source, *article.encoding))
        return self._prepared(source, self.embed(source), type(article.encoding)(*encoding))

    def _prepared(self, source: tf.Tensor, words: tf.Tensor, encoding: layers.Encoding) -> Article:
        article = Article(source, encoding, self.attention.prepare(encoding.states, source != PAD))
        if self.importance_weights is not None:
            article = article._replace(for_importance=self.importance_weights.prepare(encoding))
        if self.secondary_encoder is not None:
            article = article._replace(for_secondary=self.secondary_encoder.prepare(words))
        return article

    def reread(
        self, article: Article, total: tf.Tensor, count: tf.Tensor, target: tf.Tensor | None = None
    ) -> Stage:
        """Opens a stage (Eq. 8, 4, 5), given the sum `[B, N, H]` of the `count` states so far.

        `target` `[B, K]` are the stage's reference words, which only the oracle control reads.
        """
        zero = tf.zeros_like(total)
        mask = tf.cast(article.source != PAD, total.dtype)[:, None]
        if self.secondary_encoder is None:
            return Stage(zero, mask * zero[..., :1], zero)
        decoded = self.decoder.content(total, count) if self.settings.decoded_content else zero
        importance = mask * self._importance(article, decoded, target)
        return Stage(decoded, importance, self.secondary_encoder(article.for_secondary, importance))

    def _importance(
        self, article: Article, decoded: tf.Tensor, target: tf.Tensor | None
    ) -> tf.Tensor:
        """α by Eq. 4 or by one of its controls, in a shape that broadcasts to `[B, N, S]`."""
        if self.settings.importance == "learned":
            return self.importance_weights(article.for_importance, decoded)
        if self.settings.importance == "constant":
            return tf.ones_like(decoded[..., :1]) * self.settings.initial_importance
        if target is None:
            raise UserError("a model with oracle α reads the reference, so it cannot summarize")
        upcoming = tf.reduce_any(article.source[:, None] == target[..., None], 1, keepdims=True)
        return tf.cast(upcoming, decoded.dtype)

    def advance(self, words: tf.Tensor, state: tf.Tensor, secondary: tf.Tensor) -> tf.Tensor:
        """The decoder's states `[B, K, H]` after `words` `[B, K, E]` (Eq. 9)."""
        return self.decoder(words, state, secondary if self.settings.secondary_encoder else None)

    def predict_word(
        self,
        article: Article,
        states: tf.Tensor,
        attention: tf.Tensor,
        words: tf.Tensor,
        decoded: tf.Tensor,
        training: bool = False,
        **part: Any,
    ) -> layers.Prediction:
        """The context vector (Eq. 6) and what follows from it (Eq. 10, 11); all `[B, T, ·]`."""
        context = attention @ article.encoding.states
        tied = tf.identity(self.word_table) if self.settings.tied_embeddings else None
        return self.pointer_generator(
            states, context, words, decoded, tied, training=training, **part
        )

    def shortlist(self, size: int, words: tf.Tensor) -> layers.Shortlist | None:
        """The `size` commonest words with each row of `words` `[B, ·]`; None if that is all."""
        layer = self.pointer_generator
        if not 0 < size < len(self.vocabulary):
            return None
        if type(layer).call is not layers.PointerGenerator.call:
            raise UserError("`shortlist` needs the paper's own pointer-generator layer")
        w_v = self.word_table if self.settings.tied_embeddings else layer.w_v
        return layers.Shortlist.of(w_v, layer.b_v, size, words)

    def call(self, batch: PointerBatch, training: bool = False, stage_length: int = 0) -> Output:
        """Scores the summaries of a `PointerBatch`, or of any `(source, target)` pair of ids.

        `stage_length` is K, if it is not the one that the model was trained with.
        """
        source, target = (tf.cast(ids, tf.int32) for ids in batch)
        stage_length = stage_length or self.settings.stage_length
        return teacher_force(self, source, target, stage_length, training)

    def _inputs(self, batch: PointerBatch) -> PointerBatch:
        return batch

    # What the training loop asks of a model.

    def losses_of(
        self, batch: PointerBatch, progress: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        """Each summary's `loss` `[B]` (Eq. 16) and its parts, as means over its own tokens."""
        return losses(self(batch, training=training), batch, self.settings, self.covered)

    def histograms(self, batch: PointerBatch) -> dict[str, tf.Tensor]:
        """P_p at each word of the summaries, and α of each word of the articles in each stage."""
        output, written = self(batch), batch.target != PAD
        values = {"generation_probability": output.generation[written]}
        if self.settings.secondary_encoder:
            real = written[:, :: self.settings.stage_length, None] & (batch.source != PAD)[:, None]
            values["importance"] = output.importance[real]
        return values

    def phases(self) -> dict[str, float]:
        """The share of the steps at which each phase of training starts."""
        coverage = self.settings.coverage_from if self.settings.coverage else 1
        main = min(self.settings.short_sources_until, coverage)
        spans = {"short sources": (0, main), "main": (main, coverage), "coverage": (coverage, 1)}
        return {name: start for name, (start, end) in spans.items() if start < end}

    @property
    def word_table(self) -> keras.Variable:
        """The embeddings `[V, E]`."""
        return self.embedding.embeddings

    def slow_weights(self) -> list[tuple[keras.Variable, float]]:
        """The weights that get only a share of the learning rate, each with its share.

        Adam moves each of the H² entries of W_s and W_r as far as any other weight. At the full
        rate that soon drives α to exactly 0 or 1, where Eq. 4 has no gradient to come back by.
        """
        layer, rate = self.importance_weights, self.settings.bilinear_rate
        if layer is None or rate == 1 or "importance_weights" in self.replaced:
            return []
        return [(layer.w_s, rate), (layer.w_r, rate)]

    def lengths(self, rows: Split) -> NDArray[np.int64]:
        """What batches are sorted by: a summary's length sets how often its article is reread."""
        return rows.summary_lengths

    def batches(self, rows: Split, order: Order | None = None) -> tf.data.Dataset:
        """A `PointerBatch` for each entry of `order`; by default, for all the rows in turn."""
        order = in_turn(rows, self.settings.batch_size) if order is None else order
        length = self.settings.source_length
        length = -(-length // 2) if self.phase == "short sources" else length
        return pointer_batches(rows, order, self.vocabulary, length, self.settings.target_length)

    # Using it.

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]:
        """A summary of each text. `deats.decoding.options` lists the options."""
        recipe = DecodingOptions.of(self.settings, **options)
        writer = DraftWriter(self._search, recipe)
        return [
            x.summary for x in pipeline.summarize(texts, recipe, self.vocabulary, writer=writer)
        ]

    def explain(self, texts: Texts, **options: Any) -> list[Explanation]:
        """As `summarize`, with each word's attention and copying, and each stage's α."""
        return explain(self._search, texts, DecodingOptions.of(self.settings, **options))

    def score(self, articles: Texts, summaries: str | Sequence[str | Sequence[str]]) -> list[Score]:
        """How likely each summary is, given its article. A summary is a string, or its tokens."""
        return score(self, self._forced(self.covered), articles, summaries)

    @functools.cached_property
    def _forced(self) -> Callable[[bool], Callable[..., Output]]:
        """`call`, traced once with coverage and once without."""
        ids = [tf.TensorSpec([None, None], tf.int32)] * 2
        return functools.cache(lambda _: tf.function(lambda *x: self(x), ids, autograph=False))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"phase": self.phase}
