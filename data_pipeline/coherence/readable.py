"""Filters a ranking of sentences down to those that a reader can be given."""

from collections.abc import Callable, Iterable, Iterator

from data_pipeline.coherence.context import Context
from data_pipeline.text import Text

# Shorter ones are mostly bylines, dates and headings; longer ones are lists or unpunctuated text.
_READABLE_WORDS = range(5, 101)


def readable(text: Text, ranked: list[int]) -> Iterator[int]:
    """The sentences of `ranked` that have a usual length; all of them if none has."""
    return preferring(lambda each: len(words_of(text, each)) in _READABLE_WORDS, ranked)


def quotable(context: Context, ranked: list[int]) -> Iterator[int]:
    """The readable ones that state something, and are not torn from a quotation."""
    whole = list(readable(context.text, ranked))
    whole = list(preferring(lambda each: not context.is_part_of_a_quotation(each), whole))
    return preferring(lambda each: not context.is_an_aside(each), whole)


def in_context(context: Context, ranked: Iterable[int]) -> Iterator[int]:
    """Those of `ranked` that stand alone. Any other waits for the sentence that it leans on."""
    passed, waiting = set[int](), dict[int, list[int]]()
    for index in ranked:
        antecedent, ready = context.antecedent(index), [index]
        if antecedent is not None and antecedent not in passed:
            waiting.setdefault(antecedent, []).append(ready.pop())
        for each in ready:
            passed.add(each)
            ready += waiting.pop(each, [])
            yield each


def words_of(text: Text, position: int) -> list[str]:
    start, end = text.sentence_ends[position - 1] if position else 0, text.sentence_ends[position]
    return [token for token in text.tokens[start:end] if token[0].isalnum()]


def preferring(good: Callable[[int], bool], ranked: list[int]) -> Iterator[int]:
    """The good ones of `ranked`, each tested only when it is wanted; all if none is good."""
    return filter(good, ranked) if any(map(good, ranked)) else iter(ranked)
