"""A few training steps and a search on seeded, made-up ids, of the largest shape."""

import contextlib
import time
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from data_pipeline.batches import PointerBatch
from data_pipeline.modeling.compiling import without_xla
from data_pipeline.modeling.precision import warn_without_unit
from data_pipeline.vocabulary import RESERVED, Vocabulary
from experiments import models
from experiments.training.schedule import learning_rate
from experiments.training.updater import Updater, make_optimizer

# Relative. Recent GPUs round the factors of a float32 product to the 10 bits of float16.
TOLERANCES = {"float32": 5e-3, "mixed_float16": 1e-2, "mixed_bfloat16": 5e-2}
_STEPS = 3
_ARTICLES_SEARCHED, _WORDS_SEARCHED = 4, 25


class Trial(NamedTuple):
    figures: dict[str, list[float]]
    seconds: float  # of the last step


def on_the_device(settings: Any) -> Trial:
    """On the first GPU, if there is one."""
    warn_without_unit(settings.precision)
    return _trial(settings)


def on_the_cpu(settings: Any) -> Trial:
    with tf.device("CPU"):
        return _trial(settings.replace(xla=False, precision="float32"))


def differences(found: Trial, expected: Trial) -> dict[str, float]:
    """The largest relative difference in each figure."""
    return {
        name: float(np.max(np.abs(np.divide(found.figures[name], values) - 1)))
        for name, values in expected.figures.items()
    }


def _trial(settings: Any) -> Trial:
    settings = settings.replace(dropout=0.0)  # each device draws its own masks
    words = [f"w{number}" for number in range(settings.vocabulary_size - len(RESERVED))]
    model, batch = models.TRAINABLE["deats"].build(settings, Vocabulary(words)), _batch(settings)
    model.phase = "coverage"
    optimizer = make_optimizer(settings, model.trainable_variables)
    spec = tf.nest.map_structure(lambda _: tf.TensorSpec([None, None], tf.int32), batch)
    updater, steps = Updater(model, optimizer, tf.distribute.get_strategy(), spec), []
    lengths = dict.fromkeys(("min_length", "max_length"), _WORDS_SEARCHED)
    source = batch.source[:_ARTICLES_SEARCHED].numpy()
    with contextlib.nullcontext() if settings.xla else without_xla():
        scores = models.search_scores(
            model, source, decoding="paper", precision=settings.precision, **lengths
        )
        for position in range(_STEPS):
            start = time.perf_counter()
            steps.append(updater.step(batch, 1.0, learning_rate(settings, position), False).figures)
            optimizer.iterations.numpy()  # waits for the update
            seconds = time.perf_counter() - start
    figures = {
        "loss": [step["loss"] for step in steps],
        "gradient norm": [step["gradient_norm"] for step in steps],
        "search's score": scores,
    }
    return Trial(figures, seconds)


def _batch(settings: Any) -> PointerBatch:
    """Summaries that copy their articles, so that the pointer has something to learn."""
    random, shape = np.random.default_rng(0), (settings.batch_size, settings.source_length)
    source = random.integers(len(RESERVED), settings.vocabulary_size, shape, np.int32)
    return PointerBatch(tf.constant(source), tf.constant(source[:, : settings.target_length]))
