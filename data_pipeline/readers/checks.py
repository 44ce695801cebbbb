"""What is asked of every document, whichever reader gave it."""

import dataclasses
import re
from collections.abc import Iterable, Iterator

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import warn_of

MAX_CHARACTERS = 10_000_000  # about three times War and Peace

_SURROGATE = re.compile("[\ud800-\udfff]")


def checked(documents: Iterable[Document], source: str) -> Iterator[Document]:
    """Refuses what is too long, and replaces the half characters that JSON and names can hold."""
    changed = []
    for document in documents:
        texts = (document.id, document.publisher, document.article, *document.references)
        named = source if source.endswith(document.id) else f"{document.id!r:.80} in {source}"
        check_length(sum(map(len, texts[2:])), named)
        if any(not text.isascii() and _SURROGATE.search(text) for text in texts):
            name, publisher, article, *rest = (_SURROGATE.sub("\ufffd", text) for text in texts)
            document = dataclasses.replace(
                document, id=name, publisher=publisher, article=article, references=tuple(rest)
            )
            changed.append(name)
        yield document
    warn_of("documents in which a broken character became U+FFFD", changed)


def check_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise UserError(
            f"{name} has {characters:,} characters, over the limit of {MAX_CHARACTERS:,}: split it"
        )
