"""Tells which sentences can stand without those before them."""

import bisect
import functools
import itertools
from collections.abc import Sequence

from data_pipeline.coherence import words
from data_pipeline.coherence.quotations import quoted_tokens
from data_pipeline.text import Text
from data_pipeline.text.sentences import QUOTES

_POINTING = words.PRONOUNS - {"i", "we", "you", "my", "our", "your"}
_FOLLOWING_ON = words.CONNECTIVES | frozenset(
    "instead then later thus therefore hence otherwise such both neither others another afterwards "
    "here or rather nor furthermore similarly likewise previously".split()
)
_PHRASES_THAT_FOLLOW_ON = frozenset(
    "in addition,of course,after all,as such,in fact,even so,in response,in turn,since then,"
    "by contrast,in contrast,speaking of,for example,for instance".split(",")
)
_DEMONSTRATIVES = frozenset(["this", "these", "those"])
# After `this` or `it is`, these show that it points at nothing in the text.
_SELF = frozenset(
    "week weekend month year season summer winter morning paper article report study work document "
    "review guide manual chapter section specification afternoon evening spring autumn fall "
    "who".split()
)
_EMPTY_IT = frozenset(
    "believed thought understood known unclear hoped feared alleged claimed emerged possible "
    "important estimated revealed clear".split()
)
_NAMED_ON = frozenset(["of", "who", "whose", "that", "which", "accused", "behind"])
_TO_THE_READER = tuple(
    "click here,scroll down,read more,on this page,follow us,sign up,"
    "the opinions expressed in this".split(",")
)
_REACH = 5  # tokens
_LONGEST_CHAIN = 4  # sentences that may all speak of one `he`


class Context:
    """The sentences of a text, as each depends on the others. The rules are for English."""

    def __init__(self, text: Text) -> None:
        self.text, self.quoted, self._edges = text, quoted_tokens(text), [0, *text.sentence_ends]
        self._leaning: dict[int, str | None] = {}

    def places(self, index: int) -> range:
        return range(self._edges[index], self._edges[index + 1])

    def tokens(self, index: int) -> list[str]:
        return self.text.tokens[self._edges[index] : self._edges[index + 1]]

    def is_part_of_a_quotation(self, index: int) -> bool:
        """Whether it would lose a quote mark, or the name of its speaker, if it stood alone."""
        places = self.places(index)
        inside = self.quoted.data[places.start : places.stop]  # faster than NumPy on so few
        if inside[0] or any(self.quoted.data[places.stop : places.stop + 1]):
            return True
        unclosed = inside[-1] and self.text.tokens[places[-1]] not in QUOTES
        return bool(unclosed or (any(inside) and not any(map(str.isalpha, self._unquoted(index)))))

    def antecedent(self, index: int, tokens: Sequence[str] | None = None) -> int | None:
        """The sentence that must come before this one, or before `tokens` that were cut from it."""
        word = self._leaning_word(index, tokens) if index else None
        if word is None:
            return self._first_mention(index)
        earlier = index - 1
        while word in words.PERSONAL and max(0, index - _LONGEST_CHAIN) < earlier:
            if _leans_on(self._unquoted(earlier)) not in words.PERSONAL:
                break
            earlier -= 1
        return earlier

    def stands_alone(self, index: int) -> bool:
        """Whether it needs no other. Even a first sentence may need the headline or the next."""
        return self._leaning_word(index) is None and self.antecedent(index) is None

    def can_open(self, index: int) -> bool:
        """Whether it could be a summary's first. `The closure` must follow what was closed."""
        opening = self.tokens(index)[:_REACH]
        subject = list(itertools.takewhile(lambda token: not words.is_finite(token), opening))
        definite = opening[0] == "the" and _NAMED_ON.isdisjoint(opening) and len(subject) < 4
        pointing = not _POINTING.isdisjoint(opening[:_REACH]) or opening[0] == "i"
        return not index or not (definite or pointing or len(subject) < 2 or opening[0] in QUOTES)

    def is_an_aside(self, index: int) -> bool:
        """Whether it states nothing: a question, the end of a sentence, or a pointer elsewhere."""
        tokens = self.tokens(index)
        joined = " ".join(tokens)
        points = joined.startswith(_TO_THE_READER) or " http" in joined
        return points or tokens[-1] == "?" or tokens[0] in ("--", ",")

    def _leaning_word(self, index: int, tokens: Sequence[str] | None = None) -> str | None:
        own = self.tokens(index)[:2]
        if own[0] in QUOTES and own[-1] in _DEMONSTRATIVES | {"that", "they", "their"}:
            return own[-1]
        if tokens is not None:
            return _leans_on(self._unquoted(index, tokens))
        if index not in self._leaning:
            self._leaning[index] = _leans_on(self._unquoted(index))
        return self._leaning[index]

    def _first_mention(self, index: int) -> int | None:
        """For "The soldiers killed...", the first sentence with that noun, if it is an earlier."""
        tokens = self.tokens(index)
        if len(tokens) < 3 or tokens[0] != "the" or not words.is_finite(tokens[2]):
            return None
        first = bisect.bisect(self.text.sentence_ends, self._first_places[tokens[1]])
        return first if first < index else None

    @functools.cached_property
    def _first_places(self) -> dict[str, int]:
        tokens = self.text.tokens
        return dict(zip(reversed(tokens), reversed(range(len(tokens))), strict=True))

    def _unquoted(self, index: int, tokens: Sequence[str] | None = None) -> list[str]:
        """The sentence's tokens without a quotation that opens it. They name its speaker."""
        own = self.tokens(index)
        if own[0] not in QUOTES:
            return list(own if tokens is None else tokens)
        inside = self.quoted[self.places(index)]
        return [each for each, quoted in zip(own[1:], inside[1:], strict=True) if not quoted]


def _leans_on(tokens: Sequence[str]) -> str | None:
    """The word by which a sentence depends on the one before, if there is one."""
    tokens = list(itertools.dropwhile(lambda token: not token[0].isalnum(), tokens))
    if len(tokens) < 2:
        return None
    first, second = tokens[:2]
    if first in _FOLLOWING_ON or (first in words.SPEECH and second in words.PERSONAL):
        return first
    if f"{first} {second}" in _PHRASES_THAT_FOLLOW_ON:
        return second
    if first in _POINTING:
        empty = second in _SELF if first == "this" else first == "it" and _is_empty(tokens)
        return None if empty else first
    if first == "the" and second in ("latter", "other", "same"):
        return second
    for word, noun in itertools.pairwise(tokens[: _REACH + 1]):
        if word in _DEMONSTRATIVES and noun not in _SELF and noun not in words.PREPOSITIONS:
            return word
    introduces = first in words.SUBORDINATORS | words.PREPOSITIONS or first.endswith("ing")
    if not (introduces or first in ("now", "last", "earlier", "today", "asked")):
        return None
    # "When he left, ..." or "On Monday, he..."
    comma = tokens.index(",") if "," in tokens[:-1] else len(tokens)
    subjects = [*tokens[1 : min(comma, _REACH)], *tokens[comma + 1 : comma + 2]]
    return next((token for token in subjects if token in ("he", "she", "they")), None)


def _is_empty(tokens: Sequence[str]) -> bool:
    """Whether its `it` stands for nothing, as in "it is thought that"."""
    return not _EMPTY_IT.isdisjoint(tokens[1:_REACH])
