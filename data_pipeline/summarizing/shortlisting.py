"""The third step: the few sentences that a reader's summary may be made of."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline.content.probabilities import Selector
from data_pipeline.summarizing.context import Context
from data_pipeline.summarizing.rating import Ratings
from data_pipeline.summarizing.recipe import Recipe

_TO_EXTRACT, _TO_REWRITE = 12, 7  # sentences, for each part of a summary
_SOURCE_PER_SUMMARY = 2  # sentences or tokens that are shortlisted, for each that is asked for
_OPENING = 8  # sentences, which may open a summary however they are rated
_LEAST_OPENER = 0.03  # is added to the opener's, since the smallest tell little apart
_PER_PLACE = 0.4  # the power of its place by which a sentence is less likely to stand alone
_FAR_ABOVE = 2.5  # times
_VERDICT = re.compile(r"(?:We|This (?:report|paper|study)) (?:\w+ )?(?:recommend|conclude)s? that")


class Shortlist(NamedTuple):
    """Indexes of a text's sentences."""

    indexes: list[int]  # the best first
    openers: dict[int, float]  # the log-probability, but for a constant, that each opens it well
    assured: list[int]  # those that stay candidates even if a draft passes them over
    required: list[int]  # those that a summary has if it can


def shortlist(
    contexts: Sequence[Context],
    ratings: Sequence[Ratings],
    recipe: Recipe,
    selector: Selector,
    rewritten: bool,
) -> list[Shortlist]:
    """The best sentences of each text, after the one that `selector` would open a summary with."""
    count = recipe.parts * (_TO_REWRITE if rewritten else _TO_EXTRACT)
    count = max(count, _SOURCE_PER_SUMMARY * recipe.sentences)
    tokens = _SOURCE_PER_SUMMARY * recipe.fewest_tokens
    best = [_best(*each, count, tokens) for each in zip(contexts, ratings, strict=True)]
    early = [filter(x.is_usable, range(min(_OPENING, len(x)))) for x in contexts]
    asked = [sorted({*one, *other}) for one, other in zip(best, early, strict=True)]
    answers = selector.opener_probabilities([each.prose for each in contexts], asked)
    found = []
    for context, rated, indexes, answer in zip(contexts, ratings, best, answers, strict=True):
        openers = _with_places(answer)
        required = list(filter(context.is_usable, [*_standing_out(rated), *_verdict(context)]))
        assured = [*sorted(openers, key=openers.__getitem__, reverse=True)[:1], *required]
        found.append(Shortlist(list(dict.fromkeys(assured + indexes)), openers, assured, required))
    return found


def usable(context: Context, ratings: Ratings) -> Iterator[int]:
    """The sentences that a reader can be given, best first; all, if there is none.

    Where there are a rater and a selector, they take turns to name their best.
    """
    rankings = ratings.rankings() or [list(range(len(context)))]
    ranked = dict.fromkeys(itertools.chain.from_iterable(zip(*rankings, strict=True)))
    return (
        filter(context.is_usable, ranked) if any(map(context.is_usable, ranked)) else iter(ranked)
    )


def _best(context: Context, ratings: Ratings, count: int, tokens: int) -> list[int]:
    """At least `count` sentences and so many `tokens`, counting those that they need."""
    found: dict[int, int] = {}
    for index in usable(context, ratings):
        found |= {each: len(context.places(each)) for each in [index, *context.group(index)]}
        if len(found) >= count and sum(found.values()) >= tokens:
            break
    return list(found)


def _with_places(probabilities: dict[int, float]) -> dict[int, float]:
    """The opener saw each sentence alone. But the less precedes one, the less it can lean on.

    A text's own first sentence needs no guess.
    """
    return {
        index: math.log(_LEAST_OPENER + (each if index else 1)) - _PER_PLACE * math.log1p(index)
        for index, each in probabilities.items()
    }


def _standing_out(ratings: Ratings) -> list[int]:
    """The sentence, if there is one, that the rater puts far above all the others."""
    if ratings.sentences is None or len(ratings.sentences) < 2:
        return []
    second, first = np.argsort(ratings.sentences)[-2:].tolist()
    return [first] if ratings.sentences[first] > _FAR_ABOVE * ratings.sentences[second] else []


def _verdict(context: Context) -> list[int]:
    """Neither news nor papers teach the selector that a report's point may be made only once."""
    prose = context.prose
    if not _VERDICT.search(prose.source):
        return []
    stating = (i for i, bounds in enumerate(prose.bounds) if _VERDICT.match(prose.written(*bounds)))
    return list(itertools.islice(stating, 1))
