"""Eq. 13 and 16: the loss, and the figures that are logged beside it."""

import tensorflow as tf

from data_pipeline.batches import PointerBatch
from data_pipeline.vocabulary import PAD
from deats.layers.attention import coverage_at_each_step
from deats.settings import Settings
from deats.tensors import Output


def losses(
    output: Output, batch: PointerBatch, settings: Settings, covered: bool
) -> dict[str, tf.Tensor]:
    """Each figure `[B]` is a mean over a summary's own tokens."""
    mask = tf.cast(batch.target != PAD, output.attention.dtype)
    per_step = {"likelihood_loss": -output.log_probability}  # Eq. 13
    per_step["loss"] = per_step["likelihood_loss"]
    if covered:  # Eq. 16
        coverage = coverage_at_each_step(output.attention)
        per_step["coverage_loss"] = tf.reduce_sum(tf.minimum(output.attention, coverage), 2)
        per_step["loss"] += settings.coverage_weight * per_step["coverage_loss"]
    per_step["generation_probability"] = output.generation
    if settings.secondary_encoder:
        words = tf.math.count_nonzero(batch.source, axis=1, dtype=mask.dtype)
        by_stage = tf.reduce_sum(output.importance, axis=2) / words[:, None]
        stage_of = tf.range(tf.shape(mask)[1]) // settings.stage_length
        per_step["importance"] = tf.gather(by_stage, stage_of, axis=1)
    averaging = mask / tf.reduce_sum(mask, axis=1, keepdims=True)
    return {name: tf.reduce_sum(averaging * value, axis=1) for name, value in per_step.items()}
