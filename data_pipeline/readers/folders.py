"""Lists the files of a source."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from data_pipeline.corpus import DATABASE
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import File

OnError = Callable[[UserError], None]

# What systems and editors leave beside a user's files.
_LITTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


def stop(error: UserError) -> None:
    raise error


def is_prepared(path: Path) -> bool:
    return (path / DATABASE).is_file()


def walk(path: Path, on_error: OnError = stop, origin: Path | None = None) -> Iterator[File]:
    """The file at `path`, or those below it in sorted order, less hidden and prepared ones."""

    def below(prefix: str, parents: frozenset[Path]) -> Iterator[File]:
        folder = path / prefix
        if folder.resolve() in parents:  # a link back up
            return
        try:
            names = sorted(os.listdir(folder))  # noqa: PTH208 (strings are a tenth of the memory)
        except OSError as error:
            on_error(UserError(f"cannot read {folder}: {error.strerror}"))
            return
        for name in names:
            if name.startswith(_LITTER):
                continue
            if not (folder / name).is_dir():
                yield File(path, origin or path, prefix + name)
            elif not is_prepared(folder / name):
                yield from below(f"{prefix}{name}/", parents | {folder.resolve()})

    if path.is_dir():
        yield from below("", frozenset())
    elif path.exists():
        yield File(path.parent, path.parent, path.name)
    else:
        on_error(UserError(f"{path} does not exist: expected a file or folder"))
