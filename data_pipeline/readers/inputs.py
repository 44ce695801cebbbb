"""What every reader is given: files, and the user's options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from data_pipeline import files
from data_pipeline.errors import UserError

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. Each field is the flag of its name.

    Attributes:
        article_column: The column of articles, where it has none of the usual names.
        highlights_column: The same for summaries.
        url_lists: The folder of the official URL lists that split `.story` files.
        tfds_dir: TensorFlow Datasets' data folder.
    """

    article_column: str | None = None
    highlights_column: str | None = None
    url_lists: str | None = None
    tfds_dir: str | None = None


DEFAULTS = ReadOptions()


@dataclass(frozen=True, slots=True)
class File:
    """A file of a source.

    Attributes:
        folder: Where the source lies on disk.
        origin: What the user calls that folder, which may be an unpacked archive.
        place: The file's path below it.
    """

    folder: Path
    origin: Path
    place: str

    def __str__(self) -> str:
        return str(self.origin / self.place)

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
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def split(self) -> str | None:
        """The split that its name says, or else the nearest folder's inside the source."""
        for part in reversed(self.place.lower().split("/")):
            named = {SPLIT_NAMES.get(word) for word in re.findall("[a-z]+", part)} - {None}
            if len(named) > 1:
                raise UserError(f"{self} is named for {len(named)} splits: expected one or none")
            if named:
                return named.pop()
        return None

    def text(self) -> str:
        return files.read_text(self.path, str(self))

    def lines(self) -> Iterator[str]:
        return files.read_lines(self.path, str(self))
