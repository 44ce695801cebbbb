"""The page of an abstract: each word's attention and copying, and each stage's α."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from data_pipeline.text import Text
from experiments.explain.page import View, attention_view, render, shades

_SKIPPED = 0.005  # an α under this is shaded as zero


class _Word(NamedTuple):
    """A token of the article."""

    before: str  # `paragraph`, `space` or nothing
    written: str
    added: bool  # a full stop that the tokenizer supplied


class _Passage(NamedTuple):
    """A stretch of the article: its `words` if it was read, else its `unread` characters."""

    length: int
    words: list[_Word]
    unread: str


def page(model: Any, text: Text, title: str, **options: Any) -> str:
    (explanation,) = model.explain(text, **options)
    steps = range(len(explanation.tokens))
    views = [_word_view(explanation, step) for step in steps]
    views += [_stage_view(explanation, stage) for stage in range(len(explanation.importance))]
    return render(
        "abstract.html",
        views,
        title=title,
        summary=explanation.summary,
        explanation=explanation,
        passages=list(_passages(explanation.text, set(explanation.positions))),
        pointer=model.settings.pointer,
    )


def _word_view(explanation: Any, step: int) -> View:
    attention, copied = explanation.attention[step], explanation.copied[step]
    note = (
        f"“{explanation.tokens[step]}” was {'copied' if copied > 0.5 else 'generated'}: "
        f"{copied:.0%} of its probability came from pointing, and the generation probability "
        f"was {explanation.generation[step]:.2f}. The most attention, {attention.max():.0%}, "
        f"went to “{explanation.source_tokens[attention.argmax()]}”."
    )
    return attention_view(note, attention)


def _stage_view(explanation: Any, stage: int) -> View:
    alpha = explanation.importance[stage]
    note = (
        f"Stage {stage + 1}: α runs from {alpha.min():.2g} to {alpha.max():.2g}, "
        f"with a mean of {alpha.mean():.2g}."
    )
    if alpha.max() < _SKIPPED:
        note += " The secondary encoder all but skipped every word, so none is shaded."
    return View("importance", note, shades(alpha))


def _passages(text: Text, read: set[int]) -> Iterator[_Passage]:
    starts = set(text.sentence_ends)

    def word(place: int) -> _Word:
        gap = text.source[text.spans[place - 1, 1] : text.spans[place, 0]] if place else ""
        before = "paragraph" if "\n" in gap and place in starts else "space" if gap else ""
        written = text.written(place, place + 1)
        return _Word(before, written or text.tokens[place], not written)

    for was_read, group in itertools.groupby(range(len(text.tokens)), read.__contains__):
        places = list(group)
        if was_read:
            yield _Passage(len(places), list(map(word, places)), "")
        else:
            yield _Passage(len(places), [], text.written(places[0], places[-1] + 1))
