"""The prose of a document: the sentences that a summary may be made of."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.documents import Source
from data_pipeline.structure.blocks import Block, Kind, blocks
from data_pipeline.structure.sentences import split
from data_pipeline.text import Text


class Place(NamedTuple):
    """Where a sentence of prose stands."""

    position: int  # among all the document's sentences, headings and rows
    section: int  # how many headings precede it
    heading: str
    speaker: str


@dataclasses.dataclass(frozen=True, eq=False)
class Prose(Text):
    """The sentences of prose in `whole`, as a text of their own.

    Attributes:
        whole: The document, with its headings and tables. Its source is the given one, less
            footnote marks, list numbers, running heads, mail headers and the noises of speech.
        places: Where each sentence stands in it.
        outlined: Whether it is laid out in sections, as a paper or a report is.
        unpunctuated: Whether the ends of some sentences had to be guessed.
    """

    whole: Text
    places: list[Place]
    outlined: bool = False
    unpunctuated: bool = False

    @classmethod
    def of(cls, whole: Text, places: list[Place], **traits: bool) -> "Prose":
        text, ends = whole, whole.sentence_ends
        if len(places) < len(ends):
            text = whole.only([range(ends[i - 1] if i else 0, ends[i]) for i, *_ in places])
        return cls(
            text.source, text.tokens, text.spans, text.sentence_ends, whole, places, **traits
        )

    @classmethod
    def as_given(cls, text: Text) -> "Prose":
        """Every sentence of `text`, whatever it is."""
        if isinstance(text, Prose):
            return text
        places = [Place(i, 0, "", "") for i in range(len(text.sentence_ends))]
        return cls(text.source, text.tokens, text.spans, text.sentence_ends, text, places)

    @property
    def spoken(self) -> bool:
        return self.unpunctuated or any(place.speaker for place in self.places)

    def quoted(self, index: int) -> str:
        """A sentence as an extract shows it: after its speaker's name, if it has one."""
        start = self.sentence_ends[index - 1] if index else 0
        speaker = self.places[index].speaker
        return f"{speaker}: " * bool(speaker) + self.written(start, self.sentence_ends[index])

    def cited(self, index: int) -> Source:
        return Source(self.places[index].position, " ".join(self.quoted(index).split()))

    def sections(self) -> list["Prose"]:
        """The prose under each heading, and any that precedes the first."""
        groups = itertools.groupby(self.places, lambda place: place.section)
        return [Prose.of(self.whole, list(own), outlined=True) for _, own in groups] or [self]


def find_prose(source: str) -> Prose:
    """The prose of a document. Where there is none, the nearest thing to it has to do."""
    found = blocks(source)
    if not any(map(str.isalnum, itertools.chain.from_iterable(block.text for block in found))):
        found = [Block(source, Kind.OTHER)]
    whole, owners, unpunctuated = split([block.text for block in found])
    kinds = {found[owner].kind for owner in owners}
    wanted = next(({kind} for kind in (Kind.PROSE, Kind.FRAGMENT) if kind in kinds), kinds)
    sections = list(_sections(found))
    places = [
        Place(position, *sections[owner], found[owner].speaker)
        for position, owner in enumerate(owners)
        if found[owner].kind in wanted
    ]
    outlined = sum(block.kind is Kind.HEADING for block in found) > 1
    return Prose.of(whole, places, outlined=outlined, unpunctuated=unpunctuated)


def _sections(found: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """The number and heading of each block's section."""
    number, heading = 0, ""
    for block in found:
        if block.kind in (Kind.HEADING, Kind.CROSSHEAD):
            number, heading = number + 1, " ".join(block.text.split())
        yield number, heading
