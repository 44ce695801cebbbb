import collections
import sqlite3

import pytest

from data_pipeline.corpus import Corpus
from data_pipeline.documents import SPLITS, Document
from data_pipeline.errors import UserError
from data_pipeline.prepare import prepare
from tests.disks import disk_full_at


def documents(count, split=None):
    return [Document(str(i), f"Boat{i} sank.", (f"Wreck{i}",), split=split) for i in range(count)]


def ids(corpus):
    return [[row.id for row in corpus.split(name)] for name in SPLITS]


@pytest.mark.parametrize(
    ("count", "sizes"), [(1, [1, 0, 0]), (2, [1, 1, 0]), (3, [1, 1, 1]), (50, [40, 5, 5])]
)
def test_a_corpus_without_splits_is_dealt_into_them(tmp_path, count, sizes):
    corpus = prepare(documents(count), tmp_path / "out")
    assert list(map(len, ids(corpus))) == sizes
    assert not corpus.has_splits
    assert [row.id for row in corpus.split(None)] == list(map(str, range(count)))


def test_the_draw_ignores_the_order_and_keeps_copies_together(tmp_path):
    once = ids(prepare(documents(30), tmp_path / "once"))
    twice = ids(prepare(documents(30)[::-1] * 2, tmp_path / "twice"))
    assert [sorted(split * 2) for split in once] == list(map(sorted, twice))


def test_empty_articles_are_kept_but_never_held_out(tmp_path):
    corpus = prepare([*documents(2), Document("empty", "", ("Nothing",))], tmp_path / "out")
    assert [len(corpus.split(name).usable()) for name in SPLITS] == [1, 1, 0]
    assert "empty" in ids(corpus)[0]


def test_only_a_missing_validation_split_is_drawn_beside_named_ones(tmp_path):
    corpus = prepare(documents(20, "train"), tmp_path / "train")
    assert (list(map(len, ids(corpus))), corpus.has_splits) == ([18, 2, 0], True)
    assert list(map(len, ids(prepare(documents(20, "test"), tmp_path / "test")))) == [0, 0, 20]


@pytest.mark.parametrize(
    "given", [documents(30), documents(3, "train") + documents(9, "validation")[3:]]
)
def test_words_are_counted_in_the_training_split_alone(tmp_path, given):
    corpus = prepare(given, tmp_path / "out")
    expected = collections.Counter(
        word
        for row in corpus.split("train")
        for word in row.article.tokens + row.reference_tokens[0][0]
    )
    assert dict(corpus.query("SELECT word, count FROM words")) == expected


def test_the_working_directory_may_be_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(prepare(documents(3), tmp_path.relative_to(tmp_path)).split(None)) == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.json", "rows.sqlite"]


def test_a_folder_filled_meanwhile_is_not_overwritten(tmp_path):
    def overtaken():
        yield from documents(5)
        prepare(documents(3), tmp_path / "out")

    with pytest.raises(UserError, match=str(tmp_path / "out")):
        prepare(overtaken(), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("room", [0, 5000, 30_000])
def test_a_disk_that_fills_inside_sqlite_is_one_line_and_leaves_nothing(tmp_path, room):
    with pytest.raises(UserError, match=f"{tmp_path}/out: "), disk_full_at(room):
        prepare(documents(500), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_corpus_is_read_on_a_full_disk(tmp_path):
    corpus = prepare(documents(50), tmp_path / "out")
    with disk_full_at(0):  # five megabytes to sort, which SQLite would do in a temporary file
        assert len(list(corpus.query("SELECT zeroblob(100000) || id FROM rows ORDER BY 1"))) == 50


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("corpus.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "version 2"),
        ("corpus.json", lambda data: data.replace(b'izer": 1', b'izer": 2'), "version 2"),
        ("corpus.json", lambda data: data[:40], "damaged"),
        ("corpus.json", lambda data: b'{"format": 1}', "damaged"),
        ("corpus.json", lambda data: b"[1]", "damaged"),
        ("rows.sqlite", lambda data: data[:-1], "rows.sqlite"),
        ("rows.sqlite", lambda data: bytes(len(data)), "damaged"),
        ("rows.sqlite", lambda data: data.replace(b"]]]", b"   "), "damaged"),
    ],
)
def test_a_later_or_damaged_corpus_is_refused_by_name(tmp_path, name, change, message):
    file = prepare(documents(3), tmp_path / "news").folder / name
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(UserError, match=f"news.*{message}"):
        list(Corpus(file.parent).split(None))


def test_a_full_disk_is_one_line_and_leaves_nothing(tmp_path, monkeypatch):
    def small_database(path, connect=sqlite3.connect):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 8")
        return database

    monkeypatch.setattr(sqlite3, "connect", small_database)
    with pytest.raises(UserError, match=f"{tmp_path}/out: .*disk is full"):
        prepare(documents(500), tmp_path / "out")
    assert not list(tmp_path.iterdir())
