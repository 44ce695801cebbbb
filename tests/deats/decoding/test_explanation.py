import numpy as np
import pytest
import tensorflow as tf

from data_pipeline import InputWarning
from data_pipeline.vocabulary import STOP
from deats.decoding.beam import Hypotheses
from deats.decoding.explanation import explain
from deats.decoding.options import DecodingOptions

TEXT = "A zed b . C a d zed e ."
SOURCE = [4, 11, 5, 10, 6, 4, 7, 11, 8, 10]
WINNER = [11, 4, 9, 10, 6, 5, 10]  # zed can only be copied, and f only generated


class FixedSearch:
    """Always finds the same summary."""

    def __init__(self, model, winner=WINNER):
        self.model, self.winner = model, [*winner, STOP, 0]

    def __call__(self, source, decoding):
        return Hypotheses(tf.constant([[self.winner]] * len(source)), tf.zeros([len(source), 1]))


def test_the_winner_is_replayed_with_the_k_that_was_asked_for(small_model):
    model = small_model()
    search, decoding = FixedSearch(model), DecodingOptions.of(model.settings, stage_length=2)
    model._search = search
    texts = [TEXT, "", "A b zed."]
    with pytest.warns(InputWarning, match="position 1"):
        found, empty, short = explanations = explain(search, texts, decoding)
        assert [each.summary for each in explanations] == model.summarize(texts, stage_length=2)
    assert found.source_tokens == "a zed b . c a d zed e .".split()
    assert found.tokens == "zed a f . c b .".split()

    output = model((np.int32([SOURCE]), np.int32([WINNER])), stage_length=2)
    assert found.importance.shape == (4, 10)
    for name in ("attention", "generation", "importance"):
        np.testing.assert_allclose(getattr(found, name), getattr(output, name)[0], atol=1e-5)
    pointed_at_a = (1 - found.generation[1]) * found.attention[1, [0, 5]].sum()
    share = pointed_at_a / np.exp(output.log_probability[0, 1])
    assert 0.01 < share < 0.99
    np.testing.assert_allclose(found.copied[:3], [1, share, 0], atol=1e-5)

    assert (short.summary.text, short.tokens, short.attention.shape) == ("A b zed.", [], (0, 4))
    assert empty.attention.shape == empty.importance.shape == (0, 0)


def test_a_plain_model_copies_nothing_and_has_no_importance(small_model):
    model = small_model(pointer=False, secondary_encoder=False, source_length=6)
    (found,) = explain(FixedSearch(model, WINNER[1:]), TEXT, DecodingOptions.of(model.settings))
    assert found.copied.tolist() == [0] * 6 and found.generation.tolist() == [1] * 6
    assert found.importance.shape == (0, 6) and found.positions == list(range(6))
    np.testing.assert_allclose(found.attention.sum(axis=1), 1, atol=1e-5)
