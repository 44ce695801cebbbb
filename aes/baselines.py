"""The two extractors that learn nothing: the paper's LEAD, and the oracle as a ceiling.

Each rates the sentences that it wants 1 and the others 0, and Eq. 14 does the rest.
"""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from aes.reading import Reading
from data_pipeline.corpus import Split
from data_pipeline.documents import Summary
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import setting
from data_pipeline.oracle import check_size, greedy
from data_pipeline.structure import Prose
from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.context import Context
from data_pipeline.summarizing.reading import Texts
from data_pipeline.summarizing.recipe import SENTENCES, Recipe
from data_pipeline.text import Text


@dataclasses.dataclass(frozen=True, kw_only=True)
class LeadOptions(Recipe):
    skip_bylines: bool = setting(False, "LEAD skips very short and long sentences, as AES does")


class Lead:
    """LEAD: the first three sentences."""

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]:
        """An extract of each text. It takes the shared options, and `skip_bylines`."""
        recipe = LeadOptions(argmax=True).replace(**options)

        def leading(text: Text) -> Iterable[int]:
            context, count = Context(Prose.as_given(text)), recipe.sentences or SENTENCES
            usual = filter(context.has_a_usual_length, range(len(context) * recipe.skip_bylines))
            return list(itertools.islice(usual, count)) or range(count)

        return [each.summary for each in pipeline.summarize(texts, recipe, rater=_Rule(leading))]


class Oracle:
    """The greedy oracle. It reads the references, so it knows only the articles of `rows`."""

    def __init__(self, rows: Split) -> None:
        self._rows = rows
        indexes = collections.defaultdict(list)
        for index, row in enumerate(rows):
            indexes[hash(row.article.source)].append(index)
        # The copies of an article may differ in their references, and are met in turn.
        self._indexes = {key: itertools.cycle(each) for key, each in indexes.items()}

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]:
        """An extract of each text. `sentences` stops the oracle early, and never adds to it."""
        if options.get("by_section"):
            raise UserError("`by_section` does not apply to the oracle")
        recipe, positions = (
            Recipe(argmax=True).replace(**options | {"raw": True}),
            itertools.count(),
        )

        def best(text: Text) -> Iterable[int]:
            position = next(positions)
            if hash(text.source) not in self._indexes:
                raise UserError(f"the oracle has no reference for the text at position {position}")
            row = self._rows[next(self._indexes[hash(text.source)])]
            check_size(text.sentences, row.reference_tokens, row.id)
            return greedy(text.sentences, row.reference_tokens)[: recipe.sentences or None]

        return [each.summary for each in pipeline.summarize(texts, recipe, rater=_Rule(best))]


class _Rule(NamedTuple):
    """A rater, from a function that gives the sentences to take."""

    wanted: Callable[[Text], Iterable[int]]

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        def reading(text: Text) -> Reading:
            taken = np.isin(range(len(text.sentence_ends)), list(self.wanted(text)))
            return Reading(text, taken.astype(np.float32), len(text.tokens), {})

        return list(map(reading, texts))
