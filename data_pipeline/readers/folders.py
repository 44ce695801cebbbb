"""Lists the files of a source."""

# os.path answers False where pathlib raises for want of permission.
# ruff: noqa: PTH110, PTH112, PTH113

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from data_pipeline.corpus import DATABASE, MANIFEST, MANIFEST_KEYS
from data_pipeline.errors import UserError
from data_pipeline.files import read_record
from data_pipeline.readers.inputs import File
from data_pipeline.run_layout import RunLayout

OnError = Callable[[UserError], None]

# What systems and editors leave beside a user's files.
_LITTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_LONGEST_MANIFEST = 10_000


def is_prepared(path: Path) -> bool:
    """Whether it has either file of a prepared corpus. A user's rows may be `corpus.json` too."""
    if os.path.isfile(path / DATABASE):
        return True
    try:
        small = (path / MANIFEST).stat().st_size < _LONGEST_MANIFEST
        return small and read_record(path / MANIFEST).keys() >= MANIFEST_KEYS
    except (OSError, UserError):
        return False


def _is_output(folder: Path) -> bool:
    """Whether it is a prepared corpus or a training run, which may lie inside their source."""
    return is_prepared(folder) or os.path.isfile(RunLayout(folder).architecture_file)


def is_pipe(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def stop(error: UserError) -> None:
    raise error


def walk(path: Path, on_error: OnError = stop, origin: Path | None = None) -> Iterator[File]:
    """The file at `path`, or those below it in sorted order, less hidden ones and our own."""

    def below(prefix: str, parents: frozenset[Path]) -> Iterator[File]:
        folder = path / prefix
        try:
            with os.scandir(folder) as entries:
                names = sorted(e.name for e in entries if not e.name.startswith(_LITTER))
        except OSError as error:
            on_error(UserError(f"cannot read {folder}: {error.strerror}"))
            return
        if not names and not prefix:
            on_error(UserError(f"{origin or path} is empty: expected files in it"))
        parents |= {folder.resolve()}  # a link may lead back up
        for name in names:
            entry = folder / name
            if os.path.isfile(entry):
                yield File(path, origin or path, prefix + name)
            elif not os.path.isdir(entry):
                on_error(UserError(f"cannot read {entry}: expected a file or folder"))
            elif not _is_output(entry) and entry.resolve() not in parents:
                yield from below(f"{prefix}{name}/", parents)

    if os.path.isdir(path):
        yield from below("", frozenset())
    elif os.path.isfile(path):
        yield File(path.parent, path.parent, path.name)
    else:
        state = "is a pipe or device" if is_pipe(path) else "does not exist"
        on_error(UserError(f"{path} {state}: expected a file or folder"))
