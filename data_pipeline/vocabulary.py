"""The words a model knows, with their ids and usual spellings."""

import collections
import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from data_pipeline.corpus import Corpus, Split
from data_pipeline.text.sentences import is_cased

PAD, UNK, START, STOP = range(4)
RESERVED = ("[PAD]", "[UNK]", "[START]", "[STOP]")
MIN_ARTICLES = 2
_ROWS_FOR_SPELLINGS = 5000


class Vocabulary:
    """Maps tokens to ids.

    Args:
        spellings: The words as prose spells them (`the`, `Paris`). Their ids follow the four
            reserved ones, in this order, and their tokens are their lower case.
    """

    def __init__(self, spellings: Iterable[str]) -> None:
        self.spellings = [*RESERVED, *spellings]
        self.words = [*RESERVED, *map(str.lower, self.spellings[len(RESERVED) :])]
        self._ids = {word: index for index, word in enumerate(self.words)}

    @classmethod
    def from_corpus(
        cls,
        rows: Split,
        size: int,
        publisher_weights: Mapping[str, float] | None = None,
        min_articles: int = MIN_ARTICLES,
    ) -> Self:
        """The `size` most frequent tokens, reserved ones included, of the training split `rows`.

        A token must be in `min_articles` different articles or their summaries, since anyone who
        is given a model can read its vocabulary.
        """
        counts: dict[str, float] = collections.defaultdict(float)
        for publisher, word, count in rows.corpus.query("SELECT * FROM words"):
            if weight := publisher_weights.get(publisher) if publisher_weights else 1:
                counts[word] += weight * count
        words = sorted(counts, key=lambda word: (-counts[word], word))
        if min_articles > 1:
            articles = _article_counts(rows.corpus, words[:size], min_articles)
            words = [word for word in words if articles[word] >= min_articles]
        return cls.from_words(words, size, rows)

    @classmethod
    def from_words(cls, words: Sequence[str], size: int, rows: Split) -> Self:
        """The first of `words`, each spelled as `rows` most often do inside a sentence."""
        written: collections.Counter[str] = collections.Counter()
        for row in rows.sample(_ROWS_FOR_SPELLINGS):
            text = row.article
            if is_cased(text.source):
                inside = zip(text.tokens, text.spans[1:].tolist(), strict=False)
                written.update(
                    text.source[a:b] for before, (a, b) in inside if before not in '."?:'
                )
        usual = {spelling.lower(): spelling for spelling, _ in reversed(written.most_common())}
        return cls(usual.get(word, word) for word in words[: size - len(RESERVED)])

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(text.splitlines())

    def to_text(self) -> str:
        """A word a line."""
        return "\n".join(self.spellings[len(RESERVED) :])

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, token: object) -> bool:
        return token in self._ids

    def spelling(self, token: str) -> str | None:
        return self.spellings[self._ids[token]] if token in self._ids else None

    def encode(self, tokens: Iterable[str], extra: Mapping[str, int] | None = None) -> list[int]:
        """Each token's id: its own, else the one in `extra`, else `UNK`."""
        known, other = self._ids.get, (extra or {}).get
        return [known(token) or other(token, UNK) for token in tokens]

    def extend(self, tokens: Iterable[str]) -> dict[str, int]:
        """An article's extended vocabulary: ids from `len(self)` up for its unknown tokens."""
        unknown = dict.fromkeys(token for token in tokens if token not in self._ids)
        return {token: index for index, token in enumerate(unknown, len(self))}


def _article_counts(corpus: Corpus, wanted: list[str], enough: int) -> collections.Counter[str]:
    """How many training articles have each token, counted until all `wanted` have `enough`."""
    counts: collections.Counter[str] = collections.Counter()
    digests, lacking = set(), list(wanted)
    for digest, tokens, summaries in corpus.query(
        "SELECT digest, tokens, summary_tokens FROM rows JOIN texts USING (number) "
        "WHERE split = 'train'"
    ):
        if digest not in digests:  # the copies of an article are one
            digests.add(digest)
            summary, *_ = json.loads(summaries) or [[]]
            counts.update(set(itertools.chain(tokens.split(" "), *summary)))
        while lacking and counts[lacking[-1]] >= enough:
            lacking.pop()
        if not lacking:
            break
    return counts
