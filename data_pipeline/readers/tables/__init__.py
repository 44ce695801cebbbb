"""Readers of corpora that have a row for each article."""
