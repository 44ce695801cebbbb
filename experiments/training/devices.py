"""Chooses the devices to train on."""

import functools
import os

import tensorflow as tf


@functools.cache
def default_strategy() -> tf.distribute.Strategy:
    """Every GPU in sight, on every host that `TF_CONFIG` names; else the CPU."""
    gpus = tf.config.list_physical_devices("GPU")
    for gpu in gpus:
        tf.config.experimental.set_memory_growth(gpu, True)
    if os.environ.get("TF_CONFIG"):
        return tf.distribute.MultiWorkerMirroredStrategy()
    return tf.distribute.MirroredStrategy() if len(gpus) > 1 else tf.distribute.get_strategy()


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    """Whether this process is the one that writes the run folder."""
    return strategy.cluster_resolver is None or strategy.extended.should_checkpoint


def has_gpu() -> bool:
    return bool(tf.config.list_physical_devices("GPU"))


def describe(strategy: tf.distribute.Strategy) -> str:
    kind, count = "GPU" if has_gpu() else "CPU", strategy.num_replicas_in_sync
    return f"the {kind}" if count == 1 else f"{count} {kind}s"
