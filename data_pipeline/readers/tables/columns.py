"""Turns rows of named values into documents, whatever kind of table they came from."""

import collections
import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from data_pipeline.documents import SPLITS, Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers.inputs import SPLIT_NAMES, File, ReadOptions, Source

Record = tuple[str, Mapping[str, Any]]  # where it is, for messages, and its values

# Of several in one table, the earliest here is read.
_USUAL_NAMES = {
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


def table(
    read_rows: Callable[[File, ReadOptions], Iterable[Record]],
) -> Callable[[Source], Iterator[Document]]:
    """A reader of corpora, made of a reader of one file's rows."""

    def read(source: Source) -> Iterator[Document]:
        for file in source.files:
            records = read_rows(file, source.options)
            yield from documents(records, file.place, file.split, source.options, source.paired)

    return read


def candidates(role: str, names: Iterable[str], options: ReadOptions) -> list[str]:
    """The `names` that may be the column for `role`, the likeliest first."""
    asked = getattr(options, f"{role}_column", None)
    return matching([asked] if asked else _USUAL_NAMES[role].split(), names)


def matching(wanted: Iterable[str], names: Iterable[str]) -> list[str]:
    """The `names` that are `wanted` in any letter case and however spaced, in the order wanted."""
    spellings = collections.defaultdict(list)
    for name in names:
        spellings[_plain(name)].append(name)
    return [name for each in wanted for name in sorted(spellings[_plain(each)], key=each.__ne__)]


def documents(
    records: Iterable[Record], name: str, split: str | None, options: ReadOptions, paired: bool
) -> Iterator[Document]:
    """The documents of the table `name`, which must have summaries if `paired`."""
    known: dict[tuple[str, ...], dict[str, str]] = {}
    sizes: collections.Counter[str] = collections.Counter()  # each column's characters
    for number, (place, row) in enumerate(records, 1):
        names = tuple(row)
        if names not in known:
            known[names] = find(names, place, options, paired)
        columns = known[names]
        values = {role: row[column] for role, column in columns.items()}
        for column, cell in row.items():
            if isinstance(cell, str) or column in columns.values():
                sizes[column] += len(str(cell))
        yield Document(
            _label(values.get("id")) or f"{name}:{number}",
            _text(values["article"], place, columns["article"], "\n\n"),
            _references(values["highlights"], place, columns["highlights"]) if paired else (),
            _label(values.get("publisher")),
            _split(values["split"], place) if "split" in values else split,
        )
    if known:
        _doubt(name, columns, {column: size / number for column, size in sizes.items()}, options)


def find(names: tuple[str, ...], place: str, options: ReadOptions, paired: bool) -> dict[str, str]:
    """The column among `names` for each role that has one."""
    columns: dict[str, str] = {}
    for role in _USUAL_NAMES if paired else ("article", "id", "publisher"):
        found = candidates(role, (name for name in names if name not in columns.values()), options)
        if found:
            columns[role] = found[0]
        elif role in ("article", "highlights"):
            asked = getattr(options, f"{role}_column") or role
            listing = ", ".join(repr(name[:30]) for name in names[:20]) or "none"
            raise UserError(
                f"{place} has no column {asked!r} (it has {listing}): "
                f"name the right one with `{role}_column`"
            )
        if len(found) > 1:
            message = f"{place} has {found[0]!r} and {found[1]!r}: reading the first as the {role}"
            advice = f" (`{role}_column` chooses)" if hasattr(options, f"{role}_column") else ""
            warnings.warn(message + advice, InputWarning, stacklevel=2)
    return columns


def _doubt(name: str, read: dict[str, str], sizes: dict[str, float], options: ReadOptions) -> None:
    """Warns of a column that was `read` for its name alone, if the cells' mean `sizes` belie it."""
    unread = [column for column in sizes if column not in read.values()]
    if (longest := max(unread, key=sizes.__getitem__, default=None)) is None:
        return
    for role, most in _DOUBTED_UP_TO.items():
        guessed = role in read and not getattr(options, f"{role}_column")
        if guessed and (size := sizes[read[role]]) < min(most, sizes[longest] / _FAR_MORE):
            warnings.warn(
                f"{name}: read {read[role]!r} as the {role}, but it has {size:,.0f} characters a "
                f"row and {longest!r:.40} has {sizes[longest]:,.0f} (`{role}_column` chooses)",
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
        are_words = all(len(part.split()) <= 1 for part in value)
        return (" " if are_words else sentence_break).join(value)
    raise UserError(f"{place}: {column!r} holds {value!r:.40}: expected text or a list of texts")


def _references(value: object, place: str, column: str) -> tuple[str, ...]:
    """A list is one summary, unless the column's name says that it holds several."""
    several = _plain(column) in ("references", "summaries", "headlines")
    if several and value and isinstance(value, list):
        return tuple(_text(reference, place, column) for reference in value)
    return (_text(value, place, column),)


def _split(value: object, place: str) -> str:
    split = SPLIT_NAMES.get(_label(value).lower())
    if split is None:
        raise UserError(f"{place} has the split {value!r:.40}: expected {', '.join(SPLITS)}")
    return split
