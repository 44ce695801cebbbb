"""Finds a text's tokens, sentences and paragraphs."""

from data_pipeline.text.tokenized import Text, tokenize
from data_pipeline.text.tokenized import tokenize_summary as tokenize_summary

__all__ = ["Text", "tokenize"]
