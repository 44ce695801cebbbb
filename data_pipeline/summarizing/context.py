"""What a sentence needs around it to mean in a summary what it meant in its source."""

import functools
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from data_pipeline.structure import Prose
from data_pipeline.summarizing.assembly import Sentence
from data_pipeline.summarizing.governing import Governing
from data_pipeline.summarizing.quotations import quoted_tokens
from data_pipeline.text.sentences import QUOTES

_PERSONAL = frozenset("he she his her him".split())
_DEMONSTRATIVES = frozenset(["this", "these", "those"])
_POINTING_BACK = _PERSONAL | frozenset(
    """they their them it its that but and yet so however meanwhile also still nevertheless indeed
    moreover instead then later thus therefore hence otherwise such both neither others another
    afterwards here or rather nor furthermore similarly likewise previously""".split()
)
_PHRASES_POINTING_BACK = frozenset(
    "in addition,of course,after all,as such,in fact,even so,in response,in turn,since then,"
    "by contrast,in contrast,for example,for instance,the latter,the other,the same".split(",")
)
# After `this` or `it is`, these show that it points at nothing in the text.
_SELF = frozenset(
    """week weekend month year season summer winter morning afternoon evening paper article report
    study work document guide who of believed thought understood unclear hoped feared alleged
    emerged possible important estimated""".split()
)
_TO_THE_READER = tuple(
    "click here,scroll down,read more,follow us,sign up,the opinions expressed in this".split(",")
)
# Shorter ones are mostly bylines, dates and headings; longer ones are lists or unpunctuated text.
_USUAL_WORDS = range(5, 101)
_CLOSED_PER_TEASER = 8  # sentences
_REACH = 5  # tokens
_LARGEST_GROUP = 4  # sentences


class Context(Governing):
    """The sentences of a text, as each depends on the others. The rules are for English."""

    def __init__(self, prose: Prose) -> None:
        super().__init__(prose)
        self._usable: dict[int, bool] = {}
        self._groups: dict[tuple[int, bool], list[int]] = {}

    def words(self, index: int) -> list[str]:
        return [token for token in self.tokens(index) if token[0].isalnum()]

    @functools.cached_property
    def quoted(self) -> NDArray[np.bool_]:
        """`[S]`, whether each token is inside a quotation."""
        return quoted_tokens(self.prose)

    def has_a_usual_length(self, index: int) -> bool:
        return len(self.words(index)) in _USUAL_WORDS

    def is_usable(self, index: int) -> bool:
        """Whether it states something, and is not torn from a quotation or from what follows."""
        if index not in self._usable:
            self._usable[index] = self._is_usable(index)
        return self._usable[index]

    def _is_usable(self, index: int) -> bool:
        tokens = self.tokens(index)
        if not self.has_a_usual_length(index) or tokens[-1] == "?" or tokens[0] in ("--", ","):
            return False
        joined = " ".join(tokens)
        if joined.startswith(_TO_THE_READER) or " http" in joined or self.introduces(index):
            return False
        return not (self._is_a_teaser(index) or self.is_part_of_a_quotation(index))

    def _is_a_teaser(self, index: int) -> bool:
        """Whether it is one of the few lines of a long text that have no end mark."""
        place, few = self.prose.places[index], len(self._unclosed) * _CLOSED_PER_TEASER < len(self)
        return few and index in self._unclosed and not (place.lead_in or place.speaker)

    @functools.cached_property
    def _unclosed(self) -> set[int]:
        starts, ends = self.prose.spans[np.subtract(self.prose.sentence_ends, 1)].T
        return set(np.flatnonzero(starts == ends).tolist())  # the tokenizer supplied the stop

    def is_part_of_a_quotation(self, index: int) -> bool:
        """Whether it would lose a quote mark, or the name of its speaker, if it stood alone."""
        places = self.places(index)
        inside = self.quoted.data[places.start : places.stop]  # faster than NumPy on so few
        if inside[0] or any(self.quoted.data[places.stop : places.stop + 1]):
            return True
        unclosed = inside[-1] and self.prose.tokens[places[-1]] not in QUOTES
        return bool(unclosed or (any(inside) and not any(map(str.isalpha, self._unquoted(index)))))

    def group(
        self, index: int, leaning: bool = True, rewritten: Mapping[int, Sentence] | None = None
    ) -> list[int]:
        """The sentence with those that govern it and, if `leaning`, those that it leans on.

        It is empty if they are too many, or cannot be given.
        """
        if rewritten:
            return self._group(index, leaning, rewritten)
        if (index, leaning) not in self._groups:
            self._groups[index, leaning] = self._group(index, leaning, {})
        return self._groups[index, leaning]

    def _group(self, index: int, leaning: bool, rewritten: Mapping[int, Sentence]) -> list[int]:
        found = [index]
        for each in found:
            own = rewritten.get(each)
            earlier = self.antecedent(each, own and own.tokens) if leaning else None
            if earlier is not None and earlier not in found:
                if not self.is_usable(earlier):
                    return []
                found.append(earlier)
            found += {*self.governors(each)}.difference(found)
            if len(found) > _LARGEST_GROUP or self.is_marked_false(each):
                return []
        return sorted(found)

    def antecedent(self, index: int, tokens: Sequence[str] | None = None) -> int | None:
        """The sentence that must come before this one, or before `tokens` that were cut from it.

        In speech nearly every sentence follows on from another, so there none is asked for.
        """
        own = self.tokens(index)
        if not index or self.prose.places[index].speaker or self.prose.unpunctuated:
            return None
        if own[0] in QUOTES and (_DEMONSTRATIVES | {"that", "they", "their"}) & {*own[1:2]}:
            return index - 1
        word = _leans_on(self._unquoted(index) if own[0] in QUOTES else tokens or own)
        earlier = index - 1
        while word in _PERSONAL and max(0, index - _LARGEST_GROUP) < earlier:
            if _leans_on(self._unquoted(earlier)) not in _PERSONAL:
                break
            earlier -= 1  # a run of sentences about one `he` leans on the one that names him
        return None if word is None else earlier

    def _unquoted(self, index: int) -> list[str]:
        """The sentence's tokens without a quotation that opens it. They name its speaker."""
        own, places = self.tokens(index), self.places(index)
        if own[0] not in QUOTES:
            return own
        inside = self.quoted.data[places.start + 1 : places.stop]
        return [each for each, quoted in zip(own[1:], inside, strict=True) if not quoted]


def _leans_on(tokens: Sequence[str]) -> str | None:
    """The word by which a sentence depends on the one before, if there is one."""
    tokens = list(itertools.dropwhile(lambda token: not token[0].isalnum(), tokens[: 4 * _REACH]))
    if len(tokens) < 2:
        return None
    first, second = tokens[:2]
    if first == "it" and not _SELF.isdisjoint(tokens[1:_REACH]):
        return None
    if first in _POINTING_BACK:
        return first
    if f"{first} {second}" in _PHRASES_POINTING_BACK:
        return second
    for word, noun in itertools.pairwise(tokens[: _REACH + 1]):
        if word in _DEMONSTRATIVES and noun not in _SELF:
            return word
    # "When he left, ..." or "On Monday, he..."
    comma = tokens.index(",") if "," in tokens else len(tokens)
    subjects = [second, *tokens[comma + 1 : comma + 2]]
    return next((token for token in subjects if token in ("he", "she", "they")), None)
