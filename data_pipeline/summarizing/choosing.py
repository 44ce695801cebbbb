"""The sixth step, which picks a summary's sentences from the candidates."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.content.probabilities import NgramProbabilities
from data_pipeline.summarizing.assembly import Sentence
from data_pipeline.summarizing.context import Context
from data_pipeline.summarizing.editing import without_scraps
from data_pipeline.summarizing.governing import spills_over
from data_pipeline.summarizing.rating import Ratings
from data_pipeline.summarizing.recipe import SENTENCES, Recipe
from data_pipeline.summarizing.shortlisting import Shortlist, usable

Group = Sequence[Sentence]  # a sentence, and those that must come with it

_USUAL_SENTENCES = range(2, 5)  # in a set whose size nobody asked for
# What a set's opening, and the mean of a rater's probabilities, count for beside its expected
# ROUGE. Both were chosen on validation stories, where a higher first one costs ROUGE.
_OPENER_WEIGHT, _RATER_WEIGHT = 0.017, 0.1
_SETS_KEPT = 6  # of each size, in the search for the best
_MOST_GROUPS = 64  # for that search, whose work grows with their cube
_MOST_TRIED = 2000  # sentences, for the last gap under a limit


class _Limits(NamedTuple):
    """The least and the most that a summary may have of sentences, words and tokens."""

    least: NDArray[np.float64]
    most: NDArray[np.float64]


def choose(
    context: Context,
    ratings: Ratings,
    short: Shortlist | None,
    drafted: list[Sentence] | None,
    source: Callable[[int], Sentence],
    recipe: Recipe,
) -> list[Sentence]:
    """A summary's sentences, in order.

    Args:
        short: The shortlist, under content selection.
        drafted: What a writer wrote, after editing. None stands for an extractor.
        source: Gives a sentence of the source, for what was not drafted.
    """
    if recipe.argmax or not recipe.for_reader:
        return _as_published(context, ratings, drafted, recipe)
    extracts, drafted = drafted is None, without_scraps(drafted or [])
    own = {each.sources[0]: each for each in reversed(drafted) if each.sources}
    limits = _limits(context, recipe, extracts)

    def groups(indexes: Iterable[int], leaning: bool = True) -> Iterator[Group]:
        found = (context.group(index, leaning, own) for index in indexes)
        return ([own.get(index) or source(index) for index in each] for each in found if each)

    if short:
        wanted = short.indexes if extracts else [*short.assured, *own]
        candidates = list(groups(list(filter(context.is_usable, wanted)) or wanted))
        if ratings.ngrams and 0 < len(candidates) <= _MOST_GROUPS:
            chosen = _best_set(candidates, ratings.ngrams, ratings.sentences, short, limits)
        else:
            chosen = _added([], candidates, limits)
    elif extracts:
        fitting = (i for i in usable(context, ratings) if _fits([source(i)], limits))
        chosen = _added([], groups(_trigram_blocked(context, fitting)), limits)
    elif recipe.faithful:
        chosen = _added([], groups(filter(context.is_usable, sorted(own))), limits)
    else:
        chosen = drafted[: recipe.sentences or None]
        if not recipe.fewest_tokens:
            return chosen

    # A summary of nothing is made up from the rest, and so is a length that was asked for.
    rest = usable(context, ratings)
    if recipe.fewest_tokens or limits.least[0] > 1:
        others = itertools.chain(*ratings.rankings(), range(len(context)))
        rest = itertools.chain(rest, itertools.filterfalse(context.introduces, others))
    chosen = _added(chosen, groups(rest, leaning=False), limits, only_to_the_least=True)
    if chosen or not len(context):
        return chosen
    alone = (i for i in usable(context, ratings) if context.group(i, leaning=False) == [i])
    opening = map(source, sorted({0, *context.governors(0)}))  # if every group is too large
    return list(next(groups(itertools.chain(alone, range(len(context))), False), opening))


def _as_published(
    context: Context, ratings: Ratings, drafted: list[Sentence] | None, recipe: Recipe
) -> list[Sentence]:
    """A draft as it is; or the three likeliest sentences, or those of Eq. 14 in the AES paper."""
    if drafted is not None or not len(context):
        return (drafted or [])[: recipe.sentences or None]
    ranked, count = ratings.rankings()[0], recipe.sentences or SENTENCES
    if recipe.argmax:
        likely = sum(each > 0.5 for each in ratings.probabilities)
        count = min(likely, recipe.sentences or likely)
    return [Sentence(context.prose.quoted(i), (), (i,)) for i in sorted(ranked[:count])]


def _limits(context: Context, recipe: Recipe, extracts: bool) -> _Limits:
    """`sentences` is the number in an extract unless `max_words` is given, and else the most."""
    usual = SENTENCES if extracts else 0
    if recipe.content_selection and not recipe.fewest_tokens:  # about a third of a short text
        usual = min(max(len(context) // 3 + 1, _USUAL_SENTENCES[0]), _USUAL_SENTENCES[-1])
    exactly = recipe.sentences if extracts and not recipe.word_limit else 0
    most = recipe.sentences or usual, recipe.word_limit, recipe.max_length
    return _Limits(
        np.array([exactly or 1, 0, recipe.fewest_tokens]), np.array([x or np.inf for x in most])
    )


def _sizes(sentences: Iterable[Sentence]) -> NDArray[np.int64]:
    """`[n, 3]`, what each adds to a summary's sentences, words and tokens."""
    return np.array([(1, len(x.text.split()), len(x.tokens)) for x in sentences]).reshape(-1, 3)


