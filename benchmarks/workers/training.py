"""Our training steps as `deats train` makes them, from the corpus on disk to the update."""

import itertools
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from data_pipeline import Corpus, Vocabulary
from data_pipeline.batches import Order
from data_pipeline.corpus import Split
from data_pipeline.modeling.precision import has_unit
from data_pipeline.sampling import BatchOrder
from experiments.allocator import keep_freed_memory
from experiments.models import TRAINABLE
from experiments.training.schedule import learning_rate
from experiments.training.updater import Updater, make_optimizer

keep_freed_memory()  # as the commands do: it must precede TensorFlow's first threads


class _Step(NamedTuple):
    seconds: float
    wait: float  # the part of them before the batch came
    shape: str


def batches(**job: Any) -> dict[str, Any]:
    seconds, waits, _ = zip(*_timed_steps(**job), strict=True)
    return {"seconds": seconds, "waits": waits, "has_bfloat16": has_unit("mixed_bfloat16")}


def in_turn(variants: list[dict[str, Any]], **job: Any) -> dict[str, list[list[float]]]:
    """The seconds with each change of settings. They take turns, so that all meet the same load."""
    turns = zip(*(_timed_steps(**job, **each) for each in variants), strict=True)
    return {"seconds": [[step.seconds for step in own] for own in zip(*turns, strict=True)]}


def _timed_steps(
    corpus: str,
    kind: str,
    preset: str,
    words: list[str],
    phase: str,
    warm_up: list[list[int]],
    timed: list[list[int]],
    **changes: Any,
) -> Iterator[_Step]:
    """A step of a preset, with `changes` to its settings, on each batch of rows' numbers."""
    settings = TRAINABLE[kind].presets[preset].replace(batch_size=len(timed[0]), **changes)
    model, rows = TRAINABLE[kind].build(settings, Vocabulary(words)), Corpus(corpus).split(None)
    model.phase = phase
    order = [np.searchsorted(rows.numbers, batch) for batch in [*warm_up, *timed]]
    return itertools.islice(_steps(model, rows, order), len(warm_up), None)


def run(corpus: str, words: list[str], steps: int) -> dict[str, Any]:
    """The first steps of a run of DEATS's `tiny` preset, and those that traced its loss."""
    kind, rows = TRAINABLE["deats"], Corpus(corpus).split("train").usable()
    model = kind.build(kind.presets["tiny"].replace(steps=steps), Vocabulary(words))
    order = BatchOrder(rows, model.lengths(rows), model.settings).starting_at(0)
    done: list[_Step] = []
    traced_at, losses_of = [], model.losses_of

    def counted(*arguments: Any, **keywords: Any) -> Any:  # Python runs it only to trace it
        traced_at.append(len(done))
        return losses_of(*arguments, **keywords)

    model.losses_of = counted
    for step in itertools.islice(_steps(model, rows, order), steps):
        done.append(step)  # one at a time, for `counted` to see
    seconds, waits, shapes = zip(*done, strict=True)
    return {"seconds": seconds, "waits": waits, "shapes": shapes, "traced_at": traced_at}


def _steps(model: Any, rows: Split, order: Order) -> Iterator[_Step]:
    settings, dataset = model.settings, model.batches(rows, order)
    optimizer = make_optimizer(settings, model.trainable_variables)
    updater = Updater(model, optimizer, tf.distribute.get_strategy(), dataset.element_spec)
    stream = enumerate(dataset)
    start = time.perf_counter()
    for position, batch in stream:
        arrived = time.perf_counter()
        rate = learning_rate(settings, position)
        if not updater.step(batch, position / settings.steps, rate, False).applied:
            raise RuntimeError(f"step {position} changed no weight, so its time is not a step's")
        shape = str([part.shape for part in batch])
        yield _Step(time.perf_counter() - start, arrived - start, shape)
        start = time.perf_counter()
