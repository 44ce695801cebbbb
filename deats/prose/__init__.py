"""Restores the capitals and spacing of a decoded summary."""

from deats.prose.detokenizer import ENDINGS, Copier, aligned, write

__all__ = ["ENDINGS", "Copier", "aligned", "write"]
