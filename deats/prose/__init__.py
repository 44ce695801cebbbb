"""Restores the capitals and spacing of a decoded summary."""

from deats.prose.detokenizer import ENDINGS, write

__all__ = ["ENDINGS", "write"]
