"""Hands a model each text, or each section of one, as a reader's options ask."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from data_pipeline.documents import Section, Summary
from data_pipeline.modeling.inputs import Texts, tokenized_groups
from data_pipeline.modeling.options import Options
from data_pipeline.structure import Prose
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary

S = TypeVar("S", bound=Summary)

_TEXTS_AT_ONCE = 256


def summaries(
    summarize: Callable[[list[Text]], Iterable[S]],
    texts: Texts,
    options: Options,
    vocabulary: Vocabulary | None = None,
) -> Iterator[S]:
    """A summary of each text, given a model's way to `summarize` a group of them."""
    for group in tokenized_groups(texts, _TEXTS_AT_ONCE, vocabulary, options.prepare):
        if not options.by_section:
            yield from summarize(group)
            continue
        documents = [Prose.as_given(text).sections() for text in group]
        parts = iter(summarize(list(itertools.chain.from_iterable(documents))))
        for sections in documents:
            yield _joined(sections, list(itertools.islice(parts, len(sections))))


def _joined(sections: Sequence[Prose], parts: Sequence[S]) -> S:
    """One summary of `parts`. Each field that has a value for each sentence is strung together."""
    first = parts[0]
    fields: dict[str, Any] = {
        name: tuple(each for part in parts for each in getattr(part, name))
        for name, value in vars(first).items()
        if isinstance(value, tuple)
    }
    fields["sections"] = tuple(
        Section(section.places[0].heading, part.sentences)
        for section, part in zip(sections, parts, strict=True)
        if part.sentences
    )
    unread = sum(part.tokens_in_source - part.tokens_read for part in parts)
    return dataclasses.replace(first, tokens_read=first.tokens_in_source - unread, **fields)
