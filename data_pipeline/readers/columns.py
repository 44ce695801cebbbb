"""Turns rows of named values into documents, whatever kind of table they came from."""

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
    "article": "article document text story content body dialogue source src input",
    "highlights": "highlights summary summaries abstract target tgt references reference "
    "highlight headline headlines output",
    "id": "id",
    "publisher": "publisher",
    "split": "split",
}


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
    """The `names` that may be the column for `role`, in any letter case and however spaced."""
    asked = getattr(options, f"{role}_column", None)
    known = {_plain(name): name for name in names}
    wanted = [_plain(asked)] if asked else _USUAL_NAMES[role].split()
    return [known[name] for name in wanted if name in known]


def documents(
    records: Iterable[Record], name: str, split: str | None, options: ReadOptions, paired: bool
) -> Iterator[Document]:
    """The documents of the table `name`, which must have summaries if `paired`."""
    known: dict[tuple[str, ...], dict[str, str]] = {}
    for number, (place, row) in enumerate(records, 1):
        names = tuple(row)
        if names not in known:
            known[names] = find(names, place, options, paired)
        columns = known[names]
        values = {role: row[column] for role, column in columns.items()}
        yield Document(
            _label(values.get("id")) or f"{name}:{number}",
            _text(values["article"], place, columns["article"], "\n\n"),
            _references(values["highlights"], place, columns["highlights"]) if paired else (),
            _label(values.get("publisher")),
            _split(values["split"], place) if "split" in values else split,
        )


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
                f"name the right one with --{role}_column"
            )
        if len(found) > 1:
            message = f"{place} has {found[0]!r} and {found[1]!r}: reading the first as the {role}"
            warnings.warn(f"{message} (--{role}_column chooses)", InputWarning, stacklevel=2)
    return columns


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
