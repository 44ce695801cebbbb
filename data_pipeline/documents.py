"""What goes into a summarizer and what comes out."""

from dataclasses import dataclass, field
from typing import NamedTuple

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Document:
    """An article as a reader found it.

    Attributes:
        id: Its name in the corpus, or its file's name.
        article: The text, untouched.
        references: Its summaries, if any. A summary of several lines has a sentence a line.
        publisher: Where it appeared, such as `cnn`; empty if unknown.
        split: One of `SPLITS`, or None if the corpus does not say.
        labels: 1 for each sentence to extract and 0 for the rest. Where they are given,
            `article` has a sentence a line.
    """

    id: str
    article: str
    references: tuple[str, ...] = ()
    publisher: str = ""
    split: str | None = None
    labels: tuple[int, ...] | None = None


class Section(NamedTuple):
    """The summary of what stands under a heading, which is empty before the first."""

    heading: str
    sentences: tuple[str, ...]


class Source(NamedTuple):
    """A sentence of the source that a summary's sentence came from."""

    position: int  # among the source's sentences, headings and rows, from 0
    text: str


class Alternative(NamedTuple):
    """The summary that one of the search's best hypotheses gives."""

    text: str
    score: float  # of the hypothesis: its log-probability over its length to `length_penalty`
    tokens: tuple[str, ...]  # of the hypothesis, before any editing


@dataclass(frozen=True)
class Summary:
    """A summary, and how many of its source's tokens the model read.

    `sections` has the same sentences under their headings, if `by_section` was asked for.
    `sources` has, for each sentence, those of the source that it came from.
    `alternatives` has the best few summaries, this one first, if `n_best` was asked for.
    """

    sentences: tuple[str, ...]
    tokens_read: int
    tokens_in_source: int
    sections: tuple[Section, ...] = field(default=(), kw_only=True)
    sources: tuple[tuple[Source, ...], ...] = field(default=(), kw_only=True, compare=False)
    alternatives: tuple[Alternative, ...] = field(default=(), kw_only=True, compare=False)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Extract(Summary):
    """Sentences of the source, in its order and its own characters.

    Attributes:
        positions: Each one's place among the source's sentences, headings and rows, from 0.
        probabilities: How the model rated each: in AES, p(y = 1) of Eq. 10; 1 in a baseline.
    """

    positions: tuple[int, ...]
    probabilities: tuple[float, ...]
