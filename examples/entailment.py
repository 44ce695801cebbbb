"""Measures the share of each summary's sentences that follow from its article.

pip install torch transformers
python examples/entailment.py MODEL CORPUS

It compares a reader's decoding with the published one. The judge is a download of 1.6 GB.
"""

import functools
import sys
from collections.abc import Callable

from transformers import pipeline

from data_pipeline import open_corpus, tokenize
from data_pipeline.oracle import greedy
from experiments import evaluate

JUDGE = "facebook/bart-large-mnli"


@functools.cache
def judge() -> Callable:
    return pipeline("text-classification", JUDGE, truncation="only_first")


def follows(sentence: str, article: str) -> bool:
    """The premise is the few sentences that it draws on, as the judge misreads long ones."""
    text, words = tokenize(article), tokenize(sentence).tokens
    if words in text.sentences:
        return True
    sources = sorted(greedy(text.sentences, [[words]]))
    premise = " ".join(text.written(*text.bounds[position]) for position in sources)
    return judge()([{"text": premise, "text_pair": sentence}])[0]["label"] == "entailment"


def entailed(articles: list[str], summaries: list[str], references: list[list[str]]) -> list[float]:
    shares = []
    for article, summary in zip(articles, summaries, strict=True):
        verdicts = [follows(sentence, article) for sentence in summary.splitlines()]
        shares.append(sum(verdicts) / max(1, len(verdicts)))
    return shares


if __name__ == "__main__":
    model, source = sys.argv[1:]
    rows = open_corpus(source).split("validation").sample(100)
    published = evaluate(model, rows, decoding="paper").summaries
    print(
        evaluate(model, rows, decoding="reader", against=published, metrics={"entailed": entailed})
    )
