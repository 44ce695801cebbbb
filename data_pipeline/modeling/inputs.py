"""Checks what a model is asked to summarize."""

import itertools
import warnings
from collections.abc import Iterable, Iterator

from data_pipeline.errors import InputWarning, UserError
from data_pipeline.text import Text, tokenize
from data_pipeline.vocabulary import Vocabulary

Texts = str | Text | Iterable[str | Text]

_TOKENS_JUDGED = 200
_LETTERS_OF_A_FEW_NAMES = 20  # which may be most of a very short text in any language


def tokenized_groups(
    texts: Texts, size: int, vocabulary: Vocabulary | None = None
) -> Iterator[list[Text]]:
    """`texts`, tokenized `size` at a time so that memory stays level. A bare string is one text.

    After the last, one warning tells of those that are empty, and one of those whose words are
    mostly outside `vocabulary`.
    """
    given = [texts] if isinstance(texts, str | Text | bytes | None) else texts
    stream = _checked(given, vocabulary)
    return iter(lambda: list(itertools.islice(stream, size)), [])


def _checked(texts: Iterable[object], vocabulary: Vocabulary | None) -> Iterator[Text]:
    empty, unknown = [], []
    for position, given in enumerate(texts):
        text = _tokenized(position, given)
        if not text.tokens and text is not given:  # whoever tokenized it has seen that
            empty.append(position)
        if vocabulary and _is_unknown(text, vocabulary):
            unknown.append(" ".join(text.written(0, len(text.tokens))[:40].split()))
        yield text
    if empty:
        message = f"the text at position {empty[0]} is empty, and so is its summary"
        warnings.warn(message + _others(len(empty) - 1), InputWarning, stacklevel=1)
    if unknown:
        message = (
            f"the model does not know most words of the text that starts {unknown[0]!r}, so its "
            "summary may be poor: expected the language and subjects that it was trained on"
        )
        warnings.warn(message + _others(len(unknown) - 1), InputWarning, stacklevel=1)


def _tokenized(position: int, text: object) -> Text:
    if isinstance(text, Text):
        return text
    if not isinstance(text, str):
        found = "None" if text is None else f"of type {type(text).__name__}"
        raise UserError(f"the text at position {position} is {found}: expected a string")
    return tokenize(text)


def _is_unknown(text: Text, vocabulary: Vocabulary) -> bool:
    """Counts letters, since other languages share many of their short words with English."""
    words = list(filter(str.isalpha, text.tokens[:_TOKENS_JUDGED]))
    unknown = sum(len(word) for word in words if word not in vocabulary)
    return unknown > max(sum(map(len, words)) / 2, _LETTERS_OF_A_FEW_NAMES)


def _others(count: int) -> str:
    return f" (the same goes for {count:,} more)" if count else ""
