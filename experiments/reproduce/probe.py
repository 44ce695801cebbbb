"""Looks inside a trained DEATS: α at each stage, and what the model does without h^s_m.

This module loads TensorFlow.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.corpus import Split
from data_pipeline.sampling import batches_in_turn
from data_pipeline.vocabulary import PAD
from experiments.reproduce import store


def probe(model: Any, rows: Split, path: Path) -> None:
    """Stores what `model` does as it follows the references of `rows`, and as it writes its own."""
    order = batches_in_turn(np.zeros(len(rows), int), model.settings.batch_size)  # in row order
    batches = model.batches(rows, order)
    follow = tf.function(lambda batch: model(batch), [batches.element_spec], autograph=False)

    def observe() -> tuple[NDArray[np.float32], list[float], list[str]]:
        importance, losses = zip(*_followed(model, follow, batches), strict=True)
        summaries = model.summarize([row.article for row in rows], decoding="paper")
        return np.stack(importance), list(losses), [summary.text for summary in summaries]

    importance, loss, summaries = observe()
    with without_secondary_state(model):
        _, loss_without, summaries_without = observe()
    changed = [own != other for own, other in zip(summaries, summaries_without, strict=True)]
    store.save(path, importance=importance, loss=loss, loss_without=loss_without, changed=changed)


def _followed(model: Any, follow: Any, batches: Any) -> Iterator[tuple[NDArray[np.float32], float]]:
    """Each row's α `[stages, S]`, which is NaN past its ends, and its loss per token (Eq. 13)."""
    settings = model.settings
    shape = -(-settings.target_length // settings.stage_length), settings.source_length
    for batch in batches:
        output = follow(batch)
        lengths = (np.count_nonzero(ids != PAD, axis=1) for ids in batch)
        for row, (words, steps) in enumerate(zip(*lengths, strict=True)):
            stages = -(-steps // settings.stage_length)
            importance = np.full(shape, np.nan, np.float32)
            importance[:stages, :words] = output.importance[row, :stages, :words]
            yield importance, -float(np.mean(output.log_probability[row, :steps]))


@contextlib.contextmanager
def without_secondary_state(model: Any) -> Iterator[None]:
    """Zeroes the weights through which h^s_m enters Eq. 9, which is the same as zeroing h^s_m."""
    kernel = model.decoder.cell.kernel
    whole = kernel.numpy()
    kernel.assign(whole * (np.arange(len(whole)) < model.settings.embedding_size)[:, None])
    try:
        yield
    finally:
        kernel.assign(whole)
