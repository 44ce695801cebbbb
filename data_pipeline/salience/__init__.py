"""Rates sentences across a whole document, by their centrality, their section and their cues."""

from data_pipeline.salience.rating import document_share, salience

__all__ = ["document_share", "salience"]
