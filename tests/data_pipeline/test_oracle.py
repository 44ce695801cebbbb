import random
import shutil

import filelock
import pytest

from data_pipeline import oracle, rouge
from data_pipeline.corpus import Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.labels import labelled
from data_pipeline.prepare import prepare

ARTICLE = "It was a quiet day. The old mill burned. Birds sang. Nobody was hurt."
DOCUMENTS = [
    Document("a", ARTICLE, ("Old mill burns\nNobody was hurt",), split="train"),
    Document("empty", "", ("Nothing",), split="train"),
    Document("b", "Birds sang. Rain fell.", ("Rain falls",), split="validation"),
    Document("own", "Birds sang.\nRain fell.", ("Rain fell",), split="test", labels=(1, 0)),
]
LABELS = [[0, 1, 0, 1], [], [0, 1], [1, 0]]


def words(*sentences):
    return [sentence.split() for sentence in sentences]


def labels_in(folder):
    return [row.labels for row in labelled(Corpus(folder).split(None))]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEATS_CACHE", str(tmp_path / "cache"))
    return prepare(DOCUMENTS, tmp_path / "corpus").folder


def test_takes_the_best_sentence_first_and_stops_when_nothing_gains():
    sentences = words("birds sang", "nobody was hurt", "the old mill burned", "the mill burned")
    reference = words("the old mill burned", "nobody was hurt")
    assert oracle.greedy(sentences, [reference]) == [2, 1]


def test_matches_stems_and_ignores_punctuation():
    assert oracle.greedy(words(". , !", "geese running"), [words("goose runs . , !")]) == [1]


@pytest.mark.parametrize(
    ("sentences", "references"),
    [([], [words("a")]), (words("a"), []), (words("a"), [[]]), (words("a b"), [words("c")])],
)
def test_chooses_nothing_without_a_shared_word(sentences, references):
    assert oracle.greedy(sentences, references) == []


@pytest.mark.parametrize("reference_count", [1, 3])
def test_agrees_with_a_search_that_calls_the_scorer(reference_count):
    draw = random.Random(reference_count)

    def sentence():
        return draw.choices("abcdefghijkl", k=draw.randint(2, 7))

    def value(chosen):
        summary = [" ".join(sentences[position]) for position in chosen]
        return rouge.score(summary, [[" ".join(each[0])] for each in references])[:2, 2].sum()

    for _ in range(30):
        # No reference has "z", so no pair of words across two sentences can match.
        sentences = [[*sentence(), "z"] for _ in range(7)]
        references = [[sentence() + sentence() + sentence()] for _ in range(reference_count)]
        chosen = oracle.greedy(sentences, references)
        for count in range(len(chosen) + 1):
            so_far = chosen[:count]
            best = max(value([*so_far, each]) for each in range(7) if each not in so_far)
            assert value(chosen[: count + 1]) >= best - 1e-4
        assert value(chosen) > value(chosen[:-1])


def test_rows_get_their_own_labels_or_else_the_oracles(folder):
    assert labels_in(folder) == LABELS


def test_a_sample_keeps_its_labels_and_sentence_counts(folder):
    rows = labelled(Corpus(folder).split(None)).usable()
    assert [row.labels for row in rows] == [LABELS[0], LABELS[2], LABELS[3]]
    assert rows.sentence_counts.tolist() == [4, 2, 2]


def test_labels_are_made_once_and_travel_with_the_corpus(folder, tmp_path, monkeypatch):
    labels_in(folder)
    monkeypatch.delattr("data_pipeline.labels.greedy")
    assert labels_in(shutil.copytree(folder, tmp_path / "copy")) == LABELS


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_file_is_made_anew(folder, kept):
    labels_in(folder)
    (file,) = folder.glob("labels-*.npz")
    file.write_bytes(file.read_bytes()[:kept])
    assert labels_in(folder) == LABELS


def test_a_read_only_corpus_is_labelled_into_the_cache(folder, tmp_path, monkeypatch):
    def lock(path, real=filelock.FileLock):  # permissions would not stop root
        if path.parent == folder:
            raise PermissionError
        return real(path)

    monkeypatch.setattr(filelock, "FileLock", lock)
    assert labels_in(folder) == LABELS
    assert len(list((tmp_path / "cache").glob("labels-*.npz"))) == 1
    assert not list(folder.glob("labels-*"))


def test_a_corpus_with_no_positive_training_label_is_refused(tmp_path):
    poor = [Document("a", ARTICLE, ("Unrelated words",), split="train"), DOCUMENTS[2]]
    with pytest.raises(UserError, match="label"):
        labels_in(prepare(poor, tmp_path / "poor").folder)


def test_a_row_past_the_limit_is_refused_by_its_id(tmp_path):
    corpus = prepare([Document("tome", "Rain fell. " * 2000, ("rain " * 5000,))], tmp_path / "c")
    with pytest.raises(UserError, match=r"'tome' has 2,000 sentences and 5,001 tokens .* limit"):
        labelled(corpus.split(None))
