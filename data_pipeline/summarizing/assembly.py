"""The last step: the chosen sentences as a `Summary`, within its limit and with their sources."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from data_pipeline.documents import Extract, Section, Summary
from data_pipeline.structure import Prose


class Sentence(NamedTuple):
    """A sentence that a summary may have."""

    text: str
    tokens: tuple[str, ...]
    sources: tuple[int, ...]  # the text's sentences that it draws on, the chief one first
    label: str = ""  # the start of `text`, if that is a heading or the lead-in of its list


def assemble(prose: Prose, chosen: Sequence[Sentence], max_words: int, tokens_read: int) -> Summary:
    """`tokens_read` are of the prose. What is not prose was passed over, and counts as read."""
    pairs = itertools.pairwise(["", *(each.text for each in chosen)])
    texts = [text.removeprefix(f"{before} ") for before, text in pairs]  # a lead-in that was chosen
    kept, size = within(texts, max_words), prose.tokens_in_source
    sources = tuple(tuple(map(prose.cited, sorted(each.sources))) for each in chosen[: len(kept)])
    return Summary(kept, size - len(prose.tokens) + tokens_read, size, sources=sources)


def as_extract(summary: Summary, prose: Prose, probabilities: Sequence[float]) -> Extract:
    """A `summary` of whole sentences, with where each stood and how it was rated."""
    rated = dict(zip((place.position for place in prose.places), probabilities, strict=True))
    positions = tuple(sources[-1].position for sources in summary.sources)
    own = tuple(float(rated[position]) for position in positions)
    return Extract(**vars(summary), positions=positions, probabilities=own)


def joined(sections: Sequence[Prose], parts: Sequence[Summary]) -> Summary:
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


def within(sentences: Sequence[str], max_words: int) -> tuple[str, ...]:
    """The leading sentences that fit `max_words`; if none does, the first, marked as cut."""
    kept, left = [], max_words
    for sentence in sentences:
        left -= len(sentence.split())
        if max_words and left < 0:
            break
        kept.append(sentence)
    if kept or not sentences:
        return tuple(kept)
    last = list(re.finditer(r"\S+", sentences[0]))[max_words - 1]
    return (marked_as_cut(sentences[0][: last.end()]),)


def marked_as_cut(text: str) -> str:
    return text.rstrip(",;:") + "…"
