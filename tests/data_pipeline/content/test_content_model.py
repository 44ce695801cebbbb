import json

import numpy as np
import pytest

import aes
from data_pipeline import content, open_corpus, tokenize

SHORT, LONG = tokenize("Rain fell."), tokenize("The mill burned on Friday. The mill was old. " * 9)
OPENER = (
    "A fire destroyed a paper mill in northern Ohio on Friday, killing two workers, police said."
)


def test_padding_changes_no_probability():
    (alone,), (together, _) = map(content.shipped().ngram_probabilities, ([SHORT], [SHORT, LONG]))
    np.testing.assert_allclose(together.words, alone.words, atol=1e-5)
    np.testing.assert_allclose(together.bigrams, alone.bigrams, atol=1e-5)
    assert np.argwhere(together.words).tolist() == [[1, 0], [2, 0]]


def test_a_text_over_the_source_length_is_read_to_its_end():
    text = tokenize("The mill was old. " * 3000 + "Zebras escaped.")
    (found,) = content.shipped().ngram_probabilities([text])
    assert (found.words[1:, 0] > 0).all() and len(found.ratings) == 3001


def test_the_shipped_one_prefers_the_facts_to_the_chatter():
    before = "I mean, you know, it was just one of those things that you do not expect."
    after = "Well, we shall have to wait and see how everybody feels about all this later on."
    text = tokenize(" ".join([before, OPENER, after]))
    first, facts, last = content.shipped().ngram_probabilities([text])[0].ratings
    assert facts > 1.5 * max(first, last)


@pytest.mark.parametrize(
    "dangling",
    [
        "The closure will last until the end of the year, officials added on Friday.",
        "Okafor said that the museum would do all that it could to help them.",
        "She had left the building with two friends shortly before the blaze began.",
    ],
)
def test_its_opener_knows_a_first_sentence_wherever_it_stands(dangling):
    (found,) = content.shipped().opener_probabilities([tokenize(f"{dangling} {OPENER}")], [[0, 1]])
    assert found[0] < 0.2 and found[1] > 0.6


def test_one_that_is_trained_on_a_corpus_beats_lead_there_and_serves_an_extractor(cli, tmp_path):
    flags = "--model=content", "--preset=tiny", "--data=demo", f"--run={tmp_path}"
    assert cli("train", *flags)[0] == 0

    def f1(*flags):
        output = cli("evaluate", "--data=demo", "--format=json", *flags)[1]
        return json.loads(output)["rouge-1"]["f1"]

    assert f1(f"--model={tmp_path}") > f1("--model=lead") + 5
    assert f1("--model=aes", f"--select={tmp_path}") > f1("--model=aes")
    article = open_corpus("demo").split("test")[0].article
    assert aes.load().summarize(article, selector=content.load(tmp_path))[0].sentences
