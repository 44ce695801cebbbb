"""Reads users' files as text, and writes files so that a crash never leaves half of one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from data_pipeline.errors import UserError


def decode(data: bytes, name: str) -> str:
    """The text in `data`, which came from `name`."""
    if not data:
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise UserError(f"{name} is a binary file: expected text")
    return text


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), str(path))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` once it is whole and on disk."""
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
