from data_pipeline import Vocabulary, tokenize
from data_pipeline.summarizing.excerpts import Excerpt
from deats import prose

TEXT = tokenize("It rained. The old dam broke at dawn. Ann ran. McCoy's iPad sank.")


def read(excerpt):
    return [" ".join(sentence) for sentence in excerpt.text.sentences]


def test_the_opening_is_cut_where_the_window_ends():
    assert read(Excerpt.opening(TEXT, 5)) == ["it rained .", "the old"]


def test_the_best_sentences_that_fit_are_read_whole_and_in_order():
    last = "mccoy 's ipad sank ."
    assert read(Excerpt.best(TEXT, [3, 2, 1, 0], 12)) == ["it rained .", "ann ran .", last]
    assert read(Excerpt.best(TEXT, [1, 3, 2, 0], 12)) == ["the old dam broke at dawn .", last]


def test_a_sentence_longer_than_the_window_fills_what_is_left():
    assert read(Excerpt.best(TEXT, [2, 1, 3, 0], 6)) == ["the old dam", "ann ran ."]


def test_words_copied_from_an_excerpt_are_spelled_as_in_the_whole():
    source = Excerpt.best(TEXT, [3], 5).text
    ((written, *_),) = prose.sentences(source.tokens, source, Vocabulary([]), True)
    assert written == "McCoy's iPad sank."


def test_an_excerpt_is_divided_between_sentences():
    assert [part.pieces for part in Excerpt.opening(TEXT, 99).divided(2, 9)] == [
        [range(3), range(3, 9)],
        [range(10, 13), range(13, 18)],
    ]
