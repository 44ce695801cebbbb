import types

import pytest

from data_pipeline import UserError, Vocabulary, tokenize
from data_pipeline.structure import find_prose
from deats import PRESETS, prose
from deats.decoding.excerpts import excerpts
from deats.decoding.options import DecodingOptions

TEXT = tokenize("It rained. The old dam broke at dawn. Ann ran. McCoy's iPad sank.")


class Rater:
    def __init__(self, *probabilities):
        self.reading, self.seen = types.SimpleNamespace(probabilities=probabilities), []

    def read(self, texts):
        self.seen += texts
        return [self.reading] * len(texts)


def read(window, selector):
    (excerpt,) = excerpts([TEXT], window, selector)
    return [" ".join(sentence) for sentence in excerpt.text.sentences]


def test_without_a_selector_the_opening_is_read():
    assert read(5, None) == ["it rained .", "the old"]


def test_the_likeliest_sentences_that_fit_are_read_whole_and_in_order():
    assert read(12, Rater(0.1, 0.2, 0.3, 0.4)) == [
        "it rained .",
        "ann ran .",
        "mccoy 's ipad sank .",
    ]
    assert read(12, Rater(0.1, 0.4, 0.2, 0.3)) == ["the old dam broke at dawn .", read(99, None)[3]]


def test_a_sentence_longer_than_the_window_fills_what_is_left():
    assert read(6, Rater(0.1, 0.3, 0.4, 0.2)) == ["the old dam", "ann ran ."]


def test_a_text_that_fits_is_not_rated_and_every_text_keeps_its_place():
    rater, short = Rater(0, 0, 1, 0), tokenize("Hi there.")
    found = excerpts([TEXT, short, tokenize(""), TEXT], 3, rater)
    assert [each.positions for each in found] == [[10, 11, 12], [0, 1, 2], [], [10, 11, 12]]
    assert rater.seen == [TEXT]


def test_words_copied_from_an_excerpt_are_spelled_as_in_the_whole():
    (excerpt,) = excerpts([TEXT], 5, Rater(0, 0, 0, 1))
    source = excerpt.text
    assert prose.write(source.tokens, source, Vocabulary([]), True) == ["McCoy's iPad sank."]


def test_of_a_document_enough_is_chosen_and_of_news_the_opening():
    filler = "It rained on the hills all day. " * 9
    report = find_prose(f"# Notes\n{filler}\n# Conclusion\nWe recommend a new dam.")
    chosen, opening = excerpts([report, find_prose(filler)], 40, None, enough=7)
    assert chosen.text.sentences == [["we", "recommend", "a", "new", "dam", "."]]
    assert opening.positions == list(range(40))


def test_an_excerpt_is_divided_between_sentences():
    (excerpt,) = excerpts([TEXT], 99, None)
    assert [part.pieces for part in excerpt.divided(2, 9)] == [
        [range(3), range(3, 9)],
        [range(10, 13), range(13, 18)],
    ]


def test_a_name_in_place_of_a_selector_is_refused():
    with pytest.raises(UserError, match=r"the selector is a str: .*aes\.load"):
        DecodingOptions.of(PRESETS["tiny"], selector="aes")
