"""Turns a row of named values into a document, whatever kind of table it came from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from data_pipeline.documents import SPLITS, Document
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import SPLIT_NAMES, ReadOptions

Record = tuple[str, Mapping[str, Any]]  # where it is, for messages, and its values

# Of several in one table, the earliest here is taken.
_ARTICLE_NAMES = "article document text source src story content body dialogue input"
_SUMMARY_NAMES = (
    "highlights summary summaries abstract target tgt references reference highlight headline "
    "headlines output"
)


def find_column(names: Iterable[str], wanted: Iterable[str]) -> str | None:
    """The first of `wanted` among `names`, in any letter case and however spaced."""
    known = {_plain(name): name for name in names}
    return next((known[name] for name in map(_plain, wanted) if name in known), None)


def article_column(names: Iterable[str], options: ReadOptions) -> str | None:
    if options.article_column:
        return find_column(names, [options.article_column])
    return find_column(names, _ARTICLE_NAMES.split())


def documents(
    records: Iterable[Record], name: str, split: str | None, options: ReadOptions, paired: bool
) -> Iterator[Document]:
    """The documents of the table `name`, which must have summaries if `paired`."""
    names: tuple[str, ...] | None = None
    for number, (place, row) in enumerate(records, 1):
        if tuple(row) != names:
            names = tuple(row)
            columns = _columns(names, place, options, paired)
        values = {role: row[column] for role, column in columns.items()}
        yield Document(
            _label(values.get("id")) or f"{name}:{number}",
            _text(values["article"], place, columns["article"]),
            _references(values["highlights"], place, columns["highlights"]) if paired else (),
            _label(values.get("publisher")),
            _split(values["split"], place) if paired and "split" in values else split,
        )


def _columns(
    names: tuple[str, ...], place: str, options: ReadOptions, paired: bool
) -> dict[str, str]:
    found = {role: find_column(names, [role]) for role in ("id", "publisher", "split")}
    found["article"] = article_column(names, options)
    found["highlights"] = find_column(
        (name for name in names if name != found["article"]),
        [options.highlights_column] if options.highlights_column else _SUMMARY_NAMES.split(),
    )
    for role in ["article", "highlights"] if paired else ["article"]:
        if found[role] is None:
            asked = getattr(options, f"{role}_column")
            listing = ", ".join(repr(name[:30]) for name in names[:20]) or "none"
            raise UserError(
                f"{place} has no column {asked or role!r}, only {listing}: "
                f"name the right one with --{role}_column"
            )
    return {role: name for role, name in found.items() if name is not None}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def _label(value: object) -> str:
    return "" if value is None else str(value).strip()


def _text(value: object, place: str, column: str) -> str:
    """A cell's text. A list holds its sentences or paragraphs."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n\n".join(value)
    raise UserError(f"{place}: {column!r} holds {value!r:.40}: expected text or a list of texts")


def _references(value: object, place: str, column: str) -> tuple[str, ...]:
    """A list is one summary's sentences, unless the column's name says that it holds several."""
    if value and isinstance(value, list) and _plain(column) in ("references", "summaries"):
        return tuple(_text(reference, place, column) for reference in value)
    return (_text(value, place, column),)


def _split(value: object, place: str) -> str:
    split = SPLIT_NAMES.get(_label(value).lower())
    if split is None:
        raise UserError(f"{place} has the split {value!r:.40}: expected {', '.join(SPLITS)}")
    return split
