from itertools import pairwise

import numpy as np
import pytest
import tensorflow as tf

from data_pipeline import Vocabulary
from data_pipeline.vocabulary import PAD, START
from deats.decoding.constraints import Constraints

ARTICLE = "the dam broke at dawn . the town lies at sea level , so it drowned ."


def costs(vocabulary, article, written, padding=2):
    source = [[*vocabulary.encode(article.split()), *[PAD] * padding]]
    tokens = [[[START, *vocabulary.encode(written.split()), PAD]]]
    constraints = Constraints(vocabulary, tf.constant(len(written.split())), tf.constant(tokens))
    left = constraints.discourage_splices(
        tf.ones([1, 1, len(vocabulary)]), tf.constant(source), 2.0
    )
    return dict(zip(vocabulary.words, -np.log(left[0, 0]) / 2, strict=True))


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(sorted(set(ARTICLE.split())))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("", {"town": 0, "dam": 0}),
        ("the", {"dam": 0, "town": 0, "sea": 1}),
        ("broke at", {"dawn": 0, "sea": 0.5, "town": 1, ".": 0.5}),
        ("at dawn", {".": 0, "the": 1}),
        ("the dam broke .", {"sea": 0, "the": 0}),
        ("the dam broke . at", {"sea": 0.5, "dawn": 0.5, "dam": 1}),
        ("the dam broke . so", {"it": 0, "dam": 1}),
    ],
)
def test_a_word_pays_for_leaving_the_articles_wording(vocabulary, written, expected):
    found = costs(vocabulary, ARTICLE, written)
    assert {word: found[word] for word in expected} == pytest.approx(expected, abs=1e-6)


def test_an_article_of_one_word_has_no_wording_to_follow(vocabulary):
    assert costs(vocabulary, "dam", "dam", padding=0)["dam"] == pytest.approx(1)


def test_a_heavy_penalty_keeps_sentences_to_the_articles_word_pairs(small_model):
    model, text = small_model(), "a b c d e f a c ."

    def novel(**options):
        (found,) = model.explain(text, decoding="paper", min_length=4, max_length=4, **options)
        within = {pair for pair in pairwise(found.tokens) if "." not in pair}
        return within - set(pairwise(text.split()))

    assert novel() and not novel(splice_penalty=20)
