import gzip
import json

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from data_pipeline.rouge import MEASURES, score, stemmed_words
from data_pipeline.rouge.lcs import union_lcs
from data_pipeline.rouge.porter import porter_stem
from data_pipeline.rouge.words import irregular_forms

PRECISION, RECALL = 0, 1
WORDS = st.lists(st.sampled_from("abcd"), max_size=12)
TEXTS = st.lists(st.text("ab cé<.", max_size=30), max_size=4)
LIMITS = st.none() | st.integers(1, 40)


def test_words_are_runs_of_ascii_letters_and_digits():
    assert stemmed_words("A <unk> CAT's café: 1,000 İ") == [
        "a", "unk", "cat", "s", "caf", "1", "000",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("word", "stem"),
    [
        ("was", "was"),  # too short to stem
        ("geese", "goose"),  # a lemma is not stemmed again
        ("better", "good"),
        ("ponies", "poni"),
        ("hoping", "hope"),
        ("possibly", "possibl"),
        ("apology", "apolog"),
        ("environmental", "environ"),  # two suffixes of step 4
        ("professional", "profess"),
    ],
)
def test_stems(word, stem):
    assert stemmed_words(word) == [stem]


def test_the_whole_exception_list_is_shipped():
    assert len(irregular_forms()) == 5930


def test_repeated_words_are_clipped_and_f1_comes_from_rounded_figures():
    assert score(["a a a a b c d"], [["a b e"]])[0].tolist() == [0.28571, 0.66667, 0.4]
    assert score(["a"], [["a b c d e f"]])[0].tolist() == [1, 0.16667, 0.28572]


def test_ngrams_cross_sentence_ends():
    assert score(["a b", "", "c d"], [["a b c d"]]).min() == 1


def test_references_pool_their_counts():
    assert score(["a b"], [["a b"], ["a c d e"]])[0, :2].tolist() == [0.75, 0.5]


def test_rouge_l_takes_the_union_over_sentences():
    assert score(["c d", "a b"], [["a b c d"]])[4, RECALL] == 1
    assert score(["c d a b"], [["a b c d"]])[4, RECALL] == 0.5


def test_rouge_l_uses_each_word_of_the_summary_once():
    assert score(["a"], [["a b", "a c"]])[4, :2].tolist() == [1, 0.25]


def test_a_byte_limit_may_fall_inside_a_word_or_a_letter():
    assert score(["éé catalog"], [["cat"]], byte_limit=8)[0, PRECISION] == 1
    assert score(["cat é dog"], [["cat"]], byte_limit=5)[0, PRECISION] == 1


def test_a_byte_limit_is_summed_for_ngrams_and_by_sentence_for_lcs():
    text = ["a b", "c d", "e f"]
    assert score(text, [text], byte_limit=6)[[0, 4], RECALL].tolist() == [1, 0.66667]


def test_nothing_scores_zero():
    assert not score([], [["a"]]).any()
    assert not score(["a"], [[]]).any()


def test_a_string_is_not_taken_for_a_list_of_sentences():
    with pytest.raises(TypeError, match="list of sentences"):
        score(["a b"], ["a b"])


@seed(0)
@settings(database=None, deadline=None)
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3), LIMITS)
def test_scores_lie_between_zero_and_one(summary, references, byte_limit):
    scores = score(summary, references, byte_limit)
    assert scores.shape == (5, 3)
    assert 0 <= scores.min() <= scores.max() <= 1


@seed(0)
@settings(database=None, deadline=None)
@given(st.lists(st.text(), max_size=4))
def test_a_text_against_itself_scores_one(sentences):
    text = [*sentences, "at least four words"]
    assert score(text, [text]).min() == 1


def lcs_by_table(reference, sentence):
    table = np.zeros((len(reference) + 1, len(sentence) + 1), int)
    for i, j in np.ndindex(len(reference), len(sentence)):
        same = reference[i] == sentence[j]
        table[i + 1, j + 1] = table[i, j] + 1 if same else max(table[i, j + 1], table[i + 1, j])
    i, j = len(reference), len(sentence)
    while i and j:
        if reference[i - 1] == sentence[j - 1]:
            i, j = i - 1, j - 1
            yield i
        elif table[i - 1, j] >= table[i, j - 1]:
            i -= 1
        else:
            j -= 1


@seed(0)
@settings(database=None, deadline=None, max_examples=300)
@given(WORDS, st.lists(WORDS, max_size=3))
def test_the_bit_parallel_lcs_picks_the_words_that_the_plain_table_does(reference, sentences):
    union = {index for sentence in sentences for index in lcs_by_table(reference, sentence)}
    assert union_lcs(reference, sentences) == [reference[index] for index in sorted(union)]


def test_every_recorded_stem_is_the_scripts(real_data):
    with gzip.open(real_data / "rouge" / "stems.tsv.gz", "rt", encoding="utf-8") as lines:
        rows = [line.split() for line in lines][1:]
    assert len(rows) == 48_400
    assert [word for word, _, stem in rows if stemmed_words(word) != [stem]] == []
    assert [word for word, stem, _ in rows if len(word) > 3 and porter_stem(word) != stem] == []


@pytest.mark.parametrize("name", ["cnndm300", "duc2004_first_sentence"])
@pytest.mark.parametrize(("setting", "byte_limit"), [("full", None), ("b75", 75), ("b275", 275)])
def test_every_recorded_document_has_the_scripts_digits(real_data, name, setting, byte_limit):
    with gzip.open(real_data / "rouge" / f"{name}.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            references = [reference.split("\n") for reference in row["references"]]
            recorded = row["scores"][setting]
            expected = [[recorded[measure.upper()][key] for key in "PRF"] for measure in MEASURES]
            assert score(row["system"].split("\n"), references, byte_limit).tolist() == expected
