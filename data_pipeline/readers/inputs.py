"""What every reader is given: files, and the user's options."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from data_pipeline import files
from data_pipeline.errors import InputWarning, UserError

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_PUBLISHERS = {"cnn": "cnn", "dailymail": "dm", "dm": "dm"}
STANDARD_INPUT = "-"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. Each field is the flag of its name.

    Attributes:
        article_column: The column of articles, where it has none of the usual names.
        highlights_column: The same for summaries. Several, as in `a,b`, are each a reference.
        url_lists: The folder of the official URL lists that split `.story` files.
        tfds_dir: TensorFlow Datasets' data folder.
        encoding: That of the text files, if they are not UTF-8 or Windows-1252.
        highlights_list: Whether a list of summaries holds the `sentences` of one or `references`.
    """

    article_column: str | None = None
    highlights_column: str | None = None
    url_lists: str | None = None
    tfds_dir: str | None = None
    encoding: str | None = None
    highlights_list: str | None = None

    def __post_init__(self) -> None:
        if self.highlights_list not in (None, "sentences", "references"):
            raise UserError(
                f"`highlights_list` is {self.highlights_list!r}: expected sentences or references"
            )
        try:
            b"a".decode(self.encoding or "utf-8", "replace")
        except (LookupError, ValueError):
            raise UserError(
                f"`encoding` is {self.encoding!r}: expected a name such as utf-8 or cp1252"
            ) from None


DEFAULTS = ReadOptions()


@dataclass(frozen=True, slots=True)
class File:
    """A file of a source.

    Attributes:
        folder: Where the source lies on disk.
        origin: What the user calls that folder, which may be an unpacked archive.
        place: The file's path below it.
        encoding: That of its text, if the user gave one.
    """

    folder: Path
    origin: Path
    place: str
    encoding: str | None = None

    def __str__(self) -> str:
        return "standard input" if self.place == STANDARD_INPUT else str(self.origin / self.place)

    @property
    def path(self) -> Path:
        return self.folder / self.place

    @property
    def name(self) -> str:
        """The last part of `place`, without a suffix of compression."""
        name = self.place.rpartition("/")[2]
        stem, dot, suffix = name.rpartition(".")
        return stem if (dot + suffix).lower() in files.COMPRESSIONS else name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def split(self) -> str | None:
        """The split that its name says, or else its folder's."""
        return _nearest(SPLIT_NAMES, [self.name]) or self.folder_split

    @property
    def folder_split(self) -> str | None:
        """The split that the nearest folder inside the source is named for."""
        return _nearest(SPLIT_NAMES, self.place.split("/")[:-1])

    def is_named(self, pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, self.name, re.IGNORECASE | re.DOTALL)

    def ready(self, options: ReadOptions) -> "File":
        """This file, to be read as `options` say, unless it expands past the limit."""
        files.check_compressed(self.path, str(self))
        return replace(self, encoding=options.encoding)

    def check_expansion(self, size: int) -> None:
        files.check_expansion(size, self.path.stat().st_size, str(self))

    def data(self) -> bytes:
        return files.read_bytes(self.path, str(self))

    def text(self) -> str:
        return files.read_text(self.path, str(self), self.encoding)

    def lines(self) -> Iterator[str]:
        return files.read_lines(self.path, str(self), self.encoding)


@dataclass(frozen=True)
class Source:
    """Files of one format, to be read together.

    Attributes:
        files: Those that hold articles.
        companions: Those that go with them, such as their summaries.
        paired: Whether summaries are wanted, or articles alone.
        on_error: Takes the error of a bad row, so that the rest can go on. Else it is raised.
    """

    files: Sequence[File]
    companions: Sequence[File]
    options: ReadOptions
    paired: bool
    on_error: Callable[[UserError], None] | None = None


class RowError(UserError):
    """The error of one row, which would have been the document `id`."""

    def __init__(self, message: str, id: str) -> None:
        super().__init__(message)
        self.id = id


def publisher_of(place: str) -> str:
    """`cnn` or `dm` if a path or URL says which, else nothing."""
    return _nearest(_PUBLISHERS, re.split(r"[/\\]", place)) or ""


def warn_of(what: str, things: Sequence[object]) -> None:
    """Warns once about any number of `things`, and names the first few."""
    if things:
        listing = ", ".join(map(str, things[:3])) + (", ..." if len(things) > 3 else "")
        warnings.warn(f"{what}: {len(things):,} ({listing})", InputWarning, stacklevel=2)


def _nearest(meanings: dict[str, str], parts: Sequence[str]) -> str | None:
    """What the words of the last part mean, of those parts whose words mean exactly one thing."""
    for part in reversed(parts):
        found = {meanings[word] for word in re.findall("[a-z]+", part.lower()) if word in meanings}
        if len(found) == 1:
            return found.pop()
    return None
