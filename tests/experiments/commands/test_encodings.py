"""A guessed encoding is named, and --encoding overrides it."""

import json

import pytest

from data_pipeline import sources
from data_pipeline.readers import ReadOptions

STRAY = "José won’t go. It was 30".encode() + b"\xb0C."
RUSSIAN = "text,summary\nДом сгорел.,Пожар\n"


@pytest.fixture
def summarize(cli, tmp_path):
    def call(name, content, *flags):
        (path := tmp_path / name).write_bytes(content)
        return cli("summarize", "--model=lead", *flags, path)

    return call


@pytest.mark.parametrize(("name", "header"), [("a.txt", b""), ("a.csv", b"text\n")])
def test_a_guess_is_named_once(summarize, name, header):
    status, _, error = summarize(name, header + STRAY)
    assert status == 0 and error.count("\n") == 1
    assert f"{name} is not UTF-8, and was read as cp1252" in error and "--encoding" in error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_needs_no_guess_gets_no_warning(summarize, encoding):
    assert summarize("a.txt", "José won.".encode(encoding)) == (0, "José won.\n", "")


def test_under_a_given_encoding_a_stray_byte_spoils_only_itself(summarize):
    _, output, error = summarize("a.txt", STRAY, "--encoding=utf-8")
    assert output == "José won’t go. It was 30\ufffdC.\n" and "a.txt has U+FFFD" in error


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "utf-8-sig"])
def test_a_given_encoding_is_obeyed(summarize, encoding):
    flag = f"--encoding={encoding.removesuffix('-sig')}"
    assert summarize("a.csv", RUSSIAN.encode(encoding), flag) == (0, "Дом сгорел.\n", "")


@pytest.mark.parametrize("encoding", ["klingon", "base64", "idna"])
def test_an_unknown_encoding_is_refused(summarize, encoding):
    status, _, error = summarize("a.txt", b"Hi.", f"--encoding={encoding}")
    assert status == 1 and error.startswith(f"deats: error: --encoding is '{encoding}'")


def test_rouge_takes_an_encoding(cli, tmp_path):
    (path := tmp_path / "a.txt").write_text("The mill burned.", "utf-16-be")
    flags = [f"--summaries={path}", f"--references={path}", "--format=json"]
    assert json.loads(cli("rouge", *flags, "--encoding=utf-16-be")[1])["rouge-1"]["f1"] == 100


@pytest.mark.filterwarnings("ignore:.* is not UTF-8")
def test_a_corpus_is_prepared_again_in_another_encoding(tmp_path):
    (path := tmp_path / "a.csv").write_text(RUSSIAN, "cp1251")
    sources.open_corpus(str(path))
    corpus = sources.open_corpus(str(path), ReadOptions(encoding="cp1251"))
    assert corpus.split(None)[0].references == ["Пожар"]
