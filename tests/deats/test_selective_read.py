import numpy as np
import tensorflow as tf

from data_pipeline.vocabulary import START
from deats import layers
from deats.decoding.search import Search


def test_a_word_reads_the_places_that_have_it_and_most_the_one_that_it_continues():
    layer, states = layers.SelectiveRead(), tf.eye(4)[None]
    layer.build((1, 3, 4), states.shape)
    layer.w_read.assign(np.eye(4))
    ids = {"source": [[5, 11, 6, 11]], "last": [[11, 11, 7]], "before": [[6, 9, 5]]}
    read = layer(tf.zeros([1, 3, 4]), states, **{k: tf.constant(v) for k, v in ids.items()})
    expected = [[0, 1 / 21, 0, 20 / 21], [0, 0.5, 0, 0.5], [0, 0, 0, 0]]
    np.testing.assert_allclose(read[0], expected, atol=1e-6)


def test_it_starts_with_no_effect_and_then_acts_alike_in_training_and_search(small_model, batch):
    plain, model = small_model()(batch).log_probability, small_model(selective_read=True)
    np.testing.assert_allclose(model(batch).log_probability, plain, atol=1e-6)
    weight = model.selective_read.w_read
    weight.assign(np.random.default_rng(0).normal(size=weight.shape))
    forced = model(batch).log_probability[0]
    assert np.abs(forced - plain[0]).max() > 1e-3

    search, article = Search(model), model.read(batch.source)
    state, last = search.start(article, 1), tf.fill([2, 1], START)
    for i in range(model.settings.stage_length):
        word, state = search.step(article, state, last)
        last = batch.target[:, i : i + 1]
        found = word.prediction.log_probability(word.attention, batch.source, last)
        np.testing.assert_allclose(found[0, 0], forced[i], atol=1e-5)