def _fits(sentences: Iterable[Sentence], limits: _Limits) -> bool:
    return bool((_sizes(sentences).sum(axis=0) <= limits.most).all())


def _is_clear(sentences: Iterable[Sentence]) -> bool:
    pairs = itertools.pairwise(sentences)
    return not any(spills_over(one.label, other.label) for one, other in pairs)


def _place(sentence: Sentence) -> tuple[int, ...]:
    return sentence.sources[:1]


def _added(
    chosen: list[Sentence],
    groups: Iterable[Group],
    limits: _Limits,
    only_to_the_least: bool = False,
) -> list[Sentence]:
    """`chosen`, with each of `groups` in turn that fits."""
    size, misses, ordered = _sizes(chosen).sum(axis=0), 0, sorted(chosen, key=_place)
    taken, remaining = set(map(_place, chosen)), iter(groups)
    while (size < limits.most).all() and not (only_to_the_least and (size >= limits.least).all()):
        if (group := next(remaining, None)) is None or misses > _MOST_TRIED:
            break
        new = [each for each in group if _place(each) not in taken]
        start = max(0, bisect.bisect_left(ordered, _place(group[0]), key=_place) - 1)
        near = slice(start, bisect.bisect_right(ordered, _place(group[-1]), key=_place) + 1)
        grown, merged = size + _sizes(new).sum(axis=0), sorted(ordered[near] + new, key=_place)
        if (grown <= limits.most).all() and _is_clear(merged):
            taken.update(map(_place, new))
            ordered[near], size, chosen = merged, grown, ordered
        else:
            misses += 1
    return chosen


def _trigram_blocked(context: Context, ranked: Iterable[int]) -> Iterator[int]:
    """Those of `ranked` that share no trigram with one that was let through before."""
    seen: set[tuple[str, ...]] = set()
    for index in ranked:
        words = context.words(index)
        trigrams = {tuple(words[start : start + 3]) for start in range(max(1, len(words) - 2))}
        if seen.isdisjoint(trigrams):
            seen |= trigrams
            yield index


def _worth(
    pool: Sequence[Sentence], ngrams: NgramProbabilities, rated: NDArray | None, short: Shortlist
) -> Callable[[NDArray], NDArray]:
    """Of a set: its expected ROUGE, its opening, the rater's favour and what is required."""
    indexes, worst = [each.sources[0] for each in pool], min(short.openers.values(), default=0)
    expected = ngrams.expected_f1([each.tokens for each in pool])
    opening = _OPENER_WEIGHT * np.array([short.openers.get(index, worst) for index in indexes])
    favour = np.zeros(len(pool)) if rated is None else _RATER_WEIGHT * rated[indexes]
    required = np.array([index in short.required for index in indexes])
    return lambda sets: (
        expected(sets)
        + opening[sets.argmax(axis=1)]
        + sets @ favour / sets.sum(axis=1)
        + sets @ required
    )


def _best_set(
    groups: Sequence[Group],
    ngrams: NgramProbabilities,
    rated: NDArray | None,
    short: Shortlist,
    limits: _Limits,
) -> list[Sentence]:
    """Sets grow by a group at a time, and the few of each size that are worth most go on."""
    groups = list({tuple(each.text for each in group): group for group in groups[::-1]}.values())
    pool = sorted(dict.fromkeys(itertools.chain(*groups)), key=_place)
    members = np.array([[each in group for each in pool] for group in groups])
    sizes, labelled = _sizes(pool), any(each.label for each in pool)
    worth = _worth(pool, ngrams, rated, short)
    least = np.maximum(limits.least, [_USUAL_SENTENCES[0], 0, 0])

    sets, best, top = np.zeros((1, len(pool)), bool), list[Sentence](), -np.inf
    while sets.sum(axis=1).min() < limits.most[0]:
        grown = (sets[:, None] | members)[(members > sets[:, None]).any(axis=2)]
        grown = grown[(grown @ sizes <= limits.most).all(axis=1)]
        if labelled:
            grown = grown[[_is_clear(itertools.compress(pool, row)) for row in grown]]
        if not len(grown):
            break
        values = worth(grown)
        sets = grown[np.unique(-values.round(6), return_index=True)[1][:_SETS_KEPT]]
        values -= np.maximum(least - grown @ sizes, 0).sum(axis=1) / 2  # for falling short
        if values.max() > top:
            best, top = list(itertools.compress(pool, grown[values.argmax()])), values.max()
    return best
