"""Tells which sentences can stand without those before them."""

import itertools
from collections.abc import Sequence

from data_pipeline.coherence import words
from data_pipeline.coherence.quotations import quoted_tokens
from data_pipeline.text import Text
from data_pipeline.text.sentences import QUOTES

_POINTING = words.PRONOUNS - {"i", "we", "you", "my", "our", "your"}
_FOLLOWING_ON = words.CONNECTIVES | frozenset(
    "instead then later thus therefore hence otherwise such both neither others another afterwards "
    "here or rather nor furthermore similarly likewise".split()
)
# After `this` or `it is`, these show that it points at nothing in the text.
_SELF = frozenset(
    "week weekend month year season summer winter morning paper article report study work document "
    "review guide manual chapter section specification".split()
)
_EMPTY_IT = frozenset(
    "believed thought understood known unclear hoped feared alleged claimed emerged possible "
    "important estimated revealed clear".split()
)
_NAMED_ON = frozenset(["of", "who", "whose", "that", "which", "accused", "behind"])
_REACH = 5  # tokens
_LONGEST_CHAIN = 4  # sentences that may all speak of one `he`


class Context:
    """The sentences of a text, as each depends on the others. The rules are for English."""

    def __init__(self, text: Text) -> None:
        self.text, self.quoted, self._edges = text, quoted_tokens(text), [0, *text.sentence_ends]

    def places(self, index: int) -> range:
        return range(self._edges[index], self._edges[index + 1])

    def tokens(self, index: int) -> list[str]:
        return self.text.tokens[self._edges[index] : self._edges[index + 1]]

    def is_part_of_a_quotation(self, index: int) -> bool:
        """Whether it would lose a quote mark, or the name of its speaker, if it stood alone."""
        places = self.places(index)
        if self.quoted[places.start] or self.quoted[places.stop : places.stop + 1].any():
            return True
        inside = self.quoted[places.start : places.stop]
        unclosed = inside[-1] and self.text.tokens[places[-1]] not in QUOTES
        return bool(unclosed or (inside.any() and not any(map(str.isalpha, self._unquoted(index)))))

    def antecedent(self, index: int, tokens: Sequence[str] | None = None) -> int | None:
        """The sentence that must come before this one, or before `tokens` that were cut from it."""
        word = _leans_on(self._unquoted(index, tokens)) if index else None
        if word is None:
            return None
        earlier = index - 1
        while word in words.PERSONAL and max(0, index - _LONGEST_CHAIN) < earlier:
            if _leans_on(self._unquoted(earlier)) not in words.PERSONAL:
                break
            earlier -= 1
        return earlier

    def can_open(self, index: int) -> bool:
        """Whether it could be a summary's first. `The closure` must follow what was closed."""
        opening = self.tokens(index)[:_REACH]
        subject = list(itertools.takewhile(lambda token: not words.is_finite(token), opening))
        definite = opening[0] == "the" and _NAMED_ON.isdisjoint(opening) and len(subject) < 4
        return not index or not (definite or len(subject) < 2 or opening[0] in QUOTES)

    def _unquoted(self, index: int, tokens: Sequence[str] | None = None) -> list[str]:
        """The sentence's tokens without a quotation that opens it. They name its speaker."""
        own, inside = self.tokens(index), self.quoted[self.places(index)]
        if own[0] not in QUOTES:
            return list(own if tokens is None else tokens)
        return [each for each, quoted in zip(own[1:], inside[1:], strict=True) if not quoted]


def _leans_on(tokens: Sequence[str]) -> str | None:
    """The word by which a sentence depends on the one before, if there is one."""
    tokens = list(itertools.dropwhile(lambda token: not token[0].isalnum(), tokens))
    if len(tokens) < 2:
        return None
    first, second = tokens[:2]
    if first in _FOLLOWING_ON or (first in words.SPEECH and second in words.PERSONAL):
        return first
    if first in _POINTING:
        empty = second in _SELF if first == "this" else first == "it" and _is_empty(tokens)
        return None if empty else first
    if first == "the" and second in ("latter", "other", "same"):
        return second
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
