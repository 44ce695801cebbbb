"""Reads articles to summarize: each file by itself, and with no need of summaries."""

import codecs
import contextlib
import dataclasses
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from data_pipeline import files
from data_pipeline.corpus import Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers import archives
from data_pipeline.readers.checks import checked
from data_pipeline.readers.folders import OnError, is_pipe, is_prepared, walk
from data_pipeline.readers.formats import FORMATS, TEXT, Format
from data_pipeline.readers.inputs import STANDARD_INPUT, File, ReadOptions, Source


def read_documents(
    paths: Sequence[str], options: ReadOptions, on_error: OnError
) -> Iterator[Document]:
    """The documents in files, folders, archives, corpora and `-`, which is standard input.

    A file's document has the file's name as its id, or its path if an earlier one had that name.
    A file that cannot be read goes to `on_error`, and the rest go on.
    """
    names: set[str] = set()

    def read(found: Iterable[File], unpack: bool) -> Iterator[Document]:
        for file in found:
            with _reporting(on_error):
                if unpack and file.is_named(archives.NAMES):
                    with archives.unpacked([file]) as members:
                        yield from read(members, unpack=False)
                    continue
                for document in _read_file(file, options):
                    taken = document.id == file.place and file.place in names
                    yield dataclasses.replace(document, id=str(file)) if taken else document
                names.add(file.place)

    for path in paths:
        with _reporting(on_error):
            if is_prepared(Path(path)):
                yield from (Document(r.id, r.article.source) for r in Corpus(path).split(None))
            elif path == STANDARD_INPUT or is_pipe(Path(path)):
                with _copied(path) as copy:
                    yield from read([copy], unpack=False)
            else:
                yield from read(walk(Path(path), on_error), unpack=True)


@contextlib.contextmanager
def _reporting(on_error: OnError) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        on_error(error)


@contextlib.contextmanager
def _copied(pipe: str) -> Iterator[File]:
    """A file with what came through a pipe, which itself could be read only once."""
    with tempfile.TemporaryDirectory(prefix="deats-") as scratch:
        copy = File(Path(scratch), Path(pipe).parent, Path(pipe).name)
        with contextlib.ExitStack() as stack:
            standard = pipe == STANDARD_INPUT
            stream = sys.stdin.buffer if standard else stack.enter_context(Path(pipe).open("rb"))
            size = copy.path.write_bytes(stream.read(files.MAX_BYTES + 1))
        files.check_size(size, str(copy))
        yield copy


def _read_file(file: File, options: ReadOptions) -> Iterator[Document]:
    with files.opened(file.path, str(file)) as stream:
        start = stream.read(1000)
    if not start:
        raise UserError(f"{file} is empty: expected text")
    source = Source([file.ready(options)], [], options, paired=False)
    documents = checked(_format_of(file, start).read(source), str(file))
    if (first := next(documents, None)) is None:
        raise UserError(f"{file} has no rows: expected articles")
    yield first
    yield from documents


def _format_of(file: File, start: bytes) -> Format:
    start = start.removeprefix(codecs.BOM_UTF8).lstrip()
    named = [kind for kind in FORMATS if kind.alone and file.is_named(kind.files)]
    begun = [kind for kind in FORMATS if kind.start and re.match(kind.start, start, re.IGNORECASE)]
    return [*named, *begun, TEXT][0]
