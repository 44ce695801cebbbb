"""Finds where a summary's tokens were copied from, and how the source wrote them there."""

import collections
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from data_pipeline.text import Text
from data_pipeline.text.sentences import QUOTES, STARTERS, STOPS, is_cased
from data_pipeline.vocabulary import Vocabulary

_BEFORE_A_CAPITAL = STOPS | QUOTES | {":", "--"}
_COMMON_WORDS = frozenset(Path(__file__).with_name("common_words.txt").read_text("utf-8").split())
_DATELINE = 6  # tokens at the start of a story that may be in capitals for that reason alone


class Copies:
    """The tokens of a summary, aligned with those of its `source`.

    `of` takes the summary, and the other methods take indexes into it.
    """

    def __init__(self, source: Text, vocabulary: Vocabulary) -> None:
        self._source, self._vocabulary = source, vocabulary
        self._tokens, self._spans = source.tokens, source.spans.tolist()
        self._cased = is_cased(source.source)
        self._starts = {0, *source.sentence_ends}
        marks = [i for i, token in enumerate(self._tokens) if i and token in ".,"]
        self._tokenized = 2 * sum(map(self._has_space_before, marks)) > len(marks)
        self._occurrences = collections.defaultdict(list)
        for place, token in enumerate(self._tokens):
            self._occurrences[token].append(place)

    def of(self, summary: Sequence[str], places: Sequence[int] | None = None) -> Self:
        """Turns to `summary`, whose tokens' `places` are sought unless they are given."""
        self._summary = summary
        self._places = self._align() if places is None else dict(enumerate(places))
        return self

    def copied(self, indexes: Sequence[int]) -> list[int]:
        """The places of those tokens that were copied in runs, or else of any in the source."""
        found = [i for i in indexes if i in self._places]
        runs = [i for i in found if self.continues(i) or self.continues(i + 1)]
        return [self._places[i] for i in runs or found]

    def continues(self, i: int) -> bool:
        """Whether this token and the one before were copied together from one sentence."""
        place = self._places.get(i)
        return (
            place is not None and place not in self._starts and self._places.get(i - 1) == place - 1
        )

    def opens_a_sentence(self, i: int) -> bool:
        """Whether it did in the source."""
        return self._places.get(i) in self._starts

    def spaced(self, i: int) -> bool | None:
        """Whether the source has a space before this token; None if it cannot say."""
        if self._tokenized or not self.continues(i) or self._summary[i] in ".,":
            return None
        return self._has_space_before(self._places[i])

    def faces(self, i: int) -> str | None:
        """`open` or `close` for a quote that the source joins to the words copied with it."""
        if self._summary[i] not in QUOTES:
            return None
        if self.spaced(i) is False:
            return "close"
        return "open" if self.continues(i + 1) and self.spaced(i + 1) is False else None

    def spelling(self, i: int) -> str:
        """As in the source, unless its capitals there come from its place alone."""
        token, place = self._summary[i], self._places.get(i)
        if not any(map(str.isalpha, token)) and (self._tokenized or token in "()[]{}\"'."):
            return token
        usual = self._vocabulary.spelling(token)
        if place is None:
            return usual or token
        written = self._written(place)
        if not self._cased:
            return written if self._is_common(i) else usual or written
        if place < _DATELINE and written.isupper() and usual and usual.istitle():
            return usual
        if not self._is_initial(place) or self.continues(i) or not written.istitle():
            return written
        for other in itertools.filterfalse(self._is_initial, self._occurrences[token]):
            return self._written(other)
        starts_a_name = self.continues(i + 1) and self._written(place + 1).istitle()
        return written if starts_a_name and written not in STARTERS else usual or written

    def _is_common(self, i: int) -> bool:
        """Whether a word that may be a name stands alone, as in "its piers" but not "Piers Lee"."""
        beside = [*self._summary[max(0, i - 1) : i], *self._summary[i + 1 : i + 2]]
        named = any((self._vocabulary.spelling(word) or "").istitle() for word in beside)
        return self._summary[i] in _COMMON_WORDS and not named

    def _align(self) -> dict[int, int]:
        """The source's place for each token that it has, taking the longest runs."""
        places, i = dict[int, int](), 0
        while i < len(self._summary):
            rest = self._summary[i:]
            runs = [self._run(rest, start) for start in self._occurrences[rest[0]]]
            longest = max(runs, key=len, default=range(0))
            places.update(enumerate(longest, i))
            i += max(1, len(longest))
        return places

    def _run(self, tokens: Sequence[str], start: int) -> range:
        same = map(str.__eq__, tokens, self._tokens[start : start + len(tokens)])
        return range(start, start + sum(itertools.takewhile(bool, same)))

    def _written(self, place: int) -> str:
        return self._source.written(place, place + 1)

    def _is_initial(self, place: int) -> bool:
        return place in self._starts or self._tokens[place - 1] in _BEFORE_A_CAPITAL

    def _has_space_before(self, place: int) -> bool:
        return self._spans[place - 1][1] < self._spans[place][0]
