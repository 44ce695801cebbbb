"""Summarizes a corpus with a model, and measures the summaries."""
