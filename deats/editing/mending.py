"""Holds each sentence of a draft to a single sentence of the source."""

import collections
import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.coherence import Context, words
from data_pipeline.vocabulary import Vocabulary
from deats.editing.cuts import Cuts

_LONGEST_NAME = 3  # tokens


class Edited(NamedTuple):
    """A sentence that is made of the source's tokens."""

    places: list[int]  # in the source
    source: int  # the sentence that it shortens
    named_from: int | None = None  # the one whose name stands in for its pronoun


def mended(
    drafts: Iterable[tuple[Sequence[str], Sequence[int]]], context: Context, vocabulary: Vocabulary
) -> list[Edited]:
    """The sentences that `drafts` draw on, in order, each shortened as they did where it can be.

    A draft is some tokens and the sentences that they came from. One that splices two gives both.
    """
    used: dict[int, set[int]] = collections.defaultdict(set)
    openings: dict[int, Sequence[str]] = {}
    for tokens, indexes in drafts:
        for index in indexes:
            matcher = difflib.SequenceMatcher(None, context.tokens(index), tokens, autojunk=False)
            for start, place, size in matcher.get_matching_blocks():
                if size > 2 or (size and not start) or (size > 1 and not place):
                    used[index].update(range(start, start + size))
                if size > 1 and start == 1:
                    openings[index] = tokens[:place]
    return [_edited(index, used[index], openings, context, vocabulary) for index in sorted(used)]


def _edited(
    index: int,
    used: set[int],
    openings: Mapping[int, Sequence[str]],
    context: Context,
    vocabulary: Vocabulary,
) -> Edited:
    places, tokens = context.places(index), context.tokens(index)
    kept = [places[i] for i in Cuts(tokens, context.quoted[places].tolist(), used).kept()]
    earlier = context.antecedent(index) if tokens[0] in ("he", "she") else None
    if earlier is not None and (name := _subject(earlier, context, vocabulary)):
        written = openings.get(index, ())
        if written and set(written) <= {context.text.tokens[place] for place in name}:
            return Edited([*name, *kept[1:]], index, earlier)
    return Edited(kept, index)


def _subject(index: int, context: Context, vocabulary: Vocabulary) -> range:
    """The places of the name that opens a sentence, if no other person seems to be in it.

    A pronoun is replaced only where the draft chose that same name.
    """
    tokens, start = context.tokens(index), context.places(index).start

    def is_name(token: str) -> bool:
        spelling = vocabulary.spelling(token)
        named = token.isalpha() and (spelling is None or spelling.istitle())
        return named and token not in words.DAYS | words.MONTHS and not words.is_finite(token)

    length = next((i for i, token in enumerate(tokens) if not is_name(token)), 0)
    rivals = (
        is_name(token) and not is_name(before) and before not in ("in", "at", "from", "of", "the")
        for before, token in zip(tokens[length:], tokens[length + 1 :], strict=False)
    )
    acts = tokens[length] == "," or words.is_finite(tokens[length])
    sure = length <= _LONGEST_NAME and acts and not any(rivals)
    return range(start, start + length * sure)
