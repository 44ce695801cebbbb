"""Chooses the devices to train on."""

import contextlib
import functools
import os
from collections.abc import Iterator

import tensorflow as tf

from data_pipeline.errors import UserError


@functools.cache
def default_strategy() -> tf.distribute.Strategy:
    """Every GPU in sight, on every host that `TF_CONFIG` names; else the CPU.

    With `TF_CONFIG`, the first call must come before TensorFlow runs any operation.
    """
    if os.environ.get("TF_CONFIG"):
        return tf.distribute.MultiWorkerMirroredStrategy()
    gpus = tf.config.list_physical_devices("GPU")
    return tf.distribute.MirroredStrategy() if len(gpus) > 1 else tf.distribute.get_strategy()


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    """Whether this process is the one that writes the run folder."""
    return strategy.cluster_resolver is None or strategy.extended.should_checkpoint


@contextlib.contextmanager
def minding_workers(strategy: tf.distribute.Strategy) -> Iterator[None]:
    """Turns the loss of another worker into one line."""
    try:
        yield
    except (tf.errors.UnavailableError, tf.errors.AbortedError) as error:
        if strategy.cluster_resolver is None:
            raise
        raise UserError(
            "another worker stopped, or cannot be reached: run the same command on every worker "
            "to go on from the last checkpoint"
        ) from error


def has_gpu() -> bool:
    return bool(tf.config.list_physical_devices("GPU"))


def describe(strategy: tf.distribute.Strategy) -> str:
    kind, count = "GPU" if has_gpu() else "CPU", strategy.num_replicas_in_sync
    return f"the {kind}" if count == 1 else f"{count} {kind}s"
