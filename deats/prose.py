"""Turns a summary's tokens into sentences that are cased and spaced as prose."""

import collections
import itertools
from collections.abc import Sequence

from data_pipeline.sentences import QUOTES, STOPS, is_cased
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary

_JOINS_LEFT = STOPS | {*",;:)]}%-/", "...", "n't", "'s", "'re", "'ve", "'ll", "'d", "'m"}
_JOINS_RIGHT = frozenset("([{$£€#@-/")
_PARTNERS = {"(": ")", "[": "]", '"': '"', "'": "'"}
_LABEL = ("new", ":")
_BEFORE_A_CAPITAL = STOPS | QUOTES | {":", "--"}


def write(
    tokens: Sequence[str], source: Text, window: int, vocabulary: Vocabulary, tidy: bool
) -> list[str]:
    """The sentences of a summary of the first `window` tokens of `source`.

    A copied word is spelled and spaced as in the source, and any other as it usually is.
    `tidy` drops quotes and brackets that lack a partner, and a last sentence that lacks an end;
    if that is the only one, it is marked as cut.
    """
    article = _Article(source, window, vocabulary)
    places = article.align(tokens)
    opening, closing = _pair(tokens, [article.faces(places, i) for i in range(len(places))])
    sentences, pieces = [], list[str]()
    before, ended = None, False
    for i, token in enumerate(tokens):
        if token in "()[]\"'" and i not in opening and i not in closing:
            possessive = token == "'" and i > 0 and tokens[i - 1].endswith("s")
            if tidy and not possessive:
                continue
        if tidy and (ended or before is None) and _is_label(tokens, i):
            continue
        if ended and i not in closing and token not in STOPS:
            sentences.append(pieces)
            pieces, before = [], None
        ended = token in STOPS or (ended and i in closing)
        if before is not None:
            spaced = article.spaced(places[before], places[i])
            if spaced is None:
                joins_left = token in _JOINS_LEFT or (token in QUOTES and i not in opening)
                spaced = not (joins_left or tokens[before] in _JOINS_RIGHT or before in opening)
            pieces.append(" " * spaced)
        if not (token == "." and before is not None and tokens[before].endswith(".")):  # U.S..
            pieces.append(article.spell(token, places[i]))
        before = i
    if ended or not tidy:
        sentences.append(pieces)
    elif not sentences:
        sentences.append([*pieces, "…"])
    return [_capitalized(each) for each in sentences if any(map(str.isalnum, "".join(each)))]


class _Article:
    """How the source spelled and spaced its tokens."""

    def __init__(self, text: Text, window: int, vocabulary: Vocabulary) -> None:
        self.text, self.tokens, self.vocabulary = text, text.tokens[:window], vocabulary
        self.spans = text.spans[:window].tolist()
        self.cased = is_cased(text.source)
        self.starts = {0, *text.sentence_ends}
        marks = [i for i, token in enumerate(self.tokens) if i and token in ".,"]
        self.tokenized = 2 * sum(self.spans[i - 1][1] < self.spans[i][0] for i in marks) > len(
            marks
        )
        self.places = collections.defaultdict(list)
        for place, token in enumerate(self.tokens):
            self.places[token].append(place)

    def align(self, tokens: Sequence[str]) -> list[int | None]:
        """Where each token was copied from, taking the longest runs; None if from nowhere."""
        places: list[int | None] = []
        while len(places) < len(tokens):
            rest = tokens[len(places) :]
            runs = [
                range(p, p + _shared(rest, self.tokens[p : p + len(rest)]))
                for p in self.places[rest[0]]
            ]
            places += max(runs, key=len) if runs else [None]
        return places

    def spell(self, token: str, place: int | None) -> str:
        if not any(map(str.isalpha, token)) and (self.tokenized or token in "()[]{}\"'."):
            return token
        if place is not None and self.cased:
            # A capital that only opens a sentence says nothing about the word.
            for other in [place, *self.places[token]]:
                if other not in self.starts and self.tokens[other - 1] not in _BEFORE_A_CAPITAL:
                    return self.text.written(other, other + 1)
        usual = self.vocabulary.spelling(token)
        if place is None:
            return usual or token
        written = self.text.written(place, place + 1)
        return usual if usual and (written.istitle() or not self.cased) else written

    def spaced(self, left: int | None, right: int | None) -> bool | None:
        """Whether the source has a space between these; None if it cannot say."""
        if self.tokenized or left is None or right != left + 1 or self.tokens[right] in ".,":
            return None
        return self.spans[left][1] < self.spans[right][0] or right in self.starts

    def faces(self, places: Sequence[int | None], i: int) -> str | None:
        """`open` or `close`, where the source shows which a quote copied with its words does."""
        place = places[i]
        if place is None or self.tokens[place] not in QUOTES:
            return None
        start, end = self.spans[place]
        left, right = self.text.source[max(0, start - 1) : start], self.text.source[end : end + 1]
        if right.isalnum() and not left.strip() and place + 1 in places[i + 1 : i + 2]:
            return "open"
        if left.strip() and not right.isalnum() and place - 1 in places[i - 1 : i]:
            return "close"
        return None


def _is_label(tokens: Sequence[str], i: int) -> bool:
    """Whether token `i` is part of `NEW:`, with which CNN marks a highlight as an update."""
    return tuple(tokens[i : i + 2]) == _LABEL or tuple(tokens[max(0, i - 1) : i + 1]) == _LABEL


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, one, other)))


def _pair(tokens: Sequence[str], faces: Sequence[str | None]) -> tuple[set[int], set[int]]:
    """The indexes of the quotes and brackets that open a pair, and of those that close one."""
    opening, closing, waiting = set(), set(), dict[str, int]()
    for i, (token, face) in enumerate(zip(tokens, faces, strict=True)):
        possessive = token == "'" and face is None and i > 0 and tokens[i - 1].endswith("s")
        if token in waiting and face != "open":
            opening.add(waiting.pop(token))
            closing.add(i)
        elif token in _PARTNERS and face != "close" and not possessive:
            waiting[_PARTNERS[token]] = i
    return opening, closing


def _capitalized(pieces: list[str]) -> str:
    first = next(i for i, piece in enumerate(pieces) if any(map(str.isalnum, piece)))
    word = pieces[first]
    if word.islower() and word[0].isalpha():  # not iPhone
        word = word[0].title() + word[1:]
    return "".join([*pieces[:first], word, *pieces[first + 1 :]]).strip()
