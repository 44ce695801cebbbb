import itertools

import numpy as np
import pytest

from data_pipeline import rouge, tokenize
from data_pipeline.content.chances import Chances
from data_pipeline.content.choice import Candidate, best_set, main_event
from data_pipeline.content.ngrams import FEATURES, Ngrams

TEXT = tokenize("The mills burned. Police closed the mill road. Trains ran late. Rain fell.")
REFERENCE = tokenize("the mill burned and police closed the road").tokens


def certain(reference):
    """The chances of a selector that knows the reference."""
    ngrams = Ngrams(TEXT, 100)
    words, bigrams = ngrams.counts(reference)
    words[0] = bigrams[0] = 0
    return Chances(ngrams, np.float32(words[:, None] > np.arange(4)), np.float32(bigrams > 0))


def candidates(**changes):
    found = [Candidate(each, i, len(each) - 1) for i, each in enumerate(TEXT.sentences)]
    return [each._replace(**changes.get(f"s{each.source}", {})) for each in found]


def test_words_are_stemmed_and_bigrams_pass_over_punctuation():
    ngrams = Ngrams(TEXT, 10)
    assert ngrams.words.tolist() == [1, 2, 3, 0, 4, 5, 1, 2, 6, 0]
    assert ngrams.bigrams.tolist() == [0, 1, 2, 0, 3, 4, 5, 1, 6, 0]
    assert ngrams.sentences.tolist() == [1] * 4 + [2] * 6
    assert ngrams.features().shape == (10, FEATURES)


def test_with_certainty_the_expected_rouge_ranks_sets_as_the_real_one_does():
    sets = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1], [0, 0, 1, 1]], bool)
    expected = certain(REFERENCE).expected_f1(TEXT.sentences, sets)
    texts = [list(map(" ".join, itertools.compress(TEXT.sentences, row))) for row in sets]
    real = [rouge.score(each, [[" ".join(REFERENCE)]])[:2, -1].sum() for each in texts]
    assert expected.argsort().tolist() == np.argsort(real).tolist() and expected[3] == 0


@pytest.mark.parametrize(
    ("changes", "limits", "best"),
    [
        ({}, {}, [0, 1]),
        ({}, {"word_limit": 5}, [1]),
        ({}, {"required": 3}, [0, 1, 3]),
        ({}, {"tokens": range(14, 99)}, [0, 1, 2]),
        ({"s1": {"antecedent": 0}}, {"word_limit": 5}, [0]),
        ({"s1": {"can_open": False}}, {"word_limit": 5}, [0]),
        ({"s0": {"source": 1}}, {}, [1]),
    ],
)
def test_the_best_set_meets_the_conditions(changes, limits, best):
    assert best_set(certain(REFERENCE), candidates(**changes), range(1, 4), **limits) == best


def test_a_repeated_sentence_is_worth_nothing_more():
    twice = [Candidate(TEXT.sentences[1], i, 5) for i in range(2)]
    assert len(best_set(certain(REFERENCE), twice, range(1, 3))) == 1


def test_the_first_sentence_is_the_main_event_unless_it_is_an_anecdote():
    ratings = np.array([0.1, 0.4, *[0.5] * 20])
    assert main_event(ratings, [2, 1]) == 1
    assert main_event(ratings, [0, 1, 2]) == 1
    assert main_event(ratings[:3], [0, 1, 2]) == 0
    assert main_event(ratings, []) is None
