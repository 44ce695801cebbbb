"""The prepared corpus: tokenized once, never changed, and read by index from disk.

It is a folder with `corpus.json` (versions, counts, fingerprint) and `rows.sqlite` (`SCHEMA`).
Nothing in it depends on a model's vocabulary or lengths.
"""

import contextlib
import functools
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from data_pipeline.errors import UserError, check_format
from data_pipeline.files import read_record
from data_pipeline.text import Text
from data_pipeline.text.tokenizer import TOKENIZER_VERSION

FORMAT_VERSION = 1
MANIFEST = "corpus.json"
MANIFEST_KEYS = {"tokenizer", "bytes", "fingerprint", "has_splits"}
DATABASE = "rows.sqlite"

# The short columns have a table of their own, so that listing a split reads none of the text.
SCHEMA = """
CREATE TABLE rows (
    number INTEGER PRIMARY KEY, split TEXT, id TEXT, publisher TEXT,
    article_length INTEGER, summary_length INTEGER, digest BLOB
);
CREATE TABLE texts (
    number INTEGER PRIMARY KEY, source TEXT,
    tokens TEXT,                        -- joined by spaces
    spans BLOB, sentence_ends BLOB,     -- little-endian int32
    summaries TEXT, summary_tokens TEXT, labels TEXT    -- JSON
);
CREATE TABLE words (publisher TEXT, word TEXT, count INTEGER);  -- of the training split
"""


@dataclass(frozen=True)
class Row:
    """An article of a prepared corpus.

    Attributes:
        references: Its summaries as they were given.
        reference_tokens: The same, each as a list of sentences of tokens.
        labels: The corpus's own label for each sentence, if it has them.
    """

    id: str
    publisher: str
    article: Text
    references: list[str]
    reference_tokens: list[list[list[str]]]
    labels: list[int] | None


class Corpus:
    """A prepared corpus, opened for reading."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        for name in (MANIFEST, DATABASE):
            if not (self.folder / name).exists():
                raise UserError(f"{self.folder / name} is missing: prepare the corpus again")
        self.manifest = read_record(self.folder / MANIFEST)
        check_format(f"the corpus {folder}", self.manifest.get("format"), FORMAT_VERSION)
        if not self.manifest.keys() >= MANIFEST_KEYS:
            raise UserError(f"{self.folder / MANIFEST} is damaged: prepare it again")
        check_format(f"the tokenizer of {folder}", self.manifest["tokenizer"], TOKENIZER_VERSION)
        database = self.folder / DATABASE
        if database.stat().st_size != self.manifest["bytes"]:
            raise UserError(f"{database} is cut short or changed: prepare the corpus again")
        # Threads that share a cached statement get each other's rows on Python 3.12 and 3.13.
        self._database = sqlite3.connect(
            f"{database.resolve().as_uri()}?immutable=1",
            uri=True,
            check_same_thread=False,
            cached_statements=0,
        )
        self._database.execute("PRAGMA temp_store = MEMORY")  # so that reading needs no free disk

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Corpus, (self.folder,)  # a worker process opens it anew

    @property
    def fingerprint(self) -> str:
        """The same for the same rows in the same order, wherever they were prepared."""
        return self.manifest["fingerprint"]

    @property
    def has_splits(self) -> bool:
        """False if the source named no splits, and `prepare` drew them."""
        return self.manifest["has_splits"]

    @property
    def is_synthetic(self) -> bool:
        """Whether it is the made-up news of `--data=demo`."""
        return list(self.query("SELECT DISTINCT publisher FROM rows")) == [("demo",)]

    def split(self, name: str | None) -> "Split":
        """The rows of `train`, `validation` or `test`; every row for None."""
        listing = self.query(
            "SELECT number, publisher, article_length, summary_length FROM rows "
            "WHERE ?1 IS NULL OR split = ?1 ORDER BY number",
            name,
        )
        kinds = [("number", int), ("publisher", object), ("article", int), ("summary", int)]
        with self._reading():
            return Split(self, np.fromiter(listing, kinds))

    def check_split(self, name: str, advice: str) -> None:
        """Refuses a corpus whose source named only other splits, perhaps unwittingly."""
        found = [split for (split,) in self.query("SELECT DISTINCT split FROM rows ORDER BY 1")]
        if self.has_splits and name not in found:
            raise UserError(
                f"{self.manifest.get('source') or self.folder} has no {name} rows, only "
                f"{' and '.join(found)}, as a word in a file's name chooses its split (so does a "
                f"folder's name, or a split column): {advice}"
            )

    def row(self, number: int) -> Row:
        with self._reading():
            ((row_id, publisher, source, tokens, spans, ends, *lists),) = self._database.execute(
                "SELECT id, publisher, source, tokens, spans, sentence_ends, summaries, "
                "summary_tokens, labels FROM rows JOIN texts USING (number) WHERE number = ?",
                [number],
            )
            article = Text(
                source,
                str.split(tokens, " ") if tokens else [],
                np.frombuffer(spans, "<i4").reshape(-1, 2),
                np.frombuffer(ends, "<i4").tolist(),
                raw=json.loads(lists[-1]) is None,  # labels come with their own sentences
            )
            return Row(row_id, publisher, article, *map(json.loads, lists))

    def query(self, sql: str, *parameters: object) -> Iterator[Any]:
        with self._reading():
            yield from self._database.execute(sql, parameters)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            raise UserError(f"{self.folder} is damaged ({error}): prepare it again") from None


@dataclass(frozen=True, eq=False)
class Split:
    """Some rows of a corpus, as a sequence. Their lengths and publishers are in memory."""

    corpus: Corpus
    listing: NDArray[np.void]

    def __len__(self) -> int:
        return len(self.listing)

    def __getitem__(self, index: int) -> Row:
        return self.corpus.row(int(self.numbers[index]))

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    @property
    def numbers(self) -> NDArray[np.int64]:
        """Each row's place in the whole corpus."""
        return self.listing["number"]

    @property
    def article_lengths(self) -> NDArray[np.int64]:
        return self.listing["article"]

    @property
    def summary_lengths(self) -> NDArray[np.int64]:
        """In tokens, of the first reference."""
        return self.listing["summary"]

    @functools.cached_property
    def publishers(self) -> NDArray[np.str_]:
        return self.listing["publisher"].astype(str)

    def ids(self) -> list[str]:
        every = dict(self.corpus.query("SELECT number, id FROM rows"))
        return [every[number] for number in self.numbers.tolist()]

    def select(self, which: NDArray[Any]) -> "Split":
        """The rows at these indexes, or where this mask is true."""
        return Split(self.corpus, self.listing[which])

    def sample(self, count: int | None, seed: int = 0) -> "Split":
        """A seeded random `count` of the rows, in their order; all if there are no more."""
        if count is None or count >= len(self):
            return self
        return self.select(np.sort(np.random.default_rng(seed).permutation(len(self))[:count]))

    def usable(self) -> "Split":
        """The rows that have both an article and a summary."""
        return self.select((self.article_lengths > 0) & (self.summary_lengths > 0))
