"""Reads articles to summarize: each file by itself, and with no need of summaries."""

import codecs
import contextlib
import dataclasses
import functools
import itertools
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from data_pipeline import files
from data_pipeline.corpus import Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers import archives, streams
from data_pipeline.readers.checks import checked
from data_pipeline.readers.folders import OnError, is_pipe, is_prepared, walk
from data_pipeline.readers.formats import FORMATS, TEXT, Format
from data_pipeline.readers.inputs import STANDARD_INPUT, File, ReadOptions, Source
from data_pipeline.readers.tables import columns, json_rows


def read_documents(
    paths: Sequence[str],
    options: ReadOptions,
    on_error: OnError,
    on_wait: Callable[[], None] = lambda: None,
) -> Iterator[Document]:
    """The documents in files, folders, archives, corpora and `-`, which is standard input.

    A file's document has the file's name as its id, or its path if an earlier one had that name.
    A file or a row that cannot be read goes to `on_error`, and the rest go on. JSON Lines from a
    pipe are given as they arrive, and `on_wait` is called whenever the next has not.
    """
    names: set[str] = set()

    def read(found: Iterable[File], unpack: bool) -> Iterator[Document]:
        for file in found:
            with _reporting(on_error):
                if unpack and file.is_named(archives.NAMES):
                    with archives.unpacked([file]) as members:
                        yield from read(members, unpack=False)
                    continue
                for document in _read_file(file, options, on_error):
                    taken = document.id == file.place and file.place in names
                    yield dataclasses.replace(document, id=str(file)) if taken else document
                names.add(file.place)

    def piped(path: str) -> Iterator[Document]:
        with contextlib.ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="deats-"))
            copy = File(Path(scratch), Path(path).parent, Path(path).name)
            standard = path == STANDARD_INPUT
            stream: Any = (
                sys.stdin.buffer if standard else stack.enter_context(Path(path).open("rb"))
            )
            lines = streams.lines(stream, str(copy), on_wait)
            first = next(lines, b"")
            lines = itertools.chain([first], lines)
            if streams.is_row(first, options):
                yield from _read_rows(lines, copy, Source([], [], options, False, on_error))
            else:
                _copy(lines, copy)  # a pipe can be read only once
                yield from read([copy], unpack=False)

    for path in paths:
        with _reporting(on_error):
            if is_prepared(Path(path)):
                yield from (Document(r.id, r.article.source) for r in Corpus(path).split(None))
            elif path == STANDARD_INPUT or is_pipe(Path(path)):
                yield from piped(path)
            else:
                yield from read(walk(Path(path), on_error), unpack=True)


@contextlib.contextmanager
def _reporting(on_error: OnError) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        on_error(error)


def _read_rows(lines: Iterable[bytes], file: File, source: Source) -> Iterator[Document]:
    decode = functools.partial(files.decode, name=str(file), encoding=source.options.encoding)
    records = json_rows.parse_lines(lines, str(file), json_rows.EXPECTED, decode)
    return checked(columns.documents(records, file.place, None, source, False), str(file))


def _copy(lines: Iterable[bytes], copy: File) -> None:
    with copy.path.open("wb") as file:
        for line in lines:
            file.write(line)
            files.check_size(file.tell(), str(copy))


def _read_file(file: File, options: ReadOptions, on_error: OnError) -> Iterator[Document]:
    with files.opened(file.path, str(file)) as stream:
        start = stream.read(1000)
    if not start:
        raise UserError(f"{file} is empty: expected text")
    failed: list[UserError] = []

    def skip(error: UserError) -> None:
        failed[:] = [error]
        on_error(error)

    source = Source([file.ready(options)], [], options, paired=False, on_error=skip)
    documents = checked(_format_of(file, start).read(source), str(file))
    if (first := next(documents, None)) is not None:
        yield from itertools.chain([first], documents)
    elif not failed:
        raise UserError(f"{file} has no rows: expected articles")


def _format_of(file: File, start: bytes) -> Format:
    start = start.removeprefix(codecs.BOM_UTF8).lstrip()
    named = [kind for kind in FORMATS if kind.alone and file.is_named(kind.files)]
    begun = [kind for kind in FORMATS if kind.start and re.match(kind.start, start, re.IGNORECASE)]
    return [*named, *begun, TEXT][0]
