"""Reads a corpus: articles with their summaries, in whichever format a source turns out to be."""

import contextlib
import dataclasses
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from data_pipeline.corpus import DATABASE, MANIFEST
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers import archives
from data_pipeline.readers.checks import checked
from data_pipeline.readers.datasets import tfds
from data_pipeline.readers.folders import is_prepared, walk
from data_pipeline.readers.formats import FORMATS, Format
from data_pipeline.readers.inputs import DEFAULTS, File, ReadOptions, Source, warn_of
from data_pipeline.readers.tags import untag

_VERSION = re.compile(r"(?:^|/)([0-9]{1,2}\.[0-9]{1,2}\.[0-9])/")  # and no date
_COLUMNS = ["article_column", "highlights_column", "highlights_list"]
_OPTIONS = {
    ".story": ["url_lists"],
    **dict.fromkeys([".jsonl", ".json", ".csv, .tsv", ".parquet"], _COLUMNS),
}
_NOTES = r"(readme|licen[cs]e)(\.md|\.txt)?|dataset_(infos?|dict)\.json"


def read_corpus(source: str, options: ReadOptions = DEFAULTS) -> Iterator[Document]:
    """The documents of `tfds:NAME`, or of a corpus file, folder or archive."""
    read = tfds.read if source.startswith(tfds.PREFIX) else _read_files
    if read is tfds.read:
        refuse_options(options, source, but=[*_COLUMNS, "tfds_dir"])
    first: dict[bool, Document] = {}  # with a split, and without
    usable = False
    for document in checked(read(source, options), source):
        document = dataclasses.replace(document, references=tuple(map(untag, document.references)))
        first.setdefault(document.split is not None, document)
        if len(first) == 2:
            raise UserError(
                f"in {source}, {first[True].id} is in the {first[True].split} split and "
                f"{first[False].id} in none: expected train, validation or test in the name of "
                "every file or of none"
            )
        usable = usable or bool(document.article.strip() and document.references[0].strip())
        yield document
    if not usable:
        raise UserError(f"{source} has no examples: expected articles with their summaries")


def refuse_options(options: ReadOptions, what: str, *, but: Sequence[str] = ()) -> None:
    """Refuses idle options. `encoding` may be meant for the other files of a command."""
    for name, value in vars(options).items():
        if value and name not in (*but, "encoding"):
            raise UserError(f"`{name}` does not apply to {what}")


def _read_files(source: str, options: ReadOptions) -> Iterator[Document]:
    path = Path(source)
    if path.name in (MANIFEST, DATABASE) and is_prepared(path.parent):
        raise UserError(f"{source} is part of a prepared corpus: name its folder, {path.parent}")
    with _contents(path) as every:
        found = _newest_version(every, source)
        if not (kind := _format_of(found)):
            known = ", ".join(dict.fromkeys(kind.name for kind in FORMATS if kind.corpus))
            raise UserError(
                f"{source} is no corpus: expected {known} files, or a folder or archive of them "
                "(name the folder where articles and summaries are in separate files)"
            )
        what = f"the {kind.name} files of {source}"
        refuse_options(options, what, but=_OPTIONS.get(kind.name, []))
        main = [file.ready(options) for file in found if file.is_named(kind.files)]
        rest = [file for file in found if not file.is_named(kind.files)]
        companions = [file.ready(options) for file in rest if file.is_named(kind.companions)]
        others = [file for file in rest if not file.is_named(kind.companions)]
        warn_of(f"read {what}, and skipped the others", others)
        yield from kind.read(Source(main, companions, options, paired=True))


@contextlib.contextmanager
def _contents(path: Path) -> Iterator[list[File]]:
    """The files at `path`. Archives are opened unless a corpus lies unpacked beside them."""
    found = [file for file in walk(path) if not file.is_named(_NOTES)]
    packed = [file for file in found if file.is_named(archives.NAMES)]
    if not packed or _format_of(found):
        yield found
        return
    with archives.unpacked(packed) as members:
        loose = [file for file in found if not file.is_named(archives.NAMES)]
        yield loose + [file for file in members if not file.is_named(_NOTES)]


def _newest_version(found: list[File], source: str) -> list[File]:
    """Hugging Face keeps a corpus once for each version, in folders such as `3.0.0`."""
    versions = [match and match[1] for match in (_VERSION.search(file.place) for file in found)]
    named = sorted(set(filter(None, versions)), key=lambda x: [int(part) for part in x.split(".")])
    if len(named) < 2:
        return found
    message = f"{source} has the versions {', '.join(named)}: reading only {named[-1]}"
    warnings.warn(message, InputWarning, stacklevel=2)
    return [file for file, own in zip(found, versions, strict=True) if own in (None, named[-1])]


def _format_of(found: Sequence[File]) -> Format | None:
    def has(pattern: str) -> bool:
        return any(file.is_named(pattern) for file in found)

    present = (kind for kind in FORMATS if kind.corpus and has(kind.files))
    return next((kind for kind in present if kind.alone or has(kind.companions)), None)
