"""Turns rows of named values into documents, whatever kind of table they came from."""

import collections
import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from data_pipeline.documents import SPLITS, Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.inputs import SPLIT_NAMES, File, ReadOptions, RowError, Source

Record = tuple[str, Mapping[str, Any] | UserError]  # its place, and its values or why it has none

# Of several in one table, the earliest here is read.
USUAL_NAMES = {
    "article": "article document text story content body dialogue full_text fulltext "
    "article_text source src input",
    "highlights": "highlights summary summaries abstract target tgt references reference "
    "highlight headline headlines output",
    "id": "id",
    "publisher": "publisher",
    "split": "split",
}
# A usual name may head something else, as `source` does a publisher and `target` a class. So a
# column is doubted if its cells have at most these characters, and an unread one's far more.
_DOUBTED_UP_TO = {"article": math.inf, "highlights": 12}
_FAR_MORE = 3
_LIST_MEANINGS = {"sentences": "the sentences of one summary", "references": "several references"}


def table(
    read_rows: Callable[[File, ReadOptions], Iterable[Record]], has_header: bool = True
) -> Callable[[Source], Iterator[Document]]:
    """A reader of corpora, made of a reader of one file's rows.

    Under a header, a missing column is the whole file's error and not each row's.
    """

    def read(source: Source) -> Iterator[Document]:
        for file in source.files:
            records = read_rows(file, source.options)
            yield from documents(records, file.place, file.split, source, has_header)

    return read


def candidates(role: str, names: Iterable[str], options: ReadOptions) -> list[str]:
    """The `names` that may be the column for `role`, the likeliest first."""
    asked = getattr(options, f"{role}_column", None)
    if not asked:
        return matching(USUAL_NAMES[role].split(), names)
    names = list(names)
    return matching([asked], names) or matching(_listed(role, asked), names)


def _listed(role: str, asked: str) -> list[str]:
    return asked.split(",") if role == "highlights" else [asked]


def matching(wanted: Iterable[str], names: Iterable[str]) -> list[str]:
    """The `names` that are `wanted` in any letter case and however spaced, in the order wanted."""
    spellings = collections.defaultdict(list)
    for name in names:
        spellings[_plain(name)].append(name)
    return [name for each in wanted for name in sorted(spellings[_plain(each)], key=each.__ne__)]


def documents(
    records: Iterable[Record], name: str, split: str | None, source: Source, has_header: bool = True
) -> Iterator[Document]:
    """The documents of the table `name`, which is read as `source` says."""
    rows = _Rows(name, split, source)
    for number, (place, row) in enumerate(records, 1):
        try:
            if isinstance(row, UserError):
                raise row
            yield rows.document(number, place, row)
        except UserError as error:
            if not source.on_error or (has_header and not rows.columns):
                raise
            ids = [] if isinstance(row, UserError) else [row[x] for x in matching(["id"], row)]
            label = _label(ids[0]) if ids else ""
            source.on_error(RowError(str(error), label or f"{name}:{number}"))
    rows.warn()


