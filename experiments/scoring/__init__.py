"""ROUGE over a set of documents, with confidence intervals and a paired test."""

from experiments.scoring.scores import Comparison, Scores, paired_test, score_all

__all__ = ["Comparison", "Scores", "paired_test", "score_all"]
