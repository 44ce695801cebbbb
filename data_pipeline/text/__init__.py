"""Finds a text's tokens, sentences and paragraphs."""

from data_pipeline.text.tokenized import Text, tokenize, tokenize_summary

__all__ = ["Text", "tokenize", "tokenize_summary"]
