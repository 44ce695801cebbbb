"""The shortlist is the whole softmax with every other word's logit at minus infinity."""

import numpy as np
import pytest
import tensorflow as tf

from data_pipeline import UserError
from data_pipeline.batches import PointerBatch
from deats import layers
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search
from experiments import models
from experiments.training.updater import loss_and_gradients

SIZE = 6  # of 11 words. The second article has 8 and 9 of the others, and its summary has 8.
TIED = {"tied_embeddings": True, "bottleneck_size": 3}


def without(model, words):
    """Takes `words` out of the whole softmax."""
    biases = model.pointer_generator.b_v
    biases.assign(np.where(np.isin(np.arange(11), words), -1e4, biases))
    return model


@pytest.mark.parametrize(
    ("changes", "xla"), [({}, False), (TIED, True), ({"pointer": False}, False)]
)
def test_training_has_the_loss_and_gradients_of_the_listed_words(small_model, changes, xla):
    source = [[4, 11, 7, 12, 7, 10], [11, 8, 9, 8, 0, 0]]
    batch = PointerBatch(tf.constant(source), tf.constant([[11, 7, 9, 1, 3], [8, 11, 3, 0, 0]]))
    model = small_model(shortlist=SIZE, **changes)
    step = tf.function(lambda: loss_and_gradients(model, batch, 1.0), jit_compile=xla)
    parts = []
    for row, others in enumerate([[6, 8], [6, 7, 10]]):
        alone = PointerBatch(*(ids[row : row + 1] for ids in batch))
        parts.append(loss_and_gradients(without(small_model(**changes), others), alone, 1.0))
    expected = tf.nest.map_structure(tf.add, *parts)
    for found, wanted in zip(*map(tf.nest.flatten, (step(), expected)), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_the_validation_loss_is_the_whole_one(small_model, batch):
    listed, whole = (small_model(shortlist=n).losses_of(batch, 1.0)["loss"] for n in (SIZE, 0))
    np.testing.assert_array_equal(listed, whole)


@pytest.mark.parametrize("more", [{}, {"splice_penalty": 1.0}])
def test_the_search_finds_what_it_would_among_the_listed_words_in_any_batch(small_model, more):
    source = np.int32([[4, 11, 7, 12, 7, 10], [11, 8, 9, 8, 10, 0]])

    def search(model, rows, **options):
        options |= {"decoding": "paper", "min_length": 6, "max_length": 9, "n_best": 2} | more
        options["no_repeat_ngram_size"] = 1  # so that it writes every kind of word
        return Search(model)(rows, DecodingOptions.of(model.settings, **options))

    def model():  # with no full stop, since the rules know one only among the commonest words
        built = small_model()
        built.vocabulary = type(built.vocabulary)("abcdefg")
        return built

    together = search(model(), source, shortlist=SIZE)
    assert np.isin(together.tokens, [7, 8, 9, 10]).any() and np.isin(together.tokens, 11).any()
    for row, others in enumerate([[6, 8, 9], [6, 7]]):
        expected = search(without(model(), others), source[row : row + 1])
        np.testing.assert_array_equal(together.tokens[row], expected.tokens[0])
        np.testing.assert_allclose(together.scores[row], expected.scores[0], rtol=1e-5)


def test_a_run_is_scored_with_its_shortlist_and_the_papers_decoding_has_none(small_model):
    model = small_model(shortlist=SIZE)
    assert models.scored_as(model) == {"decoding": "paper", "shortlist": SIZE}
    assert DecodingOptions.of(model.settings, decoding="paper").shortlist == 0
    assert DecodingOptions.of(model.settings).shortlist == SIZE


def test_a_shortlist_that_cannot_be_is_refused(small_model, batch):
    class Mine(layers.PointerGenerator):
        def call(self, state, context, word, decoded, embeddings=None, training=False):
            return super().call(state, context, word, decoded, embeddings, training)

    with pytest.raises(UserError, match="`shortlist`"):
        small_model({"pointer_generator": Mine(11)}, shortlist=SIZE)(batch, training=True)
    with pytest.raises(UserError, match="`shortlist` is 3"):
        small_model(shortlist=3)
