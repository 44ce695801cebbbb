"""One update of a model's weights, the same on one device or many."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from data_pipeline.errors import UserError
from data_pipeline.modeling.compiling import compiled
from data_pipeline.modeling.settings import TrainingSettings
from experiments.training import devices
from experiments.training.protocol import Trainable

Figures = dict[str, float]

_MANY_WEIGHTS = 10**6  # with these, updating them in one pass is worth compiling


class Step(NamedTuple):
    figures: Figures  # the model's, as means over the batch, and `gradient_norm`
    applied: bool  # False if the gradient was not finite, and no weight changed
    stop: bool  # whether any worker asked to stop


def make_optimizer(settings: TrainingSettings, weights: list[keras.Variable]) -> keras.Optimizer:
    optimizer = (
        keras.optimizers.Adagrad(initial_accumulator_value=settings.initial_accumulator)
        if settings.optimizer == "adagrad"
        else keras.optimizers.Adam()
    )
    optimizer.build(weights)
    return optimizer


def loss_and_gradients(model: Trainable, rows: Any, progress: tf.Tensor) -> tuple:
    """What some `rows` of a batch add to its gradients, and to its figures."""
    with tf.GradientTape() as tape:
        losses, size = model.losses_of(rows, progress, training=True), model.settings.batch_size
        figures = {name: tf.reduce_sum(value) / size for name, value in losses.items()}
    # The tape has no zero for an unused Keras variable, but has for TensorFlow's inside it.
    weights = [variable.value for variable in model.trainable_variables]
    gradients = tape.gradient(figures["loss"], weights, unconnected_gradients="zero")
    # Keras's optimizers mishandle a sparse gradient that repeats an id.
    return [tf.convert_to_tensor(gradient) for gradient in gradients], figures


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
        signature = None if self._whole else [spec, number, number]
        self.gradients = tf.function(self._gradients, signature, autograph=False)
        self._losses = tf.function(self._validation_losses, [spec], autograph=False)
        self._agreed = tf.function(self._mean_over_replicas, autograph=False)
        large = sum(math.prod(each.shape) for each in model.trainable_variables) > _MANY_WEIGHTS
        fused = large and self._replicas == 1
        apply = compiled(self._apply_gradients) if fused else self._apply_gradients
        self._apply = tf.function(apply, autograph=False)

    def step(self, batch: Any, progress: float, learning_rate: float, stop: bool) -> Step:
        numbers = (tf.constant(float(each)) for each in (progress, stop))
        gradients, figures, votes = self.gradients(batch, *numbers)
        figures = {name: float(value) for name, value in figures.items()}
        finite = math.isfinite(figures["gradient_norm"] + figures["loss"])
        if finite:
            self._optimizer.learning_rate = learning_rate
            self._apply(gradients)
        return Step(figures, finite, bool(votes > 0))

    def validate(self, batches: tf.data.Dataset) -> Figures:
        """The model's figures as means over all rows, agreed among the workers."""
        results = [self._losses(batch) for batch in batches]
        means = {
            name: tf.reduce_mean(tf.concat([result[name] for result in results], 0))
            for name in results[0]
        }
        return {name: float(mean) for name, mean in self._agreed(means).items()}

    def _summed(self, replica: Callable[[], Any]) -> Any:
        """The sum over the replicas of each tensor that `replica` gives."""
        return tf.nest.map_structure(
            lambda value: self._strategy.reduce("SUM", value, axis=None),
            self._strategy.run(replica),
        )

    def _mean_over_replicas(self, values: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        return self._summed(lambda: {name: x / self._replicas for name, x in values.items()})

    def _validation_losses(self, batch: Any) -> dict[str, tf.Tensor]:
        return self._model.losses_of(batch, tf.constant(1.0), training=False)

    def _gradients(self, batch: Any, progress: tf.Tensor, stop: tf.Tensor) -> Any:
        """The whole batch's gradient, clipped by its global norm after the replicas' are summed."""
        model = self._model

        def replica() -> Any:
            index = tf.distribute.get_replica_context().replica_id_in_sync_group
            if self._whole:
                index = int(tf.get_static_value(index))  # so that the rows' shape is known
            rows = tf.nest.map_structure(lambda x: x[index :: self._replicas], batch)
            work = functools.partial(loss_and_gradients, model)
            vote = tf.identity(stop)  # a tensor that the replicas share cannot be summed
            return *(compiled(work) if self._whole else work)(rows, progress), vote

        gradients, figures, votes = self._summed(replica)
        figures["gradient_norm"] = norm = tf.linalg.global_norm(gradients)
        if model.settings.clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, model.settings.clip_norm, norm)
        return gradients, figures, votes

    def _apply_gradients(self, gradients: list[tf.Tensor]) -> None:
        def replica() -> None:
            # The optimizer sums over the replicas again, so each brings its share.
            shares = [g / self._replicas for g in gradients] if self._replicas > 1 else gradients
            self._optimizer.apply(shares, self._model.trainable_variables)

        slow = self._model.slow_weights() if hasattr(self._model, "slow_weights") else []
        before = [tf.identity(weight) for weight, _ in slow]
        self._strategy.run(replica)
        for (weight, share), old in zip(slow, before, strict=True):
            weight.assign(old + share * (weight - old))
