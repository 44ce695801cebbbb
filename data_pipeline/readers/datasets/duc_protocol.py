"""How the DEATS paper decodes and scores DUC 2004 task 1."""

STAGE_LENGTH = 10  # K
MIN_LENGTH = 0
MAX_WORDS = 30
BYTE_LIMIT = 75  # ROUGE recall is measured on this much of each summary
DESCRIPTION = f"K = {STAGE_LENGTH}, at most {MAX_WORDS} words, and recall at {BYTE_LIMIT} bytes"

# The publishers by which its rows are known, and what a model is given of each.
WHOLE_ARTICLES, FIRST_SENTENCES = "duc2004", "duc2004-first-sentences"
DUC_INPUTS = {WHOLE_ARTICLES: "whole articles", FIRST_SENTENCES: "first sentences"}
