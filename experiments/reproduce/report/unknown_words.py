"""Warns of a variant that writes mostly UNK, as one without the pointer does early in training."""

import contextlib
from collections.abc import Iterable

from data_pipeline.vocabulary import RESERVED, UNK
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.variants import VARIANTS

_MOST = 0.5  # of a variant's words


def remarks(results: Results, variants: Iterable[str]) -> list[str]:
    """One remark that names those of `variants` whose test summaries are mostly UNK, or none."""
    found = []
    for variant in variants:
        with contextlib.suppress(Missing):
            words = " ".join(results.on_test(variant).texts()).split()
            unknown = sum(RESERVED[UNK] in word for word in words)
            if unknown > _MOST * len(words):
                found.append(f"{VARIANTS[variant].label} ({unknown / len(words):.0%})")
    if not found:
        return []
    return [
        f"Most words are UNK in the summaries of {', '.join(found)}. Such a model has not learned "
        "to summarize in these steps, so its score says little about the same model fully trained."
    ]
