"""The content selector: its layers, its batches and its loss."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.batches import Order, dataset, in_turn, pad
from data_pipeline.content.ngrams import FEATURES, Ngrams
from data_pipeline.content.opener import OPENER_LENGTH, Opener
from data_pipeline.content.probabilities import NgramProbabilities
from data_pipeline.content.settings import Settings
from data_pipeline.content.tagger import USES, Groups, NgramTagger
from data_pipeline.corpus import Row, Split
from data_pipeline.documents import Summary
from data_pipeline.modeling.base import Model
from data_pipeline.modeling.initial_weights import initialize
from data_pipeline.sampling import batches_in_turn
from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.reading import Texts, as_prose
from data_pipeline.summarizing.recipe import Recipe
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, Vocabulary

_BATCH = 16  # a larger one falls out of a CPU's cache
_SHAPE_STEP = 100  # XLA compiles once for each shape
_USUAL_WORDS = 100  # the loss is a sum over n-grams, divided by this
_SHOWN = (0, 1, 2, 3, 5, 8, 13)  # the sentences of each article that the opener learns from
_FEWEST_WORDS = 8  # of such a sentence; what comes before the first is a byline or a date


class Articles(NamedTuple):
    """Padded articles, with the groups that their tokens fall into."""

    ids: tf.Tensor  # [B, S]
    features: tf.Tensor  # [B, S, FEATURES]
    words: Groups
    bigrams: Groups
    sentences: Groups


class Batch(NamedTuple):
    """Articles, and what the selector is to learn of each."""

    articles: Articles
    words: tf.Tensor  # [B, W], how often its summary has each of its words
    bigrams: tf.Tensor  # [B, P], and each of its bigrams
    sentences: tf.Tensor  # [B, N, L, 2], as `ContentSelector.opening` takes them; its first first


_IDS = tf.TensorSpec([None, None], tf.int32)
_ARTICLES = Articles(_IDS, tf.TensorSpec([None, None, FEATURES]), *3 * [Groups(_IDS, _IDS)])
_SENTENCES = tf.TensorSpec([None, OPENER_LENGTH, 2], tf.int32)


@keras.saving.register_keras_serializable("content")
class ContentSelector(Model):
    """Predicts which words and bigrams of a text its summary has, and which sentence opens it.

    Args:
        settings: A preset, perhaps with changes.
        vocabulary: The words it can embed.
    """

    family, settings_type = "content", Settings

    def __init__(self, settings: Settings, vocabulary: Vocabulary, **kwargs: Any) -> None:
        super().__init__(settings, vocabulary, {}, **kwargs)
        size = settings.embedding_size
        self.embedding = keras.layers.Embedding(len(vocabulary), size, name="embedding")
        self.dropout = keras.layers.Dropout(settings.dropout, seed=settings.seed, name="dropout")
        self.tagger = NgramTagger(settings.hidden_size, name="tagger")
        self.embedding.build()
        self.tagger.build((None, None, size + FEATURES))
        if settings.opener_size:
            self.opener = Opener(settings.opener_size, name="opener")
            self.opener.build((None, None, size + 1))
        self.built = True
        initialize(self.layers, settings)

    def call(self, articles: Articles, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        """The logits of each word's uses `[B, W, USES]`, and of each bigram `[B, P]`."""
        ids, features, words, bigrams, sentences = articles
        tokens = tf.concat([self.dropout(self.embedding(ids), training=training), features], 2)
        return self.tagger(tokens, words=words, bigrams=bigrams, sentences=sentences)

    def opening(self, sentences: tf.Tensor, training: bool = False) -> tf.Tensor:
        """The opener's logits `[N]`. `sentences` `[N, L, 2]` has each id, and 1 for a capital."""
        words = self.dropout(self.embedding(sentences[..., 0]), training=training)
        tokens = tf.concat([words, tf.cast(sentences[..., 1:], words.dtype)], 2)
        return self.opener(tokens, real=sentences[..., 0] != PAD)

    def _articles(self, parts: Sequence[tuple[Ngrams, int]], step: int = 1) -> Articles:
        """`source_length` tokens of each text, from the place that is given with it."""
        cut = [(text, slice(start, start + self.settings.source_length)) for text, start in parts]

        def groups(name: str) -> Groups:
            rows = [getattr(text, name)[part] for text, part in cut]
            sizes = pad([np.bincount(row, minlength=1) for row in rows], step)  # type: ignore[misc]
            sizes[:, 0] = 0
            return Groups(pad(rows, step), sizes)

        ids = pad([self.vocabulary.encode(text.tokens[part]) for text, part in cut], step)
        features = np.zeros((*ids.shape, FEATURES), np.float32)
        for block, (text, part) in zip(features, cut, strict=True):
            block[: len(text.words[part])] = text.features[part]
        return Articles(ids, features, *map(groups, ("words", "bigrams", "sentences")))

    def _sentences(self, text: Text, indexes: Sequence[int], count: int) -> NDArray[np.int32]:
        """`[count, L, 2]`, the sentences at `indexes` as `opening` takes them, and then padding."""
        rows, edges = np.zeros((count, OPENER_LENGTH, 2), np.int32), [0, *text.sentence_ends]
        for row, index in zip(rows, indexes, strict=False):
            part = slice(edges[index], min(edges[index + 1], edges[index] + OPENER_LENGTH))
            starts = text.spans[part, 0].tolist()
            row[: len(starts), 0] = self.vocabulary.encode(text.tokens[part])
            row[: len(starts), 1] = [text.source[each : each + 1].isupper() for each in starts]
        return rows

    # What the training loop asks of a model.

    def losses_of(
        self, batch: Batch, progress: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        """Each article's cross-entropy `[B]`, over its words, its bigrams and its openings."""
        articles, uses = batch.articles, tf.range(USES)
        words, bigrams = self(articles, training=training)

        def entropy(logits: tf.Tensor, true: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
            each = tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(true, logits.dtype), logits)
            return tf.reduce_sum(tf.where(present, each, 0), axis=1)

        present = articles.words.sizes[..., None] > uses
        by_use = entropy(words, batch.words[..., None] > uses, present)
        by_bigram = entropy(bigrams, batch.bigrams > 0, articles.bigrams.sizes > 0)
        losses = {
            "word_loss": tf.reduce_sum(by_use, 1) / _USUAL_WORDS,
            "bigram_loss": by_bigram / _USUAL_WORDS,
        }
        if self.settings.opener_size:
            real = batch.sentences[..., 0, 0] != PAD
            logits = self.opening(tf.reshape(batch.sentences, [-1, OPENER_LENGTH, 2]), training)
            first = real & (tf.range(len(_SHOWN)) == 0)
            by_sentence = entropy(tf.reshape(logits, tf.shape(real)), first, real)
            losses["opener_loss"] = by_sentence / len(_SHOWN)
        return {"loss": sum(losses.values()), **losses}

    @property
    def word_table(self) -> keras.Variable:
        """The embeddings `[V, E]`."""
        return self.embedding.embeddings

    def lengths(self, rows: Split) -> NDArray[np.int64]:
        return rows.article_lengths

    def batches(self, rows: Split, order: Order | None = None) -> tf.data.Dataset:
        """It learns from the prose of each article, since that is what it will be given."""

        def shown(text: Text) -> NDArray[np.int32]:
            words = (sum(map(str.isalpha, text.tokens[start:end])) for start, end in text.bounds)
            whole = (index for index, count in enumerate(words) if count >= _FEWEST_WORDS)
            found = list(itertools.islice(whole, max(_SHOWN) + 1))
            return self._sentences(text, [found[i] for i in _SHOWN if i < len(found)], len(_SHOWN))

        def build(batch: list[Row]) -> Batch:
            texts = [as_prose(row.article) for row in batch]
            found = list(map(Ngrams, texts))
            articles = self._articles([(each, 0) for each in found], _SHAPE_STEP)
            counts = [
                each.counts([token for sentence in row.reference_tokens[0] for token in sentence])
                for each, row in zip(found, batch, strict=True)
            ]
            words, bigrams = (pad(each, _SHAPE_STEP) for each in zip(*counts, strict=True))
            return Batch(
                articles,
                words[:, : articles.words.sizes.shape[1]],
                bigrams[:, : articles.bigrams.sizes.shape[1]],
                np.stack(list(map(shown, texts))),
            )

        sentences = tf.TensorSpec([None, len(_SHOWN), OPENER_LENGTH, 2], tf.int32)
        order = in_turn(rows, self.settings.batch_size) if order is None else order
        return dataset(build, Batch(_ARTICLES, _IDS, _IDS, sentences), rows, order)

    # Using it.

    def ngram_probabilities(self, texts: Sequence[Text]) -> list[NgramProbabilities]:
        """For each text, the probability that its summary has each of its words and bigrams.

        A long text is read in parts, and an n-gram gets the highest that any part gives it.
        """
        found, length = (
            [NgramProbabilities.zeros(x, USES) for x in texts],
            self.settings.source_length,
        )
        parts = [(x, start) for x in found for start in range(0, len(x.ngrams.tokens), length)]
        sizes = np.array([len(each.ngrams.tokens) - start for each, start in parts])
        for indexes in batches_in_turn(sizes, _BATCH):
            articles = self._articles([(parts[i][0].ngrams, parts[i][1]) for i in indexes])
            words, bigrams = map(np.asarray, self._traced(articles))
            words = words * (articles.words.sizes[..., None] > np.arange(USES))
            bigrams = bigrams * (articles.bigrams.sizes > 0)
            for row, each in enumerate(parts[i][0] for i in indexes):
                for own, new in (each.words, words[row]), (each.bigrams, bigrams[row]):
                    own[: len(new)] = np.maximum(own[: len(new)], new[: len(own)])
        return found

    def opener_probabilities(
        self, texts: Sequence[Text], indexes: Sequence[Sequence[int]]
    ) -> list[dict[int, float]]:
        """For the sentences of each text at its `indexes`, how likely each is to be a first one.

        A selector that has no opener knows only that the first of them is the safest.
        """
        if not (self.settings.opener_size and any(indexes)):
            return [dict.fromkeys(sorted(own)[:1], 1.0) for own in indexes]
        rows = np.concatenate(
            [self._sentences(*x, len(x[1])) for x in zip(texts, indexes, strict=True)]
        )
        batches = np.split(rows, range(_BATCH**2, len(rows), _BATCH**2))
        found = iter(np.concatenate(list(map(self._traced_opening, batches))).tolist())
        return [dict(zip(own, found, strict=False)) for own in indexes]

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]:
        """An extract of each text by this model alone; as published, its three best sentences."""
        recipe = Recipe(selector=self).replace(**options)
        recipe = dataclasses.replace(recipe, content_selection=recipe.finds_prose)
        return [each.summary for each in pipeline.summarize(texts, recipe, self.vocabulary)]

    @functools.cached_property
    def _traced(self) -> Any:
        return tf.function(lambda x: tuple(map(tf.sigmoid, self(x))), [_ARTICLES], autograph=False)

    @functools.cached_property
    def _traced_opening(self) -> Any:
        return tf.function(lambda x: tf.sigmoid(self.opening(x)), [_SENTENCES], autograph=False)
