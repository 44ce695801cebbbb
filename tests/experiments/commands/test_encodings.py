"""A file is decoded one way from end to end, and --encoding names another."""

import json

import pytest

from data_pipeline import InputWarning, files, sources
from data_pipeline.readers import ReadOptions

STRAY = "José won’t go. It was 30".encode() + b"\xb0C."
RUSSIAN = "text,summary\nДом сгорел.,Пожар\n"


@pytest.fixture
def summarize(cli, tmp_path):
    def call(name, content, *flags):
        (path := tmp_path / name).write_bytes(content)
        return cli("summarize", "--model=lead", *flags, path)

    return call


@pytest.mark.parametrize(("name", "header", "line"), [("a.txt", b"", 1), ("a.csv", b"text\n", 2)])
def test_a_stray_byte_spoils_nothing_and_is_named_once(summarize, name, header, line):
    status, output, error = summarize(name, header + STRAY)
    assert (status, output) == (0, "José won’t go. It was 30°C.\n") and error.count("\n") == 1
    assert f"{name} line {line}" in error and "--encoding" in error


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis"])
def test_another_alphabet_is_refused_by_its_line(summarize, encoding):
    status, output, error = summarize("a.csv", f"{RUSSIAN[:-1]}。".encode(encoding, "ignore"))
    assert (status, output) == (1, "") and "a.csv line 2" in error and "--encoding" in error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_large_file_is_decoded_one_way(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(files, "_BLOCK", 7)
    lines = ["café’s\r\n"] * 9
    (path := tmp_path / "a").write_bytes("".join(lines).encode(encoding) + b"\xb0")
    with pytest.warns(InputWarning, match="line 10"):
        assert list(files.read_lines(path))[:-1] == lines


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_carriage_return_inside_a_line_ends_no_row(cli, tmp_path, end):
    for suffix, broken in [("source", 3), ("target", 20)]:
        lines = [f"Row {n}" + "\r "[n != broken] + f"of {suffix}.{end}" for n in range(40)]
        (tmp_path / f"test.{suffix}").write_text("".join(lines), newline="")
    rows = sources.open_corpus(str(tmp_path)).split(None)
    pairs = [(row.article.source, *row.references) for row in rows]
    assert pairs == [(f"Row {n} of source.", f"Row {n} of target.") for n in range(40)]
    flags = [f"--summaries={tmp_path}/test.source", f"--references={tmp_path}/test.target"]
    scores = json.loads(cli("rouge", *flags, "--format=json")[1])
    assert (scores["count"], scores["rouge-1"]["f1"]) == (40, 75)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_needs_no_guess_gets_no_warning(summarize, encoding):
    assert summarize("a.txt", "José won.".encode(encoding)) == (0, "José won.\n", "")


def test_under_a_given_encoding_a_stray_byte_spoils_only_itself(summarize):
    _, output, error = summarize("a.txt", STRAY, "--encoding=utf-8")
    assert output == "José won’t go. It was 30\ufffdC.\n" and "a.txt line 1" in error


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


def test_a_corpus_is_prepared_again_in_another_encoding(tmp_path):
    (path := tmp_path / "a.csv").write_text(RUSSIAN, "cp1251")
    sources.open_corpus(str(path), ReadOptions(encoding="koi8-r"))
    corpus = sources.open_corpus(str(path), ReadOptions(encoding="cp1251"))
    assert corpus.split(None)[0].references == ["Пожар"]
