"""Tests a model against LEAD by BERTScore (Zhang et al. 2020), beside ROUGE.

pip install bert-score
python examples/bertscore.py MODEL CORPUS
"""

import sys

import bert_score

from data_pipeline import open_corpus
from experiments import evaluate


def bertscore(
    articles: list[str], summaries: list[str], references: list[list[str]]
) -> list[float]:
    """F1 against the closest reference. Papers mostly use `roberta-large`, which is slower."""
    _, _, f1 = bert_score.score(summaries, references, model_type="distilbert-base-uncased")
    return f1.tolist()


if __name__ == "__main__":
    model, source = sys.argv[1:]
    lead = evaluate("lead", open_corpus(source), split="test", limit=100)
    print(evaluate(model, lead.rows, against=lead.summaries, metrics={"bertscore": bertscore}))
