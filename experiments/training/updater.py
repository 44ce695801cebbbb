"""One update of a model's weights, the same on one device or many."""

import functools
import math
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from data_pipeline.errors import UserError
from data_pipeline.modeling.base import new_optimizer
from data_pipeline.modeling.compiling import compiled
from data_pipeline.modeling.precision import at_precision
from data_pipeline.modeling.settings import TrainingSettings
from experiments.training import devices
from experiments.training.protocol import Trainable

Figures = dict[str, float]

_MANY_WEIGHTS = 10**6  # with these, updating them in one pass is worth compiling
# In float16 the loss is scaled up, so that small gradients survive. A step that overflows is tried
# again at the next scale. So no batch is skipped, and a checkpoint needs no scale to resume from.
_LOSS_SCALES = (2.0**14, 2.0**7, 1.0)


class Step(NamedTuple):
    figures: Figures  # the model's, as means over the batch, and `gradient_norm`
    applied: bool  # False if the gradient was not finite, and no weight changed
    stop: bool  # whether any worker asked to stop
    new_shape: bool  # if so, its time included compiling


def make_optimizer(settings: TrainingSettings, weights: list[keras.Variable]) -> keras.Optimizer:
    optimizer = new_optimizer(settings)
    optimizer.build(weights)
    return optimizer


def loss_and_gradients(
    model: Trainable, rows: Any, progress: tf.Tensor, scale: tf.Tensor | None = None
) -> tuple:
    """What some `rows` of a batch add to its gradients, and to its figures.

    The loss is multiplied by `scale` on the way back, and the gradients are then divided by it.
    """
    with tf.GradientTape() as tape, at_precision(model.settings.precision):
        losses, size = model.losses_of(rows, progress, training=True), model.settings.batch_size
        figures = {name: tf.reduce_sum(value) / size for name, value in losses.items()}
    # The tape has no zero for an unused Keras variable, but has for TensorFlow's inside it.
    weights = [variable.value for variable in model.trainable_variables]
    gradients = tape.gradient(figures["loss"], weights, scale, unconnected_gradients="zero")
    # Keras's optimizers mishandle a sparse gradient that repeats an id.
    dense = map(tf.convert_to_tensor, gradients)
    return [each if scale is None else each / scale for each in dense], figures


class Updater:
    """The compiled steps of a model in one phase. `spec` is the element spec of its batches.

    Every worker is given the whole batch, and each replica takes its own rows of it.
    """

    def __init__(
        self,
        model: Trainable,
        optimizer: keras.Optimizer,
        strategy: tf.distribute.Strategy,
        spec: Any,
    ) -> None:
        self._model, self._optimizer, self._strategy = model, optimizer, strategy
        self._replicas = strategy.num_replicas_in_sync
        if model.settings.batch_size < self._replicas:
            raise UserError(
                f"`batch_size` is {model.settings.batch_size}: expected at least one article "
                f"for each of the {self._replicas} devices"
            )
        number = tf.TensorSpec([], tf.float32)
        # On a CPU only the loops with hand-written gradients gain from XLA, and one trace serves.
        self._whole = model.settings.xla and devices.has_gpu()
        signature = None if self._whole else [spec, number, number, number]
        self.gradients = tf.function(self._gradients, signature, autograph=False)
        self._losses = tf.function(self._validation_losses, [spec], autograph=False)
        self._agreed = tf.function(self._mean_over_replicas, autograph=False)
        large = sum(math.prod(each.shape) for each in model.trainable_variables) > _MANY_WEIGHTS
        fused = large and self._replicas == 1
        apply = compiled(self._apply_gradients) if fused else self._apply_gradients
        self._apply = tf.function(apply, autograph=False)
        self._scales = _LOSS_SCALES if model.settings.precision == "mixed_float16" else (1.0,)
        self._shapes: set[tuple] = set()
        # Keras has no switch for gradients that were summed before they were clipped.
        assert hasattr(optimizer, "_all_reduce_sum_gradients")
        optimizer._all_reduce_sum_gradients = list

    def step(self, batch: Any, progress: float, learning_rate: float, stop: bool) -> Step:
        shape = tuple(tuple(part.shape) for part in tf.nest.flatten(batch))
        new_shape = shape not in self._shapes
        self._shapes.add(shape)
        for scale in self._scales:
            numbers = (tf.constant(float(each)) for each in (progress, stop, scale))
            gradients, figures, votes = self.gradients(batch, *numbers)
            figures = {name: float(value) for name, value in figures.items()}
            if finite := math.isfinite(figures["gradient_norm"] + figures["loss"]):
                self._optimizer.learning_rate = learning_rate
                self._apply(gradients)
                break
        return Step(figures, finite, bool(votes > 0), new_shape)

    def validate(self, batches: tf.data.Dataset) -> Figures:
        """The model's figures as means over all rows, agreed among the workers."""
        results = [self._losses(batch) for batch in batches]
        means = {
            name: tf.reduce_mean(tf.concat([result[name] for result in results], 0))
            for name in results[0]
        }
        return {name: float(mean) for name, mean in self._agreed(means).items()}

    def _summed(self, values: Any) -> Any:
        """Gives each replica the sum of all their `values`, without leaving the devices."""
        if self._replicas == 1:
            return values
        return tf.distribute.get_replica_context().all_reduce("SUM", values)

    def _of_one_replica(self, values: Any) -> Any:
        return self._strategy.experimental_local_results(values)[0]

    def _mean_over_replicas(self, values: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        def replica() -> dict[str, tf.Tensor]:
            return self._summed({name: x / self._replicas for name, x in values.items()})

        return self._of_one_replica(self._strategy.run(replica))

    def _validation_losses(self, batch: Any) -> dict[str, tf.Tensor]:
        with at_precision(self._model.settings.precision):
            return self._model.losses_of(batch, tf.constant(1.0), training=False)

    def _gradients(self, batch: Any, progress: tf.Tensor, stop: tf.Tensor, scale: tf.Tensor) -> Any:
        """The whole batch's gradient, clipped by its global norm after the replicas' are summed."""
        model = self._model

        def replica() -> Any:
            index = tf.distribute.get_replica_context().replica_id_in_sync_group
            if self._whole:
                index = int(tf.get_static_value(index))  # so that the rows' shape is known
            rows = tf.nest.map_structure(lambda x: x[index :: self._replicas], batch)
            plain = functools.partial(loss_and_gradients, model)
            work = compiled(plain) if self._whole else plain
            own = work(rows, progress, scale if len(self._scales) > 1 else None)
            vote = tf.identity(stop)  # a tensor that the replicas share cannot be summed
            gradients, figures, votes = self._summed((*own, vote))
            figures["gradient_norm"] = norm = tf.linalg.global_norm(gradients)
            if model.settings.clip_norm:
                gradients, _ = tf.clip_by_global_norm(gradients, model.settings.clip_norm, norm)
            return gradients, figures, votes

        gradients, *rest = self._strategy.run(replica)
        return gradients, *self._of_one_replica(rest)

    def _apply_gradients(self, gradients: list[tf.Tensor]) -> None:
        def replica(own: list[tf.Tensor]) -> None:
            self._optimizer.apply(own, self._model.trainable_variables)

        slow = self._model.slow_weights() if hasattr(self._model, "slow_weights") else []
        before = [tf.identity(weight) for weight, _ in slow]
        self._strategy.run(replica, (gradients,))
        for (weight, share), old in zip(slow, before, strict=True):
            weight.assign(old + share * (weight - old))
