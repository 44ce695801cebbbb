"""Reads users' files as text, and writes files so that a crash never leaves half of one."""

import bz2
import contextlib
import gzip
import json
import logging
import lzma
import os
import re
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import filelock
from bs4 import UnicodeDammit

from data_pipeline.errors import InputWarning, UserError

MAX_BYTES = 50_000_000  # of a line, or of a file that is read whole
MAX_EXPANSION = 100  # prose compresses to about a quarter
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
LOCK = ".lock"
PARTIAL = ".partial-"  # starts the name of whatever is still being written
# What zipfile, and NumPy or JSON behind it, raise on a file that is cut short or overwritten.
ZIP_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError),
    *(KeyError, TypeError, ValueError),
)

_HARMLESS_BYTES = 10_000_000
_BLOCK = 8_000_000
_NAME_IT = "save it as UTF-8, or give `encoding`"
_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # `decode` says it, with the file's name


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text in `data`, which came from `name`. Without an `encoding`, one is guessed."""
    if not data:
        return ""
    if encoding:
        text = data.decode(encoding, "replace").removeprefix("\ufeff")
        doubt = "\ufffd" in text and f"has U+FFFD where it could not be read as {encoding}"
    else:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
        text, guess = decoded.unicode_markup or "", decoded.original_encoding
        if decoded.contains_replacement_characters and "\0" not in text:
            raise UserError(f"{name} has bytes of no known encoding: {_NAME_IT}")
        sure = guess in ("utf-8", decoded.detector.sniffed_encoding)  # the latter from its mark
        doubt = not sure and f"is not UTF-8, and was read as {guess}: if that is wrong, {_NAME_IT}"
    if "\0" in text:
        raise UserError(f"{name} is a binary file: expected text")
    if doubt:
        warnings.warn(f"{name} {doubt}", InputWarning, stacklevel=1)
    return text


def read_text(path: Path, name: str | None = None, encoding: str | None = None) -> str:
    """The text of a file, which messages call `name`."""
    return decode(read_bytes(path, name), name or str(path), encoding)


def read_record(path: Path) -> dict[str, Any]:
    """A JSON object that we stored."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (RecursionError, TypeError, ValueError):
        raise UserError(f"{path} is damaged: expected a JSON object") from None


def read_bytes(path: Path, name: str | None = None) -> bytes:
    name = name or str(path)
    with opened(path, name) as file:
        data = file.read(MAX_BYTES + 1)
    check_size(len(data), name)
    return data


def read_lines(path: Path, name: str | None = None, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, each with its LF, CRLF or CR.

    It is decoded in blocks that end at a line feed, so UTF-16 must fit in one.
    """
    name = name or str(path)
    with opened(path, name) as file:
        while block := file.read(_BLOCK):
            rest = file.readline(MAX_BYTES + 1)
            check_size(len(block) - block.rfind(b"\n") - 1 + len(rest), f"a line of {name}")
            _check_expansion_so_far(file, path, name)
            if rest and b"\0" in block:
                raise UserError(f"{name} is a binary file, or UTF-16 over 8 MB: expected UTF-8")
            yield from (line[0] for line in _LINE.finditer(decode(block + rest, name, encoding)))


@contextlib.contextmanager
def opened(path: Path, name: str) -> Iterator[BinaryIO]:
    """A file's bytes, decompressed if its name says so."""
    try:
        with COMPRESSIONS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"cannot read {name}: {getattr(error, 'strerror', '') or error}") from None


def check_compressed(path: Path, name: str) -> None:
    """Reads a compressed file through, so that it is refused before any work on its rows."""
    if path.suffix.lower() in COMPRESSIONS:
        with opened(path, name) as file:
            while file.read(_BLOCK):
                _check_expansion_so_far(file, path, name)


def _check_expansion_so_far(file: BinaryIO, path: Path, name: str) -> None:
    if path.suffix.lower() in COMPRESSIONS:
        check_expansion(file.tell(), os.lseek(file.fileno(), 0, os.SEEK_CUR), name)


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB: split it")


def check_expansion(size: int, packed_size: int, name: str) -> None:
    """Refuses compressed data that gives more than any real text would."""
    if size > max(_HARMLESS_BYTES, MAX_EXPANSION * packed_size):
        raise UserError(
            f"{name} expands past the limit of {MAX_EXPANSION} times its size: "
            "unpack it yourself if that is meant"
        )


@contextlib.contextmanager
def replacing(path: Path, *, salvage: bool = False) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` once it is whole and on disk.

    With `salvage`, what was written there is left in place after Ctrl-C, as it is after a kill.
    """
    partial = path.with_name(PARTIAL + path.name)
    try:
        with naming(path):
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        if not (salvage and isinstance(error, KeyboardInterrupt)):
            partial.unlink(missing_ok=True)
        raise


@contextlib.contextmanager
def new_folder(folder: Path, *, last: str = "") -> Iterator[Path]:
    """Gives a hidden folder to fill, which becomes `folder` once it is whole.

    An empty `folder` that exists may be a mount or the working directory, so it stays and the
    entries are moved into it. The one named `last`, which marks it as whole, goes last.
    """
    _check_free(folder)
    target = folder.resolve()
    home = target if target.exists() else target.parent
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home, prefix=PARTIAL) as scratch:
        partial = Path(scratch, target.name)
        partial.mkdir()
        yield partial
        _check_free(folder)  # another process may have filled it since
        if home != target:
            partial.rename(target)
        else:
            for entry in sorted(partial.iterdir(), key=lambda entry: entry.name == last):
                entry.rename(target / entry.name)


def is_free(folder: Path) -> bool:
    """Whether it is missing, or holds nothing but unfinished writes."""
    inside = folder.iterdir() if folder.is_dir() else ()
    return not folder.is_file() and all(path.name.startswith(PARTIAL) for path in inside)


def _check_free(folder: Path) -> None:
    if not is_free(folder):
        raise UserError(f"{folder} is already in use: expected a new or empty folder")


def hold(folder: Path, refusal: str) -> contextlib.AbstractContextManager:
    """Makes `folder` and locks it until the block ends, unless another process has."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(refusal) from None


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Adds `path` to a failure that names no file, as a write to a full disk does."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or path
        raise
