"""ROUGE-1 to 4 and L, with the digits that ROUGE-1.5.5 prints. docs/rouge.md gives the rules."""

from data_pipeline.rouge.measures import MEASURES, STATISTICS, score
from data_pipeline.rouge.words import stemmed_words

__all__ = ["MEASURES", "STATISTICS", "score", "stemmed_words"]
