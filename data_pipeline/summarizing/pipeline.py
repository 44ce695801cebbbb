"""The one path of a summary: read, rate, shortlist, write, edit, choose and assemble."""

import dataclasses
import itertools
import statistics
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline import content
from data_pipeline.documents import Alternative, Summary
from data_pipeline.errors import InputWarning
from data_pipeline.structure import Prose
from data_pipeline.summarizing.assembly import as_extract, assemble, joined
from data_pipeline.summarizing.choosing import choose
from data_pipeline.summarizing.context import Context
from data_pipeline.summarizing.editing import Editor
from data_pipeline.summarizing.excerpts import Excerpt
from data_pipeline.summarizing.protocols import Draft, Rater, Writer
from data_pipeline.summarizing.rating import Ratings, rate
from data_pipeline.summarizing.reading import Texts, as_prose, as_tokens, read
from data_pipeline.summarizing.recipe import Recipe
from data_pipeline.summarizing.shortlisting import Shortlist, shortlist
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary

_OWN_SUMMARY = 30  # a reader is given a single sentence of at most this many tokens as it stands


class Result(NamedTuple):
    """A summary, with what a writer was given of its text and the draft of each of those parts."""

    summary: Summary
    text: Prose
    parts: Sequence[Excerpt]
    drafts: Sequence[Draft]
    length: int  # in tokens, under a reader's decoding


def summarize(
    texts: Texts,
    recipe: Recipe,
    vocabulary: Vocabulary | None = None,
    *,
    rater: Rater | None = None,
    writer: Writer | None = None,
) -> Iterator[Result]:
    """A summary of each text, by a model that knows `vocabulary` and is a `rater` or a `writer`."""
    misfits = 0
    for group in read(texts, as_prose if recipe.finds_prose else as_tokens, vocabulary):
        documents = list(map(Prose.as_given, group))
        sections = [each.sections() if recipe.by_section else [each] for each in documents]
        results = _steps(list(itertools.chain(*sections)), recipe, rater or recipe.rater, writer)
        for own in sections:
            first, *_ = found = list(itertools.islice(results, len(own)))
            misfits += not all(recipe.allows(each.length) for each in found)
            if recipe.by_section:
                first = first._replace(summary=joined(own, [each.summary for each in found]))
            yield first
    if misfits:
        warnings.warn(
            f"{misfits:,} of the summaries could not be kept from `min_length={recipe.min_length}` "
            f"to `max_length={recipe.max_length}` tokens in whole sentences",
            InputWarning,
            stacklevel=1,
        )


def _steps(
    texts: Sequence[Prose], recipe: Recipe, rater: Rater | None, writer: Writer | None
) -> Iterator[Result]:
    """The steps after reading. The models take all the texts at once, and the rules one by one."""
    selector = recipe.selector or (content.shipped() if recipe.content_selection else None)
    contexts = list(map(Context, texts))
    ratings = rate(texts, rater, selector)
    shortlists: Sequence[Shortlist | None] = [None] * len(texts)
    if selector and recipe.content_selection:
        shortlists = shortlist(contexts, ratings, recipe, selector, rewritten=bool(writer))
    excerpts = [_excerpts(*x, recipe, writer) for x in zip(texts, ratings, shortlists, strict=True)]
    written = iter(writer.write([x.text for parts in excerpts for x in parts]) if writer else [])

    for context, rated, short, parts in zip(contexts, ratings, shortlists, excerpts, strict=True):
        prose, editor, tokens_read = context.prose, Editor(context, writer), rated.tokens_read
        if writer and not selector:
            tokens_read = sum(len(each.positions) for each in parts) or len(prose.tokens)
        found = []
        # The best draft of each part, and then for `n_best` the second best of each, and so on.
        for drafts in list(zip(*(next(written) for _ in parts), strict=False)) or [()]:
            edited = editor.edit(drafts, parts, recipe.faithful) if parts else None
            chosen = choose(context, rated, short, edited, editor.sentence, recipe)
            summary = assemble(prose, chosen, recipe.word_limit, tokens_read)
            if not writer:
                summary = as_extract(summary, prose, rated.probabilities)
            length = sum(len(each.tokens) for each in chosen[: len(summary.sentences)])
            found.append(Result(summary, prose, parts, drafts, length))
        yield _with_alternatives(found) if recipe.n_best and parts else found[0]


def _excerpts(
    text: Text, ratings: Ratings, short: Shortlist | None, recipe: Recipe, writer: Writer | None
) -> list[Excerpt]:
    """What `writer` rewrites of a text, in parts: the shortlist, a rater's best or the opening."""
    brief = len(text.sentence_ends) == 1 and len(text.tokens) <= _OWN_SUMMARY
    if writer is None or (brief and recipe.for_reader):
        return []
    room, rankings = recipe.parts * writer.window, [short.indexes] if short else ratings.rankings()
    whole = Excerpt.best(text, rankings[0], room) if rankings else Excerpt.opening(text, room)
    return whole.divided(recipe.parts, writer.window)


def _with_alternatives(found: Sequence[Result]) -> Result:
    alternatives = tuple(
        Alternative(
            each.summary.text,
            statistics.mean(draft.score for draft in each.drafts),
            tuple(token for draft in each.drafts for token in draft.tokens),
        )
        for each in found
    )
    best = found[0]
    return best._replace(summary=dataclasses.replace(best.summary, alternatives=alternatives))
