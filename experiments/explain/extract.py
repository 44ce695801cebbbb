"""The page of an extract: each sentence's probability, and the attention between sentences."""

import dataclasses
import warnings
from typing import Any

from data_pipeline.errors import InputWarning, UserError
from data_pipeline.structure import Prose
from data_pipeline.summarizing.reading import as_prose
from data_pipeline.summarizing.recipe import Recipe
from data_pipeline.text import Text
from experiments.explain.page import attention_view, render


def page(model: Any, text: Text, title: str, **options: Any) -> str:
    if options.get("by_section"):
        raise UserError("`by_section` cannot be explained: give the text of one section")
    if Recipe(**{key: options[key] for key in options.keys() & {"decoding", "raw"}}).finds_prose:
        text = as_prose(text)
    (summary,) = model.summarize(text, **options)
    shown = {place.position: i for i, place in enumerate(Prose.as_given(text).places)}
    summary = dataclasses.replace(summary, positions=tuple(map(shown.get, summary.positions)))
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # just given
        (reading,) = model.read(text)
    views = []
    for window, block in sorted(reading.by_window.items()):
        for position, attention in enumerate(block, window.first):
            note = (
                f"Sentence {position + 1} has a probability of "
                f"{reading.probabilities[position]:.2f}, and is "
                f"{'in' if position in summary.positions else 'not in'} the summary."
            )
            if attention.any():
                note += (
                    f" The most attention, {attention.max():.0%}, goes to sentence "
                    f"{window.start + attention.argmax() + 1}."
                )
            views.append(attention_view(note, attention, window.start))
    return render(
        "extract.html",
        views,
        title=title,
        summary=summary,
        reading=reading,
        attends=any(block.any() for block in reading.by_window.values()),
    )
