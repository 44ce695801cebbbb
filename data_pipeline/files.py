"""Reads users' files as text, and writes files so that a crash never leaves half of one."""

import bz2
import contextlib
import gzip
import io
import itertools
import json
import lzma
import os
import re
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import filelock
from bs4.dammit import EncodingDetector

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
_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")
# A byte that is not UTF-8 is decoded as a lone surrogate, and then read as Windows-1252.
_STRAY = re.compile("[\udc80-\udcff]")
_AS_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(128, 256)}
# Windows-1252 lacks these five bytes, and its languages have no four accented letters in a row.
_NOT_WINDOWS = re.compile("[\udc81\udc8d\udc8f\udc90\udc9d]|[\udcc0-\udcff]{4}")


def decode(data: bytes, name: str, encoding: str | None = None, first_line: int = 1) -> str:
    """The text in `data`, which came from `name`."""
    return "".join(_decoded(io.BufferedReader(io.BytesIO(data)), name, encoding, first_line))


def _decoded(file: Any, name: str, encoding: str | None, line: int = 1) -> Iterator[str]:
    """Blocks of whole lines, in the encoding of a byte-order mark, or `encoding`, or UTF-8."""
    mark = file.peek(4)[:4]
    rest, marked = EncodingDetector.strip_byte_order_mark(mark.ljust(4, b" "))
    file.read(4 - len(rest))
    # Python refuses UTF-16 and UTF-32 that have no mark, unless it is told their byte order.
    codec = marked or re.sub(r"(?i)^utf[-_]?(16|32)$", r"utf-\1-le", encoding or "utf-8")
    errors = "surrogateescape" if codec == "utf-8" and not encoding else "replace"
    warned = False

    def place(found: re.Match[str]) -> str:
        return f"{name} line {line - 1 + len(_LINE.findall(found.string, 0, found.end()))}"

    with io.TextIOWrapper(file, codec, errors, newline="") as stream:
        while block := stream.read(_BLOCK):
            block += stream.readline(MAX_BYTES + 1)
            check_size(len(block) - block.rfind("\n", 0, -1) - 1, f"a line of {name}")
            if "\0" in block:
                raise UserError(f"{name} is a binary file: expected text")
            if found := _NOT_WINDOWS.search(block):
                raise UserError(f"{place(found)} is not UTF-8 or Windows-1252: give `encoding`")
            if found := _STRAY.search(block):
                doubt = "is not UTF-8: read the stray bytes as Windows-1252 (`encoding` chooses)"
                block = block.translate(_AS_WINDOWS)
            elif found := re.search("\ufffd", block) if errors == "replace" else None:
                doubt = f"has U+FFFD where it could not be read as {codec}: check `encoding`"
            if found and not warned:
                warned = True
                warnings.warn(f"{place(found)} {doubt}", InputWarning, stacklevel=1)
            line += block.count("\n")
            yield block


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
    """The lines of a file of any size, each with its LF, CRLF or CR."""
    name = name or str(path)
    with opened(path, name) as file:
        for block in _decoded(file, name, encoding):
            _check_expansion_so_far(file, path, name)
            yield from split_lines(block)


def split_lines(text: str) -> Iterator[str]:
    """Unlike `str.splitlines`, this leaves a form feed or U+2028 inside its line."""
    return (line[0] for line in _LINE.finditer(text))


def as_rows(lines: Iterable[str]) -> Iterator[str]:
    """The rows of a file with a row a line. Where line feeds end them, a lone CR ends none."""
    ahead, lines = itertools.tee(lines)
    has_feeds = any(line.endswith("\n") for line, _ in itertools.pairwise(ahead))
    del ahead  # or it would keep every line
    parts = []
    for line in lines:
        parts.append(line)
        if line.endswith("\n") or not has_feeds:
            yield "".join(parts)
            parts.clear()
    if parts:
        yield "".join(parts)


@contextlib.contextmanager
def opened(path: Path, name: str) -> Iterator[Any]:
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


def _check_expansion_so_far(file: Any, path: Path, name: str) -> None:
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
