"""Choosing a set of sentences, with a selector that knows the reference."""

import itertools

import numpy as np
import pytest

from data_pipeline import rouge, tokenize
from data_pipeline.content.ngrams import FEATURES, Ngrams
from data_pipeline.content.probabilities import NgramProbabilities
from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.recipe import Recipe

STORY = [
    "The old mills burned last night.",
    "Police closed the mill road at dawn.",
    "Trains ran late all over town.",
    "Rain fell in the hills again.",
]
REFERENCE = "the old mill burned and police closed the mill road"


class Certain:
    def __init__(self, reference=REFERENCE, opener=0):
        self.tokens, self.opener = tokenize(reference).tokens, opener

    def ngram_probabilities(self, texts):
        ngrams = Ngrams(*texts)
        words, bigrams = ngrams.counts(self.tokens)
        words[0] = bigrams[0] = 0
        uses = np.float32(words[:, None] > np.arange(4))
        return [NgramProbabilities(ngrams, uses, np.float32(bigrams > 0))]

    def opener_probabilities(self, texts, indexes):
        return [{index: float(index == self.opener) for index in own} for own in indexes]


def chosen(story=STORY, selector=None, **options):
    recipe = Recipe(content_selection=True, selector=selector or Certain(), **options)
    return next(pipeline.summarize(" ".join(story), recipe)).summary.positions


def test_words_are_stemmed_and_bigrams_pass_over_punctuation():
    ngrams = Ngrams(tokenize("The mills burned. Police closed the mill road."))
    assert ngrams.words.tolist() == [1, 2, 3, 0, 4, 5, 1, 2, 6, 0]
    assert ngrams.bigrams.tolist() == [0, 1, 2, 0, 3, 4, 5, 1, 6, 0]
    assert ngrams.sentences.tolist() == [1] * 4 + [2] * 6
    assert ngrams.features.shape == (10, FEATURES)


def test_with_certainty_the_expected_rouge_ranks_sets_as_the_real_one_does():
    text, sets = (
        tokenize(" ".join(STORY)),
        np.bool_([[1, 0, 0, 0], [1, 1, 0, 0], [1] * 4, [0, 0, 1, 0]]),
    )
    expected = Certain().ngram_probabilities([text])[0].expected_f1(text.sentences)(sets)
    real = [rouge.score([*itertools.compress(STORY, x)], [[REFERENCE]])[:2, -1].sum() for x in sets]
    assert expected.argsort().tolist() == np.argsort(real).tolist() and expected[3] == 0


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({}, (0, 1)),
        ({"max_words": 7}, (1,)),
        ({"max_words": 6}, (0,)),
        ({"sentences": 3}, (0, 1, 2)),
        ({"sentences": 9}, (0, 1, 2, 3)),
        ({"sentences": 9, "max_words": 99}, (0, 1)),
        ({"min_length": 20, "explicit_minimum": True}, (0, 1, 2)),
    ],
)
def test_the_best_set_keeps_to_the_limits(options, best):
    found = chosen(selector=Certain(opener=None), **options)
    assert len(found) == len(best) and found[:2] == best[:2]


@pytest.mark.parametrize("opener", [1, 2])
def test_of_two_sentences_that_are_as_good_the_sound_opener_comes_first(opener):
    story = [STORY[2], "The firm shut its plant today.", "A firm shut one plant today.", STORY[3]]
    assert chosen(story, Certain("firm shut", opener), sentences=1) == (opener,)


def test_a_texts_first_sentence_is_a_sound_opener_whatever_it_looks_like():
    story = ["It was the firm that shut.", "Today the firm also shut plants.", *STORY[2:]]
    assert chosen(story, Certain("firm", opener=1), sentences=1) == (0,)


def test_a_repeated_sentence_is_given_once():
    assert sorted(each % 4 for each in chosen(STORY * 3)) == [0, 1]


def test_a_sentence_comes_with_the_one_that_it_leans_on():
    story = [
        STORY[2],
        "Ann Lee runs the local force.",
        "She closed the mill road at dawn.",
        STORY[3],
    ]
    assert chosen(story) == (1, 2)


def test_a_reports_verdict_is_given_though_the_reference_lacks_it():
    assert 4 in chosen([*STORY, "We recommend that every kiln be checked."])
