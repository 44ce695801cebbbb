"""What `summarize` reads."""

import gzip
import os
import sys
import unicodedata

import pytest

from data_pipeline import files
from data_pipeline.documents import Document
from data_pipeline.prepare import prepare
from data_pipeline.readers import ReadOptions, checks, read_documents
from data_pipeline.structure import find_prose
from data_pipeline.text import tokenize
from tests.data_pipeline.readers.samples import pdf_file, run, word_file
from tests.data_pipeline.readers.test_published import zipped

FIRST = "The harbour café reopened on Monday after a winter of repairs to its roof and kitchen."
SECOND = "Its owner, Ada Lund, said that the first customers had queued since dawn in the rain."
PROSE = f"{FIRST}\n\n{SECOND}"
PAGE = f"""<!DOCTYPE html><html><head><title>Town News</title><script>var a;</script></head><body>
<nav><ul><li><a href="/">Home</a></li><li><a href="/sport">Sport</a></li></ul></nav>
<article><p>{FIRST.replace("Monday ", "<b>Monday</b>" + chr(10))}</p>
<p>{SECOND.replace("Ada ", "Ada" + chr(10))}</p></article>
<footer><p>All rights reserved.</p></footer></body></html>"""


FORMS = {
    "plain.txt": PROSE,
    "no suffix": PROSE,
    "notepad.txt": PROSE.replace("\n", "\r\n").encode("utf-16"),
    "windows.txt": PROSE.encode("cp1252"),
    "mac.txt": unicodedata.normalize("NFD", PROSE).replace("\n", "\r").replace(" of", "\xa0of"),
    "wrapped.txt": PROSE.replace("winter ", "winter\n").replace("first ", "first\n"),
    "notes.md": f"---\ntitle: News\n---\n![a boat](a.png)\n\n> {FIRST}\n\n```\nx = 1\n```\n\n"
    + "a | b\n--|--\n1 | 2\n\n-\xa0"
    + SECOND.replace("Ada Lund", "[*Ada*\nLund](http://example.com)"),
    "spaced.md": f"--- \ntitle: News \n---\t\n{PROSE}",
    "page.html": PAGE,
    "report.docx": word_file(run(FIRST), run(SECOND)),
    "report.pdf": pdf_file(
        [
            "The harbour café reopened on Monday after a win-",
            FIRST[FIRST.index("ter of") :],
            SECOND[:55],
            "1",
        ],
        [SECOND[55:], "Page 2 of 2"],
    ),
    "a.story": f"{PROSE}\n\n@highlight\n\nCafé reopens",
    "rows.csv": f'Text\n"{PROSE}"\n',
    "rows.jsonl": f'{{"text": "{FIRST} {SECOND}"}}\n',
    "text.txt.gz": gzip.compress(PROSE.encode()),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_every_form_gives_the_same_sentences(write, articles, name):
    found, errors = articles(write(name, FORMS[name]))
    assert not errors
    assert [find_prose(text).sentences for text in found.values()] == [tokenize(PROSE).sentences]


@pytest.mark.parametrize(
    "name", ["plain.txt", "notepad.txt", "page.html", "report.pdf", "report.docx", "rows.jsonl"]
)
def test_standard_input_is_known_by_its_start(write, articles, monkeypatch, name):
    with write("piped", FORMS[name]).open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        (text,) = articles("-")[0].values()
    assert tokenize(text).sentences == tokenize(PROSE).sentences


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_pipe_is_read_like_a_file(articles):
    reading, writing = os.pipe()
    os.write(writing, PROSE.encode())
    os.close(writing)
    assert articles(f"/dev/fd/{reading}") == ({str(reading): PROSE}, [])
    os.close(reading)


def test_a_folder_is_read_in_order_past_bad_files(tmp_path, write, articles):
    for name in ("b.txt", "a/z.txt", "input.txt", "article.txt", ".hidden", "~$draft.docx"):
        write(name, name)
    write("a/photo.png", b"\x89PNG\0\0")
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    (tmp_path / "broken").symlink_to("nowhere")
    found, errors = articles(tmp_path)
    assert list(found.items()) == [(n, n) for n in ("a/z.txt", "article.txt", "b.txt", "input.txt")]
    assert ["photo.png" in errors[0], "broken" in errors[1], len(errors)] == [True, True, 2]


def test_files_of_one_name_get_different_ids(write, articles):
    first, second = write("a/x.txt", "One."), write("b/x.txt", "Two.")
    assert articles(first, second)[0] == {"x.txt": "One.", str(second): "Two."}


def test_files_are_read_only_when_reached(write):
    first, second = write("a.txt", "One."), write("b.txt", "Two.")
    documents = read_documents([str(first), str(second)], ReadOptions(), pytest.fail)
    next(documents)
    write("b.txt", "Changed.")
    assert next(documents).article == "Changed."


def test_a_corpus_needs_no_summaries_and_keeps_empty_articles(write, articles):
    path = write("rows.jsonl", '{"id": 7, "text": ""}\n{"text": "Two."}\n')
    assert articles(path) == ({"7": "", "rows.jsonl:2": "Two."}, [])


def test_a_prepared_corpus_gives_its_articles(tmp_path, articles):
    prepare([Document("a", PROSE, ("Café reopens",))], tmp_path / "prepared")
    assert articles(tmp_path / "prepared") == ({"a": PROSE}, [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n", "empty"),
        ("a.png", b"\x89PNG\0\0", "binary"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0\0", "Office"),
        ("a.epub", zipped({"META-INF/container.xml": "<a/>"}), "EPUB"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<a/>"}), "OpenDocument"),
        ("a.pptx", zipped({"ppt/presentation.xml": "<a/>"}), "PowerPoint"),
        ("renamed.docx", zipped({"xl/workbook.xml": "<a/>"}), "Excel"),
        ("a.docx", zipped({"notes.txt": "Hello"}), "Word"),
        ("a.html", "<div>" * 3000 + "Hello", "nested"),
        ("a.txt", b"\xef\xbb\xbf" + bytes(range(1, 256)), "line 3"),
        ("a.rtf", rb"{\rtf1 Hello}", "Rich Text"),
        ("a.csv", b"id,text\n", "rows"),
        ("a.md", b"```\ncode\n```", "prose"),
        ("a.pdf", FORMS["report.pdf"][:200], "PDF"),
        ("a.pdf", pdf_file([]), "OCR"),
        ("a.docx", b"Hello", "Word"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_with_its_cause(write, articles, name, content, cause):
    found, (error,) = articles(path := write(name, content))
    assert not found
    assert error.startswith(str(path))
    assert cause in error


def test_a_missing_file_and_an_empty_folder_are_errors(tmp_path, articles):
    missing, empty = articles(tmp_path / "gone.txt", tmp_path)[1]
    assert missing.startswith(f"{tmp_path / 'gone.txt'} ") and empty.startswith(f"{tmp_path} ")


def test_a_missing_library_names_the_extra(write, articles, monkeypatch):
    monkeypatch.setitem(sys.modules, "pdfplumber", None)
    assert 'pip install ".[documents]"' in articles(write("a.pdf", FORMS["report.pdf"]))[1][0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "a" * 101, "101"),
        ("a.txt", "a" * 1001, "MB"),
        ("a.jsonl", " " * 1001, "line"),
        ("a.jsonl.gz", gzip.compress((" " * 99 + "\n").encode() * 110_000), "100 times"),
    ],
    ids=["document", "file", "line", "expansion"],
)
def test_what_is_past_a_limit_is_refused(write, articles, monkeypatch, name, content, cause):
    monkeypatch.setattr(checks, "MAX_CHARACTERS", 100)
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    (error,) = articles(path := write(name, content))[1]
    assert str(path) in error and cause in error