class _Rows:
    """Makes documents of one table's rows, and gathers what is to be said of the whole table."""

    def __init__(self, name: str, split: str | None, source: Source) -> None:
        self.name, self.split = name, split
        self.options, self.paired = source.options, source.paired
        self.columns: dict[str, list[str]] = {}  # the last row's
        self._known: dict[tuple[str, ...], dict[str, list[str]]] = {}
        self._sizes: collections.Counter[str] = collections.Counter()  # each column's characters
        self._count = 0
        self._lists: dict[str, str] = {}  # what each column's lists were assumed to hold

    def document(self, number: int, place: str, row: Mapping[str, Any]) -> Document:
        if (names := tuple(row)) not in self._known:
            self._known[names] = find(names, place, self.options, self.paired)
        self.columns = columns = self._known[names]
        values = {role: row[found[0]] for role, found in columns.items()}
        self._count += 1
        for column, cell in row.items():
            if isinstance(cell, str) or any(column in found for found in columns.values()):
                self._sizes[column] += len(str(cell))
        article = _text(values["article"], place, columns["article"][0], "\n\n")
        check_length(len(article), place)
        references = [
            x for c in columns.get("highlights", []) for x in self._cell(row[c], place, c)
        ]
        return Document(
            _label(values.get("id")) or f"{self.name}:{number}",
            article,
            tuple([each for each in references if each.strip()] or references[:1]),
            _label(values.get("publisher")),
            _split(values["split"], place) if "split" in values else self.split,
        )

    def _cell(self, value: object, place: str, column: str) -> list[str]:
        """The references in a cell. An option or the column's name says if a list has several."""
        if not value or not isinstance(value, list):
            return [_text(value, place, column)]
        several = _plain(column) in ("references", "summaries", "headlines")
        held = self.options.highlights_list or ("references" if several else "sentences")
        ambiguous = len(value) > 1 and _plain(column) != "references" and not _are_words(value)
        if ambiguous and not self.options.highlights_list:
            self._lists[column] = held
        return [_text(each, place, column) for each in (value if held == "references" else [value])]

    def warn(self) -> None:
        for column, held in self._lists.items():
            (other,) = _LIST_MEANINGS.keys() - {held}
            warnings.warn(
                f"{self.name}: read each list in {column!r} as {_LIST_MEANINGS[held]}. If it holds "
                f"{_LIST_MEANINGS[other]}, give `highlights_list={other}`",
                InputWarning,
                stacklevel=2,
            )
        means = {column: size / self._count for column, size in self._sizes.items()}
        _doubt(self.name, self.columns, means, self.options)


def find(
    names: tuple[str, ...], place: str, options: ReadOptions, paired: bool
) -> dict[str, list[str]]:
    """The column among `names` for each role that has one. Only the summaries may have several."""
    columns: dict[str, list[str]] = {}
    for role in USUAL_NAMES if paired else ("article", "id", "publisher"):
        free = [name for name in names if not any(name in each for each in columns.values())]
        asked = getattr(options, f"{role}_column", None)
        for wanted in _listed(role, asked) if asked and not matching([asked], free) else [asked]:
            found = matching([wanted] if wanted else USUAL_NAMES[role].split(), free)
            if found:
                columns.setdefault(role, []).append(found[0])
            elif role in ("article", "highlights"):
                listing = ", ".join(repr(name[:30]) for name in names[:20]) or "none"
                raise UserError(
                    f"{place} has no column {wanted or role!r} (it has {listing}): "
                    f"name the right one with `{role}_column`"
                )
            if len(found) > 1:
                advice = f" (`{role}_column` chooses)" * hasattr(options, f"{role}_column")
                message = f"{place} has {found[0]!r} and {found[1]!r}: reading the first as the "
                warnings.warn(message + role + advice, InputWarning, stacklevel=2)
    return columns


def _doubt(
    name: str, read: dict[str, list[str]], sizes: dict[str, float], options: ReadOptions
) -> None:
    """Warns of a column that was `read` for its name, if the cells' mean `sizes` belie it."""
    unread = [column for column in sizes if not any(column in each for each in read.values())]
    if (longest := max(unread, key=sizes.__getitem__, default=None)) is None:
        return
    for role, most in _DOUBTED_UP_TO.items():
        guessed = role in read and not getattr(options, f"{role}_column")
        if guessed and (size := sizes[read[role][0]]) < min(most, sizes[longest] / _FAR_MORE):
            warnings.warn(
                f"{name}: read {read[role][0]!r} as the {role}, but it has {size:,.0f} characters "
                f"a row and {longest!r:.40} has {sizes[longest]:,.0f} (`{role}_column` chooses)",
                InputWarning,
                stacklevel=2,
            )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def _label(value: object) -> str:
    return "" if value is None else str(value).strip()


def _text(value: object, place: str, column: str, sentence_break: str = "\n") -> str:
    """A cell's text. A list holds its sentences, or its words."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return (" " if _are_words(value) else sentence_break).join(value)
    raise UserError(f"{place}: {column!r} holds {value!r:.40}: expected text or a list of texts")


def _are_words(parts: list[Any]) -> bool:
    return all(isinstance(part, str) and len(part.split()) <= 1 for part in parts)


def _split(value: object, place: str) -> str:
    split = SPLIT_NAMES.get(_label(value).lower())
    if split is None:
        raise UserError(f"{place} has the split {value!r:.40}: expected {', '.join(SPLITS)}")
    return split
