"""Our models' `summarize`. A first pass, which traces and compiles, is timed apart."""

from typing import Any

import deats
from benchmarks.workers import seconds
from data_pipeline import Vocabulary
from experiments import models
from experiments.allocator import keep_freed_memory

keep_freed_memory()  # as the commands do: it must precede TensorFlow's first threads


def shipped(name: str, texts: list[str], repeats: int) -> dict[str, Any]:
    return _passes(models.load(name), texts, repeats)


def search(words: list[str], articles: list[str], repeats: int, **options: int) -> dict[str, Any]:
    """An untrained `paper` model. At a fixed length, no weight changes the search's work."""
    model = deats.Deats(deats.PRESETS["paper"], Vocabulary(words), phase="coverage")
    return _passes(model, articles, repeats, decoding="paper", **options)


def _passes(model: Any, texts: list[str], repeats: int, **options: Any) -> dict[str, Any]:
    first, *rest = (seconds(lambda: model.summarize(texts, **options)) for _ in range(1 + repeats))
    return {"first": first, "seconds": rest}
