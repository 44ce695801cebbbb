"""Reads JSON Lines from a pipe as they arrive, without waiting for its end."""

import contextlib
import io
import json
import select
from collections.abc import Callable, Iterator

from data_pipeline import files
from data_pipeline.readers.inputs import ReadOptions
from data_pipeline.readers.tables.columns import candidates

_CHUNK = 1 << 16


def is_row(line: bytes, options: ReadOptions) -> bool:
    """Whether a first line is a row with an article, and not a whole table or other text."""
    try:
        row = json.loads(line, strict=False)
    except (RecursionError, ValueError):
        return False
    columns = candidates("article", row, options) if isinstance(row, dict) else []
    return bool(columns) and not isinstance(row[columns[0]], dict)


def lines(stream: io.BufferedIOBase, name: str, on_wait: Callable[[], None]) -> Iterator[bytes]:
    """Each line of `stream` with its end. `on_wait` is called before a read that may block."""
    rest = bytearray()
    while True:
        if not _is_ready(stream):
            on_wait()
        if not (chunk := stream.read1(_CHUNK)):
            break
        *ends, start = chunk.split(b"\n")
        for end in ends:
            yield bytes(rest + end) + b"\n"
            rest.clear()
        rest += start
        files.check_size(len(rest), name)
    if rest:
        yield bytes(rest)


def _is_ready(stream: io.BufferedIOBase) -> bool:
    with contextlib.suppress(OSError):  # not every stream can be asked
        return bool(select.select([stream], [], [], 0)[0])
    return False
