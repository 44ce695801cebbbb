"""Turns a summary's tokens into sentences that are cased and spaced as prose."""

from collections.abc import Iterator, Sequence

from data_pipeline.summarizing.assembly import marked_as_cut
from data_pipeline.text import Text
from data_pipeline.text.sentences import QUOTES, STOPS
from data_pipeline.vocabulary import Vocabulary
from deats.prose.copies import Copies

ENDINGS = STOPS | QUOTES | {")"}  # the tokens that may end a sentence

_JOINS_LEFT = STOPS | {*",;:)]}%-/", "...", "n't", "'s", "'re", "'ve", "'ll", "'d", "'m"}
_JOINS_RIGHT = frozenset("([{$£€#@-/")
_PARTNERS = {"(": ")", "[": "]", '"': '"', "'": "'"}
_LONGEST_ATTRIBUTION = 6  # tokens, from the comma to the full stop
_LABEL = ("new", ":")  # CNN's mark on a highlight that was added later


def sentences(
    tokens: Sequence[str], source: Text, vocabulary: Vocabulary, tidy: bool
) -> Iterator[tuple[str, list[str], list[int]]]:
    """Each sentence of a summary of `source`, with its tokens and the places that it copied.

    A copied word is spelled and spaced as in the source, and any other as it usually is.
    `tidy` drops `NEW:`, an invented `, he says`, quotes and brackets that lack a partner, and a
    last sentence that lacks an end; if that is the only one, it is marked as cut.
    """
    copies, written = Copies(source, vocabulary).of(tokens), False
    detokenizer = _Detokenizer(tokens, copies)
    for indexes in detokenizer.sentences():
        kept = detokenizer.tidied(indexes) if tidy else indexes
        text = detokenizer.text(kept)
        if not any(map(str.isalnum, text)):
            continue
        if tidy and not _is_stopped(text):
            if written and tokens[indexes[-1]] not in ENDINGS:
                continue
            text = text + "." if tokens[indexes[-1]] in ENDINGS else marked_as_cut(text)
        written = True
        yield text, [tokens[i] for i in kept], copies.copied(kept)


class Copier:
    """Writes sentences that are made of the tokens at some places of one `source`."""

    def __init__(self, source: Text, vocabulary: Vocabulary) -> None:
        self._tokens, self._copies = source.tokens, Copies(source, vocabulary)

    def __call__(self, places: Sequence[int]) -> str:
        tokens = [self._tokens[place] for place in places]
        if tokens[-2:] == [":", "."]:  # the tokenizer supplied that stop
            return self(places[:-1]).removesuffix(".")
        text = _Detokenizer(tokens, self._copies.of(tokens, places)).text(range(len(tokens)))
        return text if _is_stopped(text) or tokens[-1] in STOPS else text + "."


def _is_stopped(text: str) -> bool:
    return not STOPS.isdisjoint(text.rstrip("\"')]”’»")[-1:])


class _Detokenizer:
    def __init__(self, tokens: Sequence[str], copies: Copies) -> None:
        self.tokens, self.copies = tokens, copies
        # The quotes and brackets that have a partner.
        self.opening, self.closing = set[int](), set[int]()
        waiting: dict[str, int] = {}
        for i, token in enumerate(tokens):
            face = copies.faces(i)
            if token in waiting and face != "open":
                self.opening.add(waiting.pop(token))
                self.closing.add(i)
            elif token in _PARTNERS and face != "close" and (face or not self.is_apostrophe(i)):
                waiting[_PARTNERS[token]] = i

    def is_apostrophe(self, i: int) -> bool:
        """Whether a quote may be that of `players'` or of `6'2"`."""
        before = self.tokens[i - 1] if i else ""
        if self.tokens[i] in QUOTES and before.isdigit() and self.copies.spaced(i) is False:
            return "'" in self.tokens[max(0, i - 2) : i + 1]
        return self.tokens[i] == "'" and before.endswith("s")

    def sentences(self) -> Iterator[range]:
        start, stopped = 0, False
        for i, token in enumerate(self.tokens):
            if token not in STOPS and i not in self.closing:
                # A highlight that ends in a quote has no full stop.
                quoted = i - 1 in self.closing and self.copies.opens_a_sentence(i)
                if (stopped or quoted) and not self.copies.continues(i):
                    yield range(start, i)
                    start = i
                stopped = False
            stopped |= token in STOPS
        yield range(start, len(self.tokens))

    def tidied(self, indexes: range) -> list[int]:
        if tuple(self.tokens[indexes.start : indexes.start + len(_LABEL)]) == _LABEL:
            indexes = indexes[len(_LABEL) :]
        paired, invented = self.opening | self.closing, self.invented_attribution(indexes)
        return [
            i
            for i in indexes
            if i not in invented
            and (self.tokens[i] not in {*"()[]", *QUOTES} or i in paired or self.is_apostrophe(i))
        ]

    def invented_attribution(self, indexes: range) -> range:
        """A closing `, police say` whose speaker does not follow those words in the source."""
        tail = indexes[-_LONGEST_ATTRIBUTION:]
        words = [self.tokens[i] for i in tail]
        if words[-2:] not in (["says", "."], ["say", "."]) or "," not in words:
            return range(0)
        comma = tail[-1 - words[::-1].index(",")]
        if self.copies.continues(comma + 1) and self.copies.continues(comma):
            return range(0)
        return range(0) if self.tokens[comma + 1] in QUOTES else range(comma, tail[-1])

    def text(self, indexes: Sequence[int]) -> str:
        text, capitalized = "", False
        for before, i in zip([None, *indexes], indexes, strict=False):
            word = self.copies.spelling(i)
            if not capitalized and any(map(str.isalnum, word)):
                word = word[0].title() + word[1:] if word.islower() else word  # not iPhone
                capitalized = True
            if not (word == "." and text.endswith(".")):  # U.S..
                text += " " * (before is not None and self.spaced(before, i)) + word
        return text

    def spaced(self, before: int, i: int) -> bool:
        left, right = self.tokens[before], self.tokens[i]
        if before in self.opening or i in self.closing:
            return False
        if before == i - 1 and (copied := self.copies.spaced(i)) is not None:
            return copied
        if (left == "-" and self.copies.spaced(before)) or (
            right == "-" and self.copies.spaced(i + 1)
        ):
            return True  # a dash, which the source spaces on its other side
        closes = right in _JOINS_LEFT or (right in QUOTES and i not in self.opening)
        return not (closes or left in _JOINS_RIGHT)
