"""The content selector: its layers, its batches and its loss."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.batches import Order, dataset, pad
from data_pipeline.content.chances import Chances
from data_pipeline.content.extracts import best_extract
from data_pipeline.content.layer import USES, Groups, NgramTagger
from data_pipeline.content.ngrams import FEATURES, Ngrams
from data_pipeline.content.settings import Settings
from data_pipeline.corpus import Row, Split
from data_pipeline.documents import Summary
from data_pipeline.modeling import model_files
from data_pipeline.modeling.initial_weights import initialize
from data_pipeline.modeling.inputs import Texts
from data_pipeline.modeling.options import Options, within
from data_pipeline.modeling.sections import summaries
from data_pipeline.sampling import batches_in_turn
from data_pipeline.structure import Prose
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary

_BATCH = 16  # a larger one falls out of a CPU's cache
_SHAPE_STEP = 100  # XLA compiles once for each shape
_USUAL_WORDS = 100  # the loss is a sum over n-grams, divided by this


class Articles(NamedTuple):
    """Padded articles, with the groups that their tokens fall into."""

    ids: tf.Tensor  # [B, S]
    features: tf.Tensor  # [B, S, FEATURES]
    words: Groups
    bigrams: Groups
    sentences: Groups


class Batch(NamedTuple):
    """Articles, and how often each one's summary has each of its words and bigrams."""

    articles: Articles
    words: tf.Tensor  # [B, W]
    bigrams: tf.Tensor  # [B, P]


_IDS = tf.TensorSpec([None, None], tf.int32)
_ARTICLES = Articles(_IDS, tf.TensorSpec([None, None, FEATURES]), *3 * [Groups(_IDS, _IDS)])


@keras.saving.register_keras_serializable("content")
class ContentSelector(keras.Model):
    """Predicts which of an article's words and bigrams its summary has. It is in neither paper.

    Args:
        settings: A preset, perhaps with changes.
        vocabulary: The words it can embed.
    """

    def __init__(self, settings: Settings, vocabulary: Vocabulary, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings, self.vocabulary, self.phase = settings, vocabulary, "main"
        size = settings.embedding_size
        self.embedding = keras.layers.Embedding(len(vocabulary), size, name="embedding")
        self.dropout = keras.layers.Dropout(settings.dropout, seed=settings.seed, name="dropout")
        self.tagger = NgramTagger(settings.hidden_size, name="tagger")
        self.embedding.build()
        self.tagger.build((None, None, size + FEATURES))
        self.built = True
        initialize(self.layers, settings)

    def call(self, articles: Articles, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        """The logits of each word's uses `[B, W, USES]`, and of each bigram `[B, P]`."""
        ids, features, words, bigrams, sentences = articles
        tokens = tf.concat([self.dropout(self.embedding(ids), training=training), features], 2)
        return self.tagger(tokens, words=words, bigrams=bigrams, sentences=sentences)

    def _articles(self, texts: Sequence[Ngrams], step: int = 1) -> Articles:
        def groups(rows: list[Any]) -> Groups:
            sizes = pad([np.bincount(row, minlength=1) for row in rows], step)  # type: ignore[misc]
            sizes[:, 0] = 0
            return Groups(pad(rows, step), sizes)

        ids = pad([self.vocabulary.encode(each.tokens) for each in texts], step)
        features = np.zeros((*ids.shape, FEATURES), np.float32)
        for block, each in zip(features, texts, strict=True):
            block[: len(each.tokens)] = each.features()
        names = "words", "bigrams", "sentences"
        return Articles(ids, features, *(groups([getattr(x, n) for x in texts]) for n in names))

    # What the training loop asks of a model.

    def losses_of(
        self, batch: Batch, progress: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        """Each article's cross-entropy `[B]`, over the words and bigrams that it has."""
        articles, uses = batch.articles, tf.range(USES)
        words, bigrams = self(articles, training=training)

        def entropy(logits: tf.Tensor, used: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
            each = tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(used, logits.dtype), logits)
            return tf.reduce_sum(tf.where(present, each, 0), axis=1) / _USUAL_WORDS

        present = articles.words.sizes[..., None] > uses
        losses = {
            "word_loss": tf.reduce_sum(entropy(words, batch.words[..., None] > uses, present), 1),
            "bigram_loss": entropy(bigrams, batch.bigrams > 0, articles.bigrams.sizes > 0),
        }
        return {"loss": sum(losses.values()), **losses}

    def phases(self) -> dict[str, float]:
        return {"main": 0.0}

    @property
    def word_table(self) -> keras.Variable:
        """The embeddings `[V, E]`."""
        return self.embedding.embeddings

    def lengths(self, rows: Split) -> NDArray[np.int64]:
        return rows.article_lengths

    def batches(self, rows: Split, order: Order) -> tf.data.Dataset:
        def build(batch: list[Row]) -> Batch:
            texts = [Ngrams(row.article, self.settings.source_length) for row in batch]
            counts = [
                text.counts([token for sentence in row.reference_tokens[0] for token in sentence])
                for text, row in zip(texts, batch, strict=True)
            ]
            labels = (pad(each, _SHAPE_STEP) for each in zip(*counts, strict=True))
            return Batch(self._articles(texts, _SHAPE_STEP), *labels)

        return dataset(build, Batch(_ARTICLES, _IDS, _IDS), rows, order)

    # Using it.

    def chances(self, texts: Sequence[Text]) -> list[Chances]:
        """For each text, the probability that its summary has each of its words and bigrams."""
        found = [Ngrams(text, self.settings.source_length) for text in texts]
        results = {}
        for indexes in batches_in_turn(np.array([len(x.tokens) for x in found]), _BATCH):
            articles = self._articles([found[i] for i in indexes])
            words, bigrams = map(np.asarray, self._probabilities(articles))
            words = words * (articles.words.sizes[..., None] > np.arange(USES))
            bigrams = bigrams * (articles.bigrams.sizes > 0)
            for row, i in enumerate(indexes):
                results[i] = Chances(found[i], words[row], bigrams[row])
        return [results[i] for i in range(len(texts))]

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]:
        """An extract of each text, chosen by this model alone."""
        asked = Options().replace(**options)

        def extracts(group: list[Text]) -> Iterator[Summary]:
            for text, chances in zip(group, self.chances(group), strict=True):
                prose = Prose.as_given(text)
                chosen = sorted(best_extract(prose, chances, chances.ratings(prose), asked))
                sentences = within(list(map(prose.quoted, chosen)), asked.word_limit)
                size = len(prose.whole.tokens)
                read = size - len(text.tokens) + len(chances.ngrams.tokens)
                sources = tuple((prose.cited(i),) for i in chosen[: len(sentences)])
                yield Summary(sentences, read, size, sources=sources)

        return list(summaries(extracts, texts, asked, self.vocabulary))

    @functools.cached_property
    def _probabilities(self) -> Any:
        return tf.function(
            lambda articles: tuple(map(tf.sigmoid, self(articles))), [_ARTICLES], autograph=False
        )

    def get_config(self) -> dict[str, Any]:
        described = model_files.describe("content", self.settings, self.vocabulary)
        return {"name": self.name, **described}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**model_files.arguments(config, Settings))
