"""Logistic regression over a sentence's features, with weights for news and for documents."""

import csv
import functools
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from data_pipeline.salience.features import features
from data_pipeline.structure import Prose

_NEWS_LENGTHS = (1200, 2400)  # tokens: few news stories pass the first, and hardly any the second
_VERDICT = re.compile(r"(?:We|This (?:report|paper|study)) (?:\w+ )?(?:recommend|conclude)s? that")
# What a reader minds and the papers cannot teach: a report's verdict left out, and a sentence that
# is broken or leans on the one before.
_READER = {
    "verdict": 2.5,
    "unfinished": -2.0,
    "headless": -2.0,
    "symbols": -6.0,
    "anaphor": -0.7,
    "connective": -0.5,
    "signpost": -0.3,
}
# No meeting was trained on: these were chosen by their scores on validation meetings.
_SPEECH = {
    "bias": -6.0,
    "terms": 1.0,
    "recurring_words": 0.5,
    "recurring_pairs": 0.1,
    "centrality_in_frame": 0.2,
    "opening": 1.0,
    "agenda": 0.7,
    "claim": 0.3,
    "chatter": -6.0,
    "over_long": -2.0,
    "question": -0.5,
    "unfinished": -1.0,
    "anaphor": -0.3,
}


def document_share(prose: Prose) -> float:
    """From 0 for a text that may be news, and open with its point, to 1 for one that is not."""
    if prose.outlined or prose.spoken or _VERDICT.search(prose.source):
        return 1.0
    return float(np.interp(len(prose.tokens), _NEWS_LENGTHS, (0, 1)))


def salience(prose: Prose, as_news: NDArray[np.floating] | None = None) -> NDArray[np.float64]:
    """`[n]`, the probability that each sentence belongs in a summary.

    `as_news` is a news model's probabilities, to use in place of the weights for news.
    """
    if not prose.places:
        return np.zeros(0)
    found, share = features(prose), document_share(prose)

    def logit(*tables: dict[str, float]) -> NDArray[np.float64]:
        return np.sum([w * found[name] for table in tables for name, w in table.items()], axis=0)

    document = logit(_SPEECH) if prose.spoken else logit(_weights("document"), _READER)
    if as_news is None:
        news = logit(_weights("news"))
    else:
        sure = np.clip(as_news, 1e-6, 1 - 1e-6)
        news = np.log(sure / (1 - sure))
    return np.exp(-np.logaddexp(0, -((1 - share) * news + share * document)))


@functools.cache
def _weights(kind: str) -> dict[str, float]:
    lines = Path(__file__).with_name("weights.tsv").read_text(encoding="utf-8").splitlines()
    return {row["feature"]: float(row[kind]) for row in csv.DictReader(lines, delimiter="\t")}
