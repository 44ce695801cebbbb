"""Finds the reader for each file, and holds what it gives to the limits."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from data_pipeline import files
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers import columns, json_rows
from data_pipeline.readers.folders import OnError, walk
from data_pipeline.readers.inputs import DEFAULTS, ReadOptions


def read_corpus(source: str, options: ReadOptions = DEFAULTS) -> Iterator[Document]:
    """The documents of a corpus file or folder, each with its references."""
    found = [file for file in walk(Path(source)) if file.suffix == ".jsonl"]
    if not found:
        raise UserError(f"{source} holds no corpus: expected JSON Lines")
    for file in found:
        records = json_rows.read_lines(file, options)
        yield from columns.documents(records, file.place, file.split, options, True)


def read_documents(
    paths: Sequence[str], options: ReadOptions, on_error: OnError
) -> Iterator[Document]:
    """The documents to summarize in files, folders and `-`, which is standard input."""
    for path in paths:
        if path == "-":
            yield Document("-", files.decode(sys.stdin.buffer.read(), "standard input"))
            continue
        for file in walk(Path(path), on_error):
            try:
                if file.suffix == ".jsonl":
                    records = json_rows.read_lines(file, options)
                    yield from columns.documents(records, file.place, None, options, False)
                elif (text := file.text()).strip():
                    yield Document(file.place, text)
                else:
                    raise UserError(f"{file} is empty: expected text")
            except UserError as error:
                on_error(error)
