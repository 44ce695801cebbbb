"""AES, the attentive extractive summarizer of Feng et al., and its baselines."""

from aes.baselines import Lead, Oracle
from aes.extract import Extract
from aes.selection import Selection

__all__ = ["Extract", "Lead", "Oracle", "Selection"]
