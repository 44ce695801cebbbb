"""Hermann et al.'s `.story` files, raw or tokenized, and the URL lists that split them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers.folders import walk
from data_pipeline.readers.inputs import File, Source, publisher_of, warn_of

URL_LISTS = r"(all_(train|val|test)|.*wayback_(training|validation|test)_urls)\.txt"

_HIGHLIGHT = re.compile(r"(?<!\S)@highlight(?!\S)")


def read(source: Source) -> Iterator[Document]:
    lists = source.companions
    if source.paired and (folder := source.options.url_lists):
        lists = [file for file in walk(Path(folder)) if file.is_named(URL_LISTS)]
        if not lists:
            raise UserError(f"`url_lists={folder}` has no URL lists: expected all_train.txt")
    splits = dict(_listed(lists))
    unlisted = []
    for file in source.files:
        if lists and file.stem not in splits:
            unlisted.append(file)
            continue
        article, *highlights = _HIGHLIGHT.split(file.text())
        yield Document(
            file.stem if source.paired else file.place,
            article.strip(),
            ("\n".join(" ".join(highlight.split()) for highlight in highlights),),
            publisher_of(str(file.origin / file.place.rpartition("/")[0])),
            splits.get(file.stem, file.folder_split),
        )
    warn_of("skipped stories that are in none of the URL lists", unlisted)


def _listed(lists: Iterable[File]) -> Iterator[tuple[str, str | None]]:
    """Each story's name, which is the SHA-1 of its URL, and its split."""
    for file in lists:
        split = file.split
        for url in file.lines():
            yield hashlib.sha1(url.strip().encode(), usedforsecurity=False).hexdigest(), split
