"""What holds for both models, whatever their weights."""

import concurrent.futures
import random
from pathlib import Path

import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aes
import deats
from data_pipeline import InputWarning, tokenize
from deats.layers import Prediction

STORED = Path(__file__).with_name("stored") / "1"
RUNS = {"deats": deats, "bi-aes": aes}
OPTIONS = {"deats": {"min_length": 2, "max_length": 6}, "bi-aes": {"sentences": 1}}

seeded = settings(derandomize=True, deadline=None, max_examples=15, database=None)


@pytest.fixture(scope="module", params=RUNS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name):
    return RUNS[name].load(STORED / name)


def stories(model, count, seed, longest=40):
    """Texts of the model's own words and one other, in two sentences or more."""
    chance = random.Random(seed)
    words = [*filter(str.isalpha, model.vocabulary.words), "x"]

    def sentence():
        return " ".join(chance.choices(words, k=chance.randint(1, 4))) + " !"

    return [
        " ".join(sentence() for _ in range(chance.randint(2, longest // 5))) for _ in range(count)
    ]


@seeded
@given(st.integers(0, 2**32 - 1), st.sampled_from([0.1, 10, 1e4]), st.integers(1, 9))
def test_the_final_distribution_sums_to_one(seed, scale, length):
    chance = np.random.default_rng(seed)
    logits, switch = (np.float32(scale * chance.normal(size=s)) for s in [(2, 3, 5), (2, 3)])
    attention = np.float32(chance.dirichlet(np.ones(length), (2, 3)))
    source = chance.integers(1, 5 + length, (2, length), np.int32)  # with repeats and new words
    distribution = Prediction(logits, switch).distribution(attention, source).numpy()
    assert distribution.min() >= 0
    np.testing.assert_allclose(distribution.sum(-1), 1, atol=1e-5)


@pytest.mark.slow
@seeded
@given(seed=st.integers(0, 999), order=st.permutations(range(4)))
def test_batch_mates_and_threads_change_nothing(name, model, seed, order):
    def sentences(texts):
        return [summary.sentences for summary in model.summarize(texts, **OPTIONS[name])]

    texts = stories(model, 4, seed)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        alone = [each for (each,) in pool.map(sentences, texts)]
    assert sentences([texts[i] for i in order]) == [alone[i] for i in order]


@pytest.mark.slow
def test_texts_of_new_lengths_are_not_traced_again(name, model, monkeypatch):
    model.summarize(stories(model, 96, seed=0, longest=100), **OPTIONS[name])
    monkeypatch.setattr(keras.Layer, "__call__", lambda *_, **__: pytest.fail("a layer was traced"))
    assert len(model.summarize(stories(model, 96, seed=1, longest=100), **OPTIONS[name])) == 96


def test_a_text_in_another_language_gets_one_warning(model):
    text = tokenize("Le vieux quai a été détruit lundi par une tempête.")
    with pytest.warns(InputWarning, match="Le vieux") as warned:
        model.summarize([text] * 300)
    assert sum("does not know" in str(each.message) for each in warned) == 1
