"""The fifth step: a draft's sentences, traced to the source and, if `faithful`, held to it.

A cut is made only where it is sure to leave the claim as it was. Everything else stays whole.
"""

import bisect
import collections
import re
from collections.abc import Collection, Sequence

from data_pipeline.summarizing.assembly import Sentence
from data_pipeline.summarizing.context import Context
from data_pipeline.summarizing.excerpts import Excerpt
from data_pipeline.summarizing.protocols import Draft, Writer
from data_pipeline.text.sentences import is_cased
from data_pipeline.text.tokenizer import scan

_FEWEST_WORDS = 4  # of a sentence, if a draft has any that long
_FEWEST_COPIED = 4  # tokens that make a second sentence one of the sources of a draft's

# The cuts are patterns over a letter for each token. Beside these, N is a name, 9 an age, e a word
# that ends in -ed, q anything inside a quotation, and x the rest.
_LETTERS = {
    "b": "but and",
    "h": "however meanwhile moreover furthermore nevertheless",
    "t": "the a an he she it they we there his her their",
    "v": "is was has had will would can could did does said says told",
    "f": "from of",
    "p": "pictured",
    "d": "left right above below centre center inset",
}
_LETTER_OF = {word: letter for letter, words in _LETTERS.items() for word in words.split()}
_LETTER_OF |= {mark: mark for mark in ",()"}
_SUBJECT, _VERB = "^(?:b|h,)?N+", "(?=v|e[^,]*$)"
_ALWAYS_CUT = [
    re.compile("^(b(?=[Nt])|h,)"),  # [But] the mill closed.
    re.compile(r"(\(p[^()]{0,10}\))"),  # The mill [(pictured in May)] closed.
    re.compile(r"N(\(d{1,2}\))"),  # Ann Lee [(left)] won.
    re.compile(f"{_SUBJECT}(,pd?,){_VERB}"),  # Ann Lee[, pictured,] won.
]
_AGE = re.compile(f"{_SUBJECT}(,9,(?:fN+,(?:N+,)?)?){_VERB}")  # Ann Lee[, 34, of Leeds,] has won.


class Editor:
    """Gives the sentences of one text: as they stand, or as a `writer` and its drafts have them."""

    def __init__(self, context: Context, writer: Writer | None) -> None:
        self._context, self._writer = context, writer
        self._copy = writer.copier(context.prose) if writer else None
        self._cased = writer is not None and is_cased(context.prose.source)

    def sentence(self, index: int, copied: Collection[int] | None = None) -> Sentence:
        """One of the source. A writer's loses an age if the places that it `copied` lack it."""
        context, prose, label = self._context, self._context.prose, self._context.label(index)
        if self._copy is None:
            text, tokens = prose.quoted(index), context.tokens(index)
        else:
            kept, speaker = self._kept(context.places(index), copied), prose.places[index].speaker
            text = f"{speaker}: " * bool(speaker) + self._copy(kept)
            tokens = [prose.tokens[place] for place in kept]
        return Sentence(
            label + text, (*tokens, *(scan(label)[0] if label else ())), (index,), label
        )

    def edit(
        self, drafts: Sequence[Draft], parts: Sequence[Excerpt], faithful: bool
    ) -> list[Sentence]:
        """The sentences of the draft of each part; if `faithful`, those that they draw on."""
        own, copied = [], set[int]()
        for draft, part in zip(drafts, parts, strict=True):
            positions = part.positions
            for text, tokens, places in draft.sentences:
                copied.update(places := [positions[place] for place in places])
                own.append(Sentence(text, tuple(tokens), self._sources(places)))
        if not faithful:
            return own
        return [self.sentence(i, copied) for i in sorted({i for x in own for i in x.sources})]

    def _kept(self, places: range, copied: Collection[int] | None) -> list[int]:
        letters, cut = "".join(map(self._letter, places)), set[int]()
        for match in (match for pattern in _ALWAYS_CUT for match in pattern.finditer(letters)):
            cut.update(places[slice(*match.span(1))])
        if (age := _AGE.match(letters)) and copied and places[age.start(1) + 1] not in copied:
            cut.update(places[slice(*age.span(1))])
        return [place for place in places if place not in cut] or list(places)

    def _sources(self, places: Sequence[int]) -> tuple[int, ...]:
        ends = self._context.prose.sentence_ends
        counts = collections.Counter(bisect.bisect(ends, place) for place in places)
        ranked = [index for index, _ in counts.most_common()]
        return (*ranked[:1], *(index for index in ranked[1:] if counts[index] >= _FEWEST_COPIED))

    def _letter(self, place: int) -> str:
        prose = self._context.prose
        token = prose.tokens[place]
        if self._context.quoted[place]:
            return "q"
        if token in _LETTER_OF:
            return _LETTER_OF[token]
        if token.isdigit():
            return "9" if len(token) < 3 else "x"
        usual = self._writer.vocabulary.spelling(token) if self._writer else token
        if token[0].isalpha() and (usual.istitle() if usual else not token.endswith("ed")):
            named = prose.written(place, place + 1)[:1].isupper() or not self._cased
            return "N" if named else "x"
        return "e" if token.endswith("ed") else "x"


def without_scraps(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Each sentence once, and none of a word or two if there are longer ones."""
    whole = [each for each in sentences if len(each.text.split()) >= _FEWEST_WORDS]
    return list({each.text: each for each in whole or sentences}.values())
