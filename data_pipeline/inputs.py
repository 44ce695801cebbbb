"""Checks what a model is asked to summarize."""

import itertools
import warnings
from collections.abc import Iterable, Iterator

from data_pipeline.errors import InputWarning, UserError
from data_pipeline.text import Text, tokenize

Texts = str | Text | Iterable[str | Text]


def tokenized_groups(texts: Texts, size: int) -> Iterator[list[Text]]:
    """`texts`, tokenized `size` at a time so that memory stays level. A bare string is one text."""
    given = [texts] if isinstance(texts, str | Text | bytes | None) else texts
    stream = itertools.starmap(_tokenized, enumerate(given))
    return iter(lambda: list(itertools.islice(stream, size)), [])


def _tokenized(position: int, text: object) -> Text:
    if isinstance(text, Text):
        return text
    if not isinstance(text, str):
        found = "None" if text is None else f"of type {type(text).__name__}"
        raise UserError(f"the text at position {position} is {found}: expected a string")
    result = tokenize(text)
    if not result.tokens:
        message = f"the text at position {position} is empty, and so is its summary"
        warnings.warn(message, InputWarning, stacklevel=2)
    return result
