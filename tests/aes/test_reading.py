import numpy as np
import pytest

import aes
from aes.reading import windows
from data_pipeline.batches import pad, sentence_batches
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning
from data_pipeline.labels import labelled
from data_pipeline.prepare import prepare
from data_pipeline.vocabulary import UNK

RANDOM = np.random.default_rng(0)
SENTENCES = [RANDOM.choice(list("abcdefg"), RANDOM.integers(1, 5)).tolist() for _ in range(15)]


def written(sentences):
    return "\n\n".join(" ".join(sentence) + " ." for sentence in sentences)


@pytest.fixture
def model(small):
    return small("BiAES")


def test_later_windows_open_with_context():
    assert list(windows(130, 60)) == [(0, 0, 60), (30, 60, 90), (60, 90, 120), (90, 120, 130)]


@pytest.mark.parametrize("length", [1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 7, 8, 23])
def test_windows_score_every_sentence_once(count, length):
    found = list(windows(count, length))
    assert [each for _, first, end in found for each in range(first, end)] == list(range(count))
    assert all(end - start <= length for start, _, end in found)


def test_a_long_text_gets_each_probability_from_its_window(model, vocabulary):
    (reading,) = model.read(written(SENTENCES))
    window = model(pad([vocabulary.encode([*each, "."]) for each in SENTENCES[4:12]])[None])
    expected = np.exp(window.log_probability[0, 4:, 1])
    np.testing.assert_allclose(reading.probabilities[8:12], expected, atol=1e-6)
    np.testing.assert_allclose(reading.attention[8:12, 4:12], window.attention[0, 4:], atol=1e-6)
    np.testing.assert_allclose(reading.attention.sum(axis=1), np.ones(15), atol=1e-6)


def test_a_text_reads_the_same_alone_and_among_others(model):
    texts = [written(SENTENCES[:count]) for count in (3, 15, 0, 1, 9)]
    with pytest.warns(InputWarning, match="empty"):
        together = model.read(texts * 9)
    assert [len(each.probabilities) for each in together] == [3, 15, 0, 1, 9] * 9
    for index in (0, 1, 3):
        (alone,) = model.read(texts[index])
        np.testing.assert_allclose(
            together[40 + index].probabilities, alone.probabilities, atol=1e-6
        )


def test_an_extract_says_how_much_was_read(model):
    (extract,) = model.summarize("a b c d e f g a b\n\na b", decoding="paper")
    assert (extract.tokens_read, extract.tokens_in_source) == (6 + 3, 10 + 3)
    assert extract.sentences == ("a b c d e f g a b", "a b")


def test_training_batches_are_cut_padded_and_labelled(tmp_path, vocabulary):
    documents = [
        Document("long", "a b c d .\nzebra .\ng .", ("a",), split="train", labels=(0, 1, 1)),
        Document("short", "e", ("e",), split="validation"),
    ]
    rows = labelled(prepare(documents, tmp_path / "corpus").split(None))
    (batch,) = sentence_batches(rows, [np.array([1, 0])], vocabulary, 2, 3)
    assert batch.words.numpy().tolist() == [[[8, 11, 0], [0, 0, 0]], [[4, 5, 6], [UNK, 11, 0]]]
    assert batch.labels.numpy().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("positive", "start"), [((), 0), ((3, 5, 6), 0), ((4,), 2), ((5, 6), 2), ((6,), 4)]
)
def test_training_reads_the_first_window_with_a_positive_label(
    tmp_path, vocabulary, positive, start
):
    labels = tuple(int(position in positive) for position in range(7))
    documents = [
        Document("long", "\n".join("abcdefg"), ("a",), split="validation", labels=labels),
        Document("short", "e", ("e",), split="train"),
    ]
    rows = prepare(documents, tmp_path / "corpus").split("validation")
    model = aes.UniAES(aes.PRESETS["tiny"].replace(document_length=4), vocabulary)
    (batch,) = model.batches(rows, [np.array([0])])
    expected = vocabulary.encode("abcdefg"[start : start + 4])
    assert batch.words[0, : len(expected), 0].numpy().tolist() == expected
    assert tuple(batch.labels[0, : len(expected)].numpy()) == labels[start : start + 4]


def test_training_batches_come_in_few_shapes(tmp_path, vocabulary):
    documents = [
        Document(str(n), "\n".join(["a " * 3 * n] * n), ("a",), split="train", labels=(1,) * n)
        for n in range(1, 31)
    ]
    rows = labelled(prepare(documents, tmp_path / "corpus").split(None))
    batches = list(sentence_batches(rows, np.arange(30)[:, None], vocabulary, 25, 70))
    assert all(words.shape[:2] == labels.shape for words, labels in batches)
    shapes = {tuple(batch.words.shape[1:]) for batch in batches}
    assert shapes == {(10, 50), (20, 50), (20, 70), (25, 70)}
