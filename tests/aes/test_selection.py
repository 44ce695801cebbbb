import types

import numpy as np
import pytest

import aes
from data_pipeline.errors import UserError
from data_pipeline.summarizing import pipeline
from data_pipeline.text import tokenize

STORY = [
    "By Ann Lee.",
    "The old mill by the river burned on Friday.",
    "Police said THE OLD MILL had stood empty.",
    "Nobody was hurt in the fire, crews added.",
    "The owner plans to build a new one next year.",
    "Trains ran late all weekend.",
]
PROBABILITIES = [0.9, 0.7, 0.6, 0.3, 0.4, 0.1]


def extract(sentences=STORY, probabilities=PROBABILITIES, /, **options):
    text = tokenize("\n".join(sentences), sentence_per_line=True)
    reading = aes.Reading(text, np.array(probabilities), len(text.tokens), {})
    rater = types.SimpleNamespace(read=lambda texts: [reading])
    return next(pipeline.summarize(text, aes.Selection(**options), rater=rater)).summary


def test_a_reader_gets_no_byline_and_no_repeated_trigram_in_the_sources_order():
    result = extract()
    assert result.sentences == (STORY[1], STORY[3], STORY[4])
    assert (result.positions, result.probabilities) == ((1, 3, 4), (0.7, 0.3, 0.4))


def test_the_paper_takes_the_plain_top_three():
    assert extract(decoding="paper").positions == (0, 1, 2)


def test_duc_keeps_thirty_words():
    assert extract(decoding="duc", sentences=6).positions == (0, 1, 2, 3)


def test_eq_14_takes_those_likelier_than_not():
    assert extract(STORY, [0.1, 0.51, 0.5, 0.2, 0.3, 0.8], argmax=True).positions == (1, 5)
    assert extract(STORY, [0.4] * 6, argmax=True).sentences == ()


@pytest.mark.parametrize(
    ("asked", "positions"), [(1, (1,)), (5, (1, 2, 3, 4, 5)), (99, (0, 1, 2, 3, 4, 5))]
)
def test_the_number_asked_for_is_given_if_the_text_has_it(asked, positions):
    assert extract(sentences=asked).positions == positions


@pytest.mark.parametrize(("limit", "positions"), [(8, (2,)), (18, (1, 3)), (19, (1, 4))])
def test_a_word_limit_keeps_the_likeliest_whole_sentences(limit, positions):
    assert extract(max_words=limit).sentences == tuple(STORY[each] for each in positions)


def test_a_limit_that_no_sentence_fits_cuts_the_likeliest_and_marks_it():
    assert extract(max_words=3).sentences == ("The old mill…",)


def test_an_endless_sentence_is_taken_only_if_there_is_no_other():
    endless = "Word " + "and word " * 700 + "end."
    assert extract([endless, STORY[1]], [0.9, 0.1]).positions == (1,)
    assert extract([endless], [0.9]).sentences == (endless,)


def test_a_text_of_fragments_is_still_summarized_without_repeats():
    fragments = ["STORM HITS COAST.", "THREE DIE.", "THREE DIE.", "ROADS SHUT."]
    assert extract(fragments, [0.4, 0.3, 0.2, 0.1]).positions == (0, 1, 3)


def test_a_wrong_option_is_named():
    with pytest.raises(UserError, match=r"`sentences`.*-1"):
        extract(sentences=-1)
