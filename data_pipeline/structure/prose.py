"""The prose of a document: the sentences that a summary may be made of."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from data_pipeline.documents import Source
from data_pipeline.structure import cleaning, mail, speech
from data_pipeline.structure.blocks import Block, Kind, blocks
from data_pipeline.structure.sentences import split
from data_pipeline.text import Text

_LOOSE = (Kind.FRAGMENT, Kind.CROSSHEAD)
_SLIGHT = 12  # characters


class Place(NamedTuple):
    """Where a sentence of prose stands."""

    position: int  # among all the document's sentences, headings and rows
    section: int = 0  # how many headings precede it
    heading: str = ""
    speaker: str = ""
    lead_in: str = ""  # what introduces the list that it is in, and any list around that one
    original: str = ""  # as the source has it, if cleaning took something out of it


@dataclasses.dataclass(frozen=True, eq=False)
class Prose(Text):
    """The sentences of prose in `whole`, as a text of their own.

    Attributes:
        whole: The document, with its headings and tables. Its source is the given one, less
            footnote marks, bullets, running heads, quoted replies and the noises of speech.
        places: Where each sentence stands in it.
        tokens_in_source: Those of `whole`, and those that were taken out of it.
        unpunctuated: Whether the ends of some sentences had to be guessed.
    """

    whole: Text
    places: list[Place]
    tokens_in_source: int
    unpunctuated: bool = False

    @classmethod
    def of(cls, whole: Text, places: list[Place], size: int, **traits: Any) -> "Prose":
        text, ends = whole, whole.sentence_ends
        if len(places) < len(ends):
            text = whole.only([range(ends[i - 1] if i else 0, ends[i]) for i, *_ in places])
        return cls(
            text.source, text.tokens, text.spans, text.sentence_ends, whole, places, size, **traits
        )

    @classmethod
    def as_given(cls, text: Text) -> "Prose":
        """Every sentence of `text`, whatever it is."""
        if isinstance(text, Prose):
            return text
        return cls.of(text, list(map(Place, range(len(text.sentence_ends)))), len(text.tokens))

    def quoted(self, index: int) -> str:
        """A sentence as an extract shows it: after its speaker's name, if it has one."""
        start = self.sentence_ends[index - 1] if index else 0
        speaker = self.places[index].speaker
        return f"{speaker}: " * bool(speaker) + self.written(start, self.sentence_ends[index])

    def cited(self, index: int) -> Source:
        """A sentence in the source's own words."""
        start, place = self.sentence_ends[index - 1] if index else 0, self.places[index]
        text = place.original or self.written(start, self.sentence_ends[index])
        return Source(place.position, " ".join(text.split()))

    def sections(self) -> list["Prose"]:
        """The prose under each heading, and any that precedes the first."""
        groups = itertools.groupby(self.places, lambda place: place.section)
        size = self.tokens_in_source
        return [Prose.of(self.whole, list(own), size) for _, own in groups] or [self]


def find_prose(source: str) -> Prose:
    """The prose of a document. Where there is none, the nearest thing to it has to do."""
    cleaned = cleaning.Cleaned.of(source).cut(cleaning.FRONT_MATTER)
    cleaned = cleaned.without(cleaning.fenced_code(cleaned.text))
    cleaned = cleaned.without(mail.quoted_messages(cleaned.text))
    cleaned = cleaned.cut(mail.QUOTE_MARKS).cut(speech.NOISE)
    cleaned = cleaned.without(cleaning.footnote_marks(cleaned.text))
    if dialogue := speech.is_dialogue(cleaned.text):
        cleaned = speech.fluent(cleaned)
    else:
        cleaned = cleaned.without(cleaning.running_heads(cleaned.text))
    cleaned = cleaned.without(cleaning.word_breaks(cleaned.text))
    found = list(blocks(cleaned.text, dialogue))
    if not any(map(str.isalnum, itertools.chain.from_iterable(block.text for block in found))):
        cleaned = cleaning.Cleaned(source, np.arange(len(source), dtype=np.int32))
        found = [Block(0, source, Kind.OTHER)]
    cleaned = cleaned.only([(block.start, block.start + len(block.text)) for block in found])
    whole, owners, unpunctuated = split([block.text for block in found])

    wanted = _wanted([found[owner] for owner in dict.fromkeys(owners)])
    places = []
    for place, (first, end) in zip(_places(whole, found, owners), whole.bounds, strict=True):
        if found[owners[place.position]].kind in wanted:
            start, stop = whole.spans[first, 0], whole.spans[end - 1, 1]
            original = source[cleaned.origins[start] : cleaned.origins[stop - 1] + 1]
            same = original == whole.source[start:stop]
            places.append(place if same else place._replace(original=original))
    size = len(whole.tokens) + cleaned.removed
    return Prose.of(whole, places, size, unpunctuated=unpunctuated)


def _wanted(found: Sequence[Block]) -> set[Kind]:
    """Short lines count too where the only sentence is as slight as "Thanks!"."""
    prose = sum(len(block.text) for block in found if block.kind is Kind.PROSE)
    loose = sum(len(block.text) for block in found if block.kind in _LOOSE)
    if prose < min(loose, _SLIGHT):
        return {Kind.PROSE, *_LOOSE}
    return {Kind.PROSE} if prose else set(Kind)


def _places(whole: Text, found: Sequence[Block], owners: Sequence[int]) -> Iterator[Place]:
    """Each sentence's place. `owners` has the index of its block."""
    section, heading, above, bounds = 0, "", "", whole.bounds
    lead_ins: dict[str, str] = {}  # by level, the outermost list first
    for owner, group in itertools.groupby(range(len(owners)), owners.__getitem__):
        block, positions = found[owner], list(group)
        if block.kind in (Kind.HEADING, Kind.CROSSHEAD):
            section, heading = section + 1, " ".join(block.text.split())
            above = heading.rstrip(":.") + ":"
            lead_ins.clear()
        elif block.level in lead_ins or (not block.level and block.kind is not Kind.OTHER):
            while lead_ins and next(reversed(lead_ins)) != block.level:
                lead_ins.popitem()
        elif block.level:
            outer = next(reversed(lead_ins.values()), "")
            lead_ins[block.level] = " ".join(f"{outer} {above}".split())
        for position in positions:
            yield Place(position, section, heading, block.speaker, lead_ins.get(block.level, ""))
        if block.kind in (Kind.PROSE, Kind.FRAGMENT):
            above = whole.written(*bounds[positions[-1]])
