"""How much the shipped DEATS rewrites, and whether what it writes follows from the article."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.table import Measurement
from data_pipeline import tokenize

_DECODINGS = {"for a reader": {}, "with `--decoding=paper`": {"decoding": "paper"}}


class Claim(NamedTuple):
    """A sentence of a summary."""

    summary: int
    sources: str  # the article's sentences that it came from
    sentence: str

    @property
    def is_a_copy(self) -> bool:
        return _words(self.sentence) == _words(self.sources)


def _words(text: str) -> list[str]:
    return [token for token in tokenize(text).tokens if token[0].isalnum()]


def entailment(bench: Bench) -> Iterator[Measurement]:
    """Judges summaries of validation articles that have capitals, which the judge relies on."""
    pool = (row.article.source for row in bench.sample("validation", 2000))
    texts = [text for text in pool if not text.islower()][: bench.count(100)]
    for name, options in _DECODINGS.items():
        written = bench.ours("summarizing.claims", texts=texts, **options)["claims"]
        claims = [Claim(*each) for each in written]
        rewritten = [claim for claim in claims if not claim.is_a_copy]
        pairs = [(claim.sources, claim.sentence) for claim in rewritten]
        verdicts = zip(
            rewritten, bench.theirs("entailment.judge", pairs=pairs)["entailed"], strict=True
        )
        doubted = [claim for claim, entailed in verdicts if not entailed]
        work = f"shipped DEATS {name}, {len(texts)} articles: sentences copied whole"
        yield _share(work, len(claims) - len(rewritten), len(claims))
        yield _share("the same, other sentences not entailed", len(doubted), len(rewritten))
        yield _share("the same, summaries with one", len({x.summary for x in doubted}), len(texts))


def _share(work: str, count: int, total: int) -> Measurement:
    return Measurement(work, f"{count} of {total}", "", count / max(total, 1), "{:.0%}")
