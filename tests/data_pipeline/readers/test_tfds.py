"""Runs TFDS's own builder on small archives, all of them supplied through its manual folder."""

import hashlib
import importlib
import socket
import tarfile

import pytest

from data_pipeline.text import tokenize

# TFDS holds each file to the checksums beside its builder, so a subclass accepts the small ones.
BUILDER = """
from tensorflow_datasets.summarization.cnn_dailymail import CnnDailymail

class SmallCnnDailymail(CnnDailymail):
    pass
"""
STORIES = {"train": "cnn", "val": "dailymail", "test": "dailymail"}


@pytest.fixture
def manual(tmp_path, write, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    for split, publisher in STORIES.items():
        url = f"http://example.com/{split}"
        folder = write(f"tfds/downloads/manual/all_{split}.txt", url + "\n").parent
        write(
            f"{publisher}/stories/{hashlib.sha1(url.encode()).hexdigest()}.story",
            f"José's {split} ran\n\nIt was late.\n\n@highlight\n\nIt ran\n\n@highlight\n\nLate\n",
        )
    for publisher in set(STORIES.values()):
        with tarfile.open(folder / f"{publisher}_stories.tgz", "w:gz") as archive:
            archive.add(tmp_path / publisher, publisher)
    return folder


def test_the_builder_gives_the_tokens_of_the_stories(tmp_path, write, corpus, manual, monkeypatch):
    from tensorflow_datasets.summarization.cnn_dailymail import CnnDailymail

    checksums = ""
    for url, info in CnnDailymail.url_infos.items():
        data = (manual / info.filename).read_bytes()
        checksums += f"{url}\t{len(data)}\t{hashlib.sha256(data).hexdigest()}\t{info.filename}\n"
    write("code/checksums.tsv", checksums)
    monkeypatch.syspath_prepend(write("code/small_cnn_dailymail.py", BUILDER).parent)
    importlib.import_module("small_cnn_dailymail")

    def essence(documents):
        return sorted(
            (d.split, d.id, d.publisher, tokenize(d.article).sentences) for d in documents
        )

    found = corpus("tfds:small_cnn_dailymail", tfds_dir=str(tmp_path / "tfds"))
    assert [document.split for document in found] == ["test", "train", "validation"]
    assert found[1].references == ("It ran.\nLate.",)
    assert essence(found) == essence(corpus(manual))


def test_a_failed_fetch_says_which_files_go_where(tmp_path, refusal, manual):
    message = refusal("tfds:cnn_dailymail", tfds_dir=str(tmp_path / "tfds"))
    assert "wrong checksum" in message
    assert message.partition("): download ")[2].startswith(
        "all_test.txt, all_train.txt, all_val.txt, cnn_stories.tgz, dailymail_stories.tgz "
        f"yourself into {manual} "
    )


def test_a_wrong_name_or_column_is_refused_before_any_download(tmp_path, refusal, manual):
    folder = str(tmp_path / "tfds")
    assert "tfds:cnn_daily_mail" in refusal("tfds:cnn_daily_mail", tfds_dir=folder)
    message = refusal("tfds:cnn_dailymail", tfds_dir=folder, article_column="body")
    assert "'body'" in message and "'article', 'highlights'" in message
