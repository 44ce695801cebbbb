"""Fits the weights with which sentences compete across a whole document.

    python examples/train_salience.py NEWS PAPERS > data_pipeline/salience/weights.tsv

Each argument is a corpus with a training split, as `--data` takes it.
"""

import sys

import numpy as np
from scipy import optimize, special

from data_pipeline import open_corpus, oracle
from data_pipeline.salience.features import features
from data_pipeline.structure import find_prose

ROWS = 2000
DECAY = 1.0


def fit(source):
    """Logistic regression from each sentence's features to the greedy oracle's choice."""
    tables, labels = [], []
    for row in open_corpus(source).split("train").sample(ROWS):
        prose = find_prose(row.article.source)
        if count := len(prose.places):
            tables.append(features(prose))
            chosen = oracle.greedy(prose.sentences, row.reference_tokens)
            labels.append(np.isin(np.arange(count), chosen))
    x = np.vstack([np.column_stack(list(table.values())) for table in tables])
    y = np.concatenate(labels)
    # The oracle tops a summary up with scraps, so each of its choices counts by its length.
    tokens = np.exp(np.concatenate([table["length"] for table in tables]))
    worth = np.where(y, np.minimum(tokens, 35) / 25, 1)

    def loss(weights):
        logits = x @ weights
        value = worth @ (np.logaddexp(0, logits) - y * logits) + DECAY * weights @ weights
        return value, x.T @ (worth * (special.expit(logits) - y)) + 2 * DECAY * weights

    best = optimize.minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B")
    return dict(zip(tables[0], best.x, strict=True))


if __name__ == "__main__":
    news, documents = map(fit, sys.argv[1:])
    print("feature\tnews\tdocument")
    for name in news:
        print(f"{name}\t{news[name]:.3f}\t{documents[name]:.3f}")
