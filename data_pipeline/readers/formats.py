"""The table of formats. A new one is a reader and a row."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from data_pipeline.documents import Document
from data_pipeline.readers import messages, prose
from data_pipeline.readers.datasets import duc, neuralsum, pointer_generator, stories
from data_pipeline.readers.inputs import File, Source
from data_pipeline.readers.tables import csv_rows, json_rows, parallel_files, parquet_rows
from data_pipeline.readers.tables.columns import table


class Format(NamedTuple):
    """How to know a format's files, and read them. Patterns ignore letter case.

    Attributes:
        files: The pattern of the names of files that hold articles.
        companions: The same for the files that go with them.
        start: The pattern of a file's first bytes, for one whose name says nothing.
        corpus: Whether it has summaries, and so may be `--data`.
        alone: Whether a file of such a name is in this format even without its companions.
    """

    name: str
    read: Callable[[Source], Iterator[Document]]
    files: str
    companions: str = ""
    start: bytes = b""
    corpus: bool = True
    alone: bool = True


def _document(name: str, text_of: Callable[[File], str], files: str, start: bytes = b"") -> Format:
    return Format(name, prose.single(text_of), files, start=start, corpus=False)


# Where a folder holds several, the earliest is its corpus.
FORMATS = (
    Format("DUC", duc.read_nist, duc.ARTICLES, duc.HEADLINES),
    Format("DUC", duc.read_rush, duc.RUSH_INPUT, duc.RUSH_HEADLINES, alone=False),
    Format(".story", stories.read, r".*\.story", stories.URL_LISTS),
    Format(".jsonl", table(json_rows.read, has_header=False), json_rows.LINES),
    Format(".parquet", table(parquet_rows.read), r".*\.parquet", start=b"PAR1"),
    Format("parallel", parallel_files.read, parallel_files.BY_SUFFIX, parallel_files.TARGETS),
    Format(
        "parallel", parallel_files.read, parallel_files.BY_WORD, parallel_files.TARGETS, alone=False
    ),
    Format(".summary", neuralsum.read, r".*\.summary"),
    Format(".csv, .tsv", table(csv_rows.read), r".*\.[ct]sv"),
    Format(".bin", pointer_generator.read, r".*\.bin", "vocab"),
    Format(".json", table(json_rows.read, has_header=False), r".*\.json", start=rb'(\[\s*)?\{\s*"'),
    _document("Markdown", prose.markdown, r".*\.(md|markdown)"),
    _document("HTML", prose.web_page, r".*\.x?html?", b"<!doctype html|<html"),
    _document("PDF", prose.pdf, r".*\.pdf", b"%PDF-"),
    _document("Word", prose.word, r".*\.docx", b"PK\x03\x04"),
    _document("e-mail", messages.mail, r".*\.eml"),
    _document("subtitles", messages.subtitles, r".*\.(vtt|srt)", messages.SUBTITLES_START),
)
TEXT = _document("text", prose.plain, ".*")
