import collections
import concurrent.futures
import itertools

import numpy as np
import pytest

from data_pipeline.batches import pointer_batches
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.prepare import prepare
from data_pipeline.sampling import BatchOrder, batches_in_turn
from data_pipeline.summarizing.assembly import within
from data_pipeline.vocabulary import PAD, STOP, UNK, Vocabulary


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rows = [("Rain hit Oslo. Rain hit hard.", "Rain in Oslo", "north", "train")] * 6
    rows += [("Zed met Yan, and Zed won.", "Zed beat Yan", "south", "train")] * 2
    rows += [("Secret secret secret. " * 20, "Secret", "north", "test")]
    rows += [("Hidden hidden. " * 20, "Hidden", "north", "validation")]
    documents = [Document(str(i), a, (s,), *rest) for i, (a, s, *rest) in enumerate(rows)]
    return prepare(documents, tmp_path_factory.mktemp("corpus"), "rows")


def test_the_vocabulary_is_the_training_splits_commonest_words_as_prose_spells_them(corpus):
    vocabulary = Vocabulary.from_corpus(corpus.split("train"), 8, min_articles=1)
    assert vocabulary.spellings[4:] == [".", "rain", "hit", "Oslo"]
    assert vocabulary.encode(["oslo", "secret"]) == [7, UNK]


def test_the_vocabulary_follows_the_publishers_weights(corpus):
    vocabulary = Vocabulary.from_corpus(corpus.split("train"), 100, {"south": 1}, 1)
    assert "zed" in vocabulary and "rain" not in vocabulary


def test_a_word_that_only_one_article_has_is_left_out_however_often(tmp_path):
    rows = [("Pin 4921 4921 4921 of Zyx.", "Zyx pin")] * 3 + [("A tale of rain.", "A pin")]
    documents = [Document(str(i), a, (s,), split="train") for i, (a, s) in enumerate(rows)]
    documents.append(Document("v", "Zyx rain.", ("Zyx",), split="validation"))
    training = prepare(documents, tmp_path / "corpus").split("train")
    assert Vocabulary.from_corpus(training, 99).words[4:] == [".", "pin", "of"]
    assert Vocabulary.from_corpus(training, 6).words[4:] == [".", "pin"]


def test_saving_a_vocabulary_keeps_every_id():
    vocabulary = Vocabulary(["2 1/2", "Paris", "#", "é"])
    assert Vocabulary.from_text(vocabulary.to_text()).spellings == vocabulary.spellings
    assert vocabulary.encode(["2 1/2", "paris"]) == [4, 5]


@pytest.mark.parametrize(
    ("lengths", "source", "target"),
    [
        ((50, 10), [6, 4, 7, 8, 9, 6, 10, 5], [6, UNK, 7, 5, STOP]),
        ((2, 3), [6, 4], [6, UNK, UNK]),  # Yan was cut from the source, and STOP from the target
    ],
)
def test_batches_give_unknown_words_ids_of_their_own_article(corpus, lengths, source, target):
    vocabulary = Vocabulary(["met", "."])
    (batch,) = pointer_batches(corpus.split("train"), [[6, 0]], vocabulary, *lengths)
    assert batch.source[0].numpy().tolist() == source + [PAD] * (50 - len(source))
    assert batch.target[0].numpy().tolist() == target + [PAD] * (10 - len(target))
    assert batch.source[1, 0] == 6


def test_threads_that_share_a_corpus_each_get_their_own_rows(corpus):
    rows, wanted = corpus.split("train"), list(range(8)) * 500
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda index: int(rows[index].id), wanted)) == wanted


def first_batches(corpus, count, start=0, **changes):
    rows = corpus.split("train")
    order = BatchOrder(rows, rows.article_lengths, TrainingSettings(batch_size=3, **changes))
    return np.array(list(itertools.islice(order.starting_at(start), count)))


def test_a_batch_depends_on_the_seed_and_the_step_alone(corpus):
    assert (first_batches(corpus, 10)[4:] == first_batches(corpus, 6, start=4)).all()
    assert (first_batches(corpus, 10) != first_batches(corpus, 10, seed=1)).any()


def test_an_epoch_shows_each_row_as_often_as_its_publishers_weight(corpus):
    shown = collections.Counter(first_batches(corpus, 4, publishers="north,south:3").ravel())
    assert [shown[row] for row in range(8)] == [1] * 6 + [3] * 2


def test_the_last_short_batch_is_kept():
    batches = batches_in_turn(np.array([5, 1, 4, 2, 3]), 2)
    assert [batch.tolist() for batch in batches] == [[1, 3], [4, 2], [0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 0}, "`steps` is 0.* 1 "),
        ({"steps": 2.5}, "`steps` is 2.5"),
        ({"learning_rate": float("nan")}, "`learning_rate` is nan"),
        ({"optimizer": "sgd"}, "`optimizer`.*adagrad, adam"),
        ({"publishers": "cnn:lots"}, "`publishers`.*cnn:lots"),
        ({"colour": "red"}, "`colour`"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(change, message):
    with pytest.raises(UserError, match=message):
        TrainingSettings().replace(**change)


def test_a_word_limit_ends_at_a_sentence_end_or_is_marked():
    sentences = ["One two three.", "Four five."]
    assert within(sentences, 0) == within(sentences, 5) == tuple(sentences)
    assert within(sentences, 4) == ("One two three.",)
    assert within(sentences, 2) == ("One two…",)
