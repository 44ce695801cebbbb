import json

import keras
import numpy as np
import pytest

import aes
from aes import layers
from data_pipeline.errors import UserError

WORDS = np.array([[[4, 5, 6], [7, 8, 0], [9, 0, 0]]], np.int32)


@keras.saving.register_keras_serializable("tests")
class Reluctant(layers.SentenceExtractor):
    def call(self, sentences, states, initial, training=False):
        return super().call(sentences, states, initial, training) - 1


def test_the_paper_preset_is_the_published_setting():
    paper = aes.PRESETS["paper"]
    assert (paper.hidden_size, paper.dropout, paper.batch_size) == (650, 0.5, 20)
    assert (paper.document_length, paper.sentence_length) == (60, 50)
    assert (paper.optimizer, paper.learning_rate, paper.decay) == ("adam", 0.001, "none")
    assert (paper.embedding_size, sum(paper.filter_counts())) == (50, 1100)


@pytest.mark.parametrize("filters", ["", "3,0", "many"])
def test_filters_must_be_counts(filters):
    with pytest.raises(UserError, match="`filters`"):
        aes.Settings(filters=filters)


def test_dropout_changes_with_each_step_and_follows_the_seed(settings, vocabulary):
    one, other = aes.NNSE(settings, vocabulary), aes.NNSE(settings, vocabulary)
    first, second = (one(WORDS, training=True).log_probability for _ in range(2))
    assert not np.allclose(first, second)
    np.testing.assert_array_equal(other(WORDS, training=True).log_probability, first)


def test_a_replacement_layer_is_used_saved_and_loaded(settings, vocabulary, tmp_path):
    model = aes.UniAES(settings, vocabulary, extractor=Reluctant(settings.hidden_size))
    model.set_weights([weight + 0.1 for weight in model.get_weights()])
    model.save(tmp_path / "model.keras")
    loaded = aes.load(tmp_path)
    assert (type(loaded), loaded.settings) == (aes.UniAES, settings)
    assert loaded.vocabulary.words == vocabulary.words
    scores = loaded(WORDS).log_probability
    np.testing.assert_array_equal(scores, model(WORDS).log_probability)
    np.testing.assert_allclose(np.exp(scores).sum(axis=2), np.exp(-1), rtol=1e-6)


@pytest.mark.parametrize("name", ["bi-aes", pytest.param("nn-se", marks=pytest.mark.slow)])
def test_tiny_learns_the_demo_better_than_lead(cli, tmp_path, name):
    flags = ["--preset=tiny", "--steps=80", "--data=demo", f"--run={tmp_path}"]
    status, _, messages = cli("train", f"--model={name}", *flags)
    assert status == 0, messages

    def rouge_2(model):
        scores = cli("evaluate", f"--model={model}", "--data=demo", "--format=json")[1]
        return json.loads(scores)["rouge-2"]["f1"]

    assert rouge_2(tmp_path) > rouge_2("lead") + 5
