"""The report on a study's units. The templates hold its words, and these modules its numbers."""
