"""The first step: takes what a model is asked to summarize, checks it and finds its sentences."""

import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers import ReadOptions, read_documents
from data_pipeline.readers.folders import stop
from data_pipeline.structure import Prose, find_prose
from data_pipeline.text import Text, tokenize
from data_pipeline.vocabulary import Vocabulary

Texts = str | Text | Path | Iterable[str | Text | Path]

_TEXTS_AT_ONCE = 256
_TOKENS_JUDGED = 200
_LETTERS_OF_A_FEW_NAMES = 20  # which may be most of a very short text in any language
_EMPTY = "the text at position {} is empty, and so is its summary"
_UNPUNCTUATED = (
    "the text that starts {!r} lacks punctuation, so the ends of its sentences were guessed"
)
_UNKNOWN = (
    "the model does not know most words of the text that starts {!r}, so its summary may be poor: "
    "expected the language and subjects that it was trained on"
)


def as_tokens(text: str | Text) -> Text:
    return tokenize(text) if isinstance(text, str) else text


def as_prose(text: str | Text) -> Text:
    """The prose of `text`, unless its sentences were given with it."""
    if isinstance(text, str):
        return find_prose(text)
    return find_prose(text.source) if text.raw else text


def in_sentences(text: str | Text) -> Text:
    """A string is split as for a reader's summary, whose `positions` then find its sentences."""
    return find_prose(text).whole if isinstance(text, str) else text


def read(
    texts: Texts, prepare: Callable[[str | Text], Text], vocabulary: Vocabulary | None = None
) -> Iterator[list[Text]]:
    """`texts`, tokenized a group at a time so that memory stays level. A bare string is one text.

    A `Path` stands for the documents in that file or folder.

    After the last, one warning tells of those that are empty, one of those without punctuation,
    and one of those whose words are mostly outside `vocabulary`.
    """
    given = texts if isinstance(texts, Iterable) and not isinstance(texts, str | bytes) else [texts]
    stream = _checked(_with_files_read(given), vocabulary, prepare)
    return iter(lambda: list(itertools.islice(stream, _TEXTS_AT_ONCE)), [])


def _with_files_read(texts: Iterable[object]) -> Iterator[object]:
    for text in texts:
        if isinstance(text, Path):
            documents = read_documents([str(text.absolute())], ReadOptions(), stop)
            yield from (document.article for document in documents)
        else:
            yield text


def _checked(
    texts: Iterable[object], vocabulary: Vocabulary | None, prepare: Callable[[str | Text], Text]
) -> Iterator[Text]:
    found: dict[str, list[str]] = {_EMPTY: [], _UNPUNCTUATED: [], _UNKNOWN: []}
    for position, given in enumerate(texts):
        if not isinstance(given, str | Text):
            kind = "None" if given is None else f"of type {type(given).__name__}"
            raise UserError(f"the text at position {position} is {kind}: expected a string")
        text = prepare(given)
        if not text.tokens and isinstance(given, str):  # whoever tokenized it has seen that
            found[_EMPTY].append(str(position))
        if isinstance(text, Prose) and text.unpunctuated:
            found[_UNPUNCTUATED].append(_opening(text))
        if vocabulary and _is_unknown(text, vocabulary):
            found[_UNKNOWN].append(_opening(text))
        yield text
    for message, cases in found.items():
        if cases:
            told = message.format(cases[0]) + _others(len(cases) - 1)
            warnings.warn(told, InputWarning, stacklevel=1)


def _opening(text: Text) -> str:
    return " ".join(text.written(0, len(text.tokens))[:40].split())


def _is_unknown(text: Text, vocabulary: Vocabulary) -> bool:
    """Counts letters, since other languages share many of their short words with English."""
    words = list(filter(str.isalpha, text.tokens[:_TOKENS_JUDGED]))
    unknown = sum(len(word) for word in words if word not in vocabulary)
    return unknown > max(sum(map(len, words)) / 2, _LETTERS_OF_A_FEW_NAMES)


def _others(count: int) -> str:
    return f" (the same goes for {count:,} more)" if count else ""
