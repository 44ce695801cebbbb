"""Reads corpora and documents, with a reader for each format behind the table in `formats`."""

from data_pipeline.readers.articles import read_documents
from data_pipeline.readers.corpora import read_corpus
from data_pipeline.readers.inputs import ReadOptions
from data_pipeline.readers.word_files import read_word_list

__all__ = ["ReadOptions", "read_corpus", "read_documents", "read_word_list"]
