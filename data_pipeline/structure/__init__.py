"""Finds the prose of a real document, under its headings, for a reader's summary.

This is a layer over the tokenizer, and nothing that it makes is stored. So its rules can improve
while corpora and models keep the tokens that they have.
"""

from data_pipeline.structure.prose import Prose, find_prose

__all__ = ["Prose", "find_prose"]
