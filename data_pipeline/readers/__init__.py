"""Reads corpora and documents, with a reader for each format behind one table."""

from data_pipeline.readers.inputs import ReadOptions
from data_pipeline.readers.reading import read_corpus, read_documents

__all__ = ["ReadOptions", "read_corpus", "read_documents"]
