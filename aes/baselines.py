"""The two extractors that learn nothing: the paper's LEAD, and the oracle as a ceiling."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

from aes.extract import Extract
from aes.selection import SENTENCES
from data_pipeline.coherence.readable import readable
from data_pipeline.corpus import Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.inputs import Texts, tokenized_groups
from data_pipeline.modeling.options import Options
from data_pipeline.modeling.sections import summaries
from data_pipeline.modeling.settings import setting
from data_pipeline.oracle import check_size, greedy
from data_pipeline.text import Text


@dataclasses.dataclass(frozen=True, kw_only=True)
class LeadOptions(Options):
    skip_bylines: bool = setting(False, "LEAD skips very short and long sentences, as AES does")


class Lead:
    """LEAD: the first three sentences."""

    def summarize(self, texts: Texts, **options: Any) -> list[Extract]:
        """An extract of each text. It takes the shared options, and `skip_bylines`."""
        asked = LeadOptions().replace(**options)
        count = asked.sentences or SENTENCES

        def leads(group: list[Text]) -> Iterator[Extract]:
            for text in group:
                positions = list(range(len(text.sentence_ends)))
                if asked.skip_bylines:
                    positions = list(itertools.islice(readable(text, positions), count))
                yield Extract.of(text, positions[:count], asked.word_limit)

        return list(summaries(leads, texts, asked))


class Oracle:
    """The greedy oracle. It reads the references, so it knows only the articles of `rows`."""

    def __init__(self, rows: Split) -> None:
        self._rows = rows
        indexes = collections.defaultdict(list)
        for index, row in enumerate(rows):
            indexes[hash(row.article.source)].append(index)
        # The copies of an article may differ in their references, and are met in turn.
        self._indexes = {key: itertools.cycle(each) for key, each in indexes.items()}

    def summarize(self, texts: Texts, **options: Any) -> list[Extract]:
        """An extract of each text. `sentences` stops the oracle early, and never adds to it."""
        asked = Options().replace(**options)
        if asked.by_section:
            raise UserError("`by_section` does not apply to the oracle")
        extracts = []
        for position, (text,) in enumerate(tokenized_groups(texts, 1)):
            if hash(text.source) not in self._indexes:
                raise UserError(f"the oracle has no reference for the text at position {position}")
            row = self._rows[next(self._indexes[hash(text.source)])]
            check_size(row.article.sentences, row.reference_tokens, row.id)
            chosen = greedy(row.article.sentences, row.reference_tokens)
            extracts.append(
                Extract.of(row.article, chosen[: asked.sentences or None], asked.word_limit)
            )
        return extracts
