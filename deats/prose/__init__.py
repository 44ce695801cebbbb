"""Restores the capitals and spacing of a decoded summary."""

from deats.prose.detokenizer import ENDINGS, Copier, sentences

__all__ = ["ENDINGS", "Copier", "sentences"]
