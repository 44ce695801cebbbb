"""Unpacks zip and tar archives into a temporary folder, and never outside it."""

import contextlib
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from data_pipeline.errors import UserError
from data_pipeline.readers.folders import walk
from data_pipeline.readers.inputs import File

NAMES = r".*\.(zip|tar|tgz)"

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, ValueError)
_MEMBER_OVERHEAD = 512  # so that a million empty members count too


@contextlib.contextmanager
def unpacked(archives: Sequence[File]) -> Iterator[list[File]]:
    """The files inside `archives`, each named as though its archive were a folder."""
    with tempfile.TemporaryDirectory(prefix="deats-") as scratch:
        for archive in archives:
            try:
                _unpack(archive, Path(scratch, archive.place))
            except UserError:
                raise
            except (OSError, RuntimeError, *_DAMAGE) as error:  # zipfile's for a password
                raise UserError(f"cannot unpack {archive}: {error}") from None
        yield list(walk(Path(scratch), origin=archives[0].origin))


def _unpack(archive: File, folder: Path) -> None:
    total = 0
    for name, size, content in _members(archive):
        path = PureWindowsPath(name)  # which knows both kinds of slash
        if not path.parts or path.anchor or ".." in path.parts:
            raise UserError(f"{archive} holds {name!r}: expected only paths inside the archive")
        total += size + _MEMBER_OVERHEAD
        archive.check_expansion(total)
        target = folder.joinpath(*path.parts)
        target.parent.mkdir(parents=True, exist_ok=True)
        with content, target.open("wb") as copy:
            shutil.copyfileobj(content, copy)
    if not total:
        raise UserError(f"{archive} is empty: expected files in it")


def _members(archive: File) -> Iterator[tuple[str, int, IO[bytes]]]:
    if archive.is_named(r".*\.zip"):
        with zipfile.ZipFile(archive.path) as zipped:
            for entry in zipped.infolist():
                if not entry.filename.endswith("/"):  # `is_dir` fails on an empty name
                    with zipped.open(entry) as member_file:
                        yield entry.filename, entry.file_size, member_file
        return
    with tarfile.open(archive.path) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, member.size, content
            elif not member.isdir():
                raise UserError(f"{archive} holds the link {member.name!r}: expected only files")
