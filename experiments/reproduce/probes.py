"""What is measured of a trained DEATS beside its ROUGE. This module loads TensorFlow."""

import contextlib
import tomllib
from collections.abc import Callable, Iterator
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.corpus import Split
from data_pipeline.sampling import batches_in_turn
from data_pipeline.vocabulary import PAD
from experiments.reproduce import lookup
from experiments.reproduce.units import Record
from experiments.reproduce.variants import TABLE_III, TABLE_VI


class _Followed(NamedTuple):
    """One article and its reference, without padding."""

    log_probability: NDArray[np.float32]  # [T]
    importance: NDArray[np.float32]  # [stages, S]

    @property
    def loss(self) -> float:
        return -float(self.log_probability.mean())


def likelihood(model: Any, rows: Split) -> Record:
    """Each row's loss per token (Eq. 13), its mean α, and its loss with another article's h^s_m.

    Zeroing h^s_m would also hurt a decoder that has only learned to expect a constant there.
    """
    followed = list(_follow(model, rows))
    record: Record = {"loss": [each.loss for each in followed]}
    if model.settings.secondary_encoder:
        record["importance"] = [each.importance.mean() for each in followed]
        with secondary_state_as(model, lambda state: tf.roll(state, 1, axis=0)):
            record["loss_swapped"] = [each.loss for each in _follow(model, rows)]
    return record


def probe(model: Any, rows: Split) -> Record:
    """α `[D, stages, S]`, which is NaN past the ends of an article and of its reference."""
    settings = model.settings
    stages = -(-settings.target_length // settings.stage_length)
    importance = np.full((len(rows), stages, settings.source_length), np.nan, np.float32)
    for block, each in zip(importance, _follow(model, rows), strict=True):
        block[: len(each.importance), : each.importance.shape[1]] = each.importance
    return {"importance": importance}


def answers(model: Any, rows: Split) -> Record:
    """The probability of the right town in each row of the lookup task."""
    return {"answer": np.exp([x.log_probability[lookup.ANSWER] for x in _follow(model, rows)])}


def stories(model: Any) -> Record:
    """Summaries of the project's own stories, which can be published, and α on the first."""
    text = resources.files(__package__).joinpath("stories.toml").read_text("utf-8")
    told = tomllib.loads(text)["stories"]
    record: Record = {part: [each[part].strip() for each in told] for part in told[0]}
    for k in TABLE_III if model.settings.coverage else TABLE_VI:
        summaries = model.summarize(record["article"], decoding="paper", stage_length=k)
        record[f"k{k}"] = ["\n".join(summary.sentences) for summary in summaries]
    (first,) = model.explain(record["article"][:1], decoding="paper")
    return record | {"words": first.source_tokens, "importance": first.importance}


def _follow(model: Any, rows: Split) -> Iterator[_Followed]:
    order = batches_in_turn(np.zeros(len(rows), int), model.settings.batch_size)  # in row order
    batches = model.batches(rows, order)
    follow = tf.function(lambda batch: model(batch), [batches.element_spec], autograph=False)
    for batch in batches:
        output = follow(batch)
        scores, importance = output.log_probability.numpy(), output.importance.numpy()
        lengths = (np.count_nonzero(ids != PAD, axis=1) for ids in batch)
        for row, (words, steps) in enumerate(zip(*lengths, strict=True)):
            stages = -(-steps // model.settings.stage_length)
            yield _Followed(scores[row, :steps], importance[row, :stages, :words])


@contextlib.contextmanager
def secondary_state_as(model: Any, change: Callable[[tf.Tensor], tf.Tensor]) -> Iterator[None]:
    """In what is traced meanwhile, the decoder gets `change` of the batch's h^s_m `[B, H]`."""
    advance = model.advance
    model.advance = lambda words, state, secondary: advance(words, state, change(secondary))
    try:
        yield
    finally:
        del model.advance
