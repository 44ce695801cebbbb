"""What makes each of the models a Keras model: its file, its replaced layers, and `fit`."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import keras
import tensorflow as tf

from data_pipeline.errors import UserError
from data_pipeline.modeling import model_files
from data_pipeline.modeling.compiling import without_xla
from data_pipeline.modeling.precision import at_precision
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.vocabulary import Vocabulary


def new_optimizer(settings: TrainingSettings) -> keras.Optimizer:
    if settings.optimizer == "adam":
        return keras.optimizers.Adam(settings.learning_rate)
    return keras.optimizers.Adagrad(settings.learning_rate, settings.initial_accumulator)


class Model(keras.Model):
    """A model with settings and a vocabulary, whose loss is its own `losses_of`."""

    family: ClassVar[str]  # the package that loads it
    settings_type: ClassVar[type[TrainingSettings]]
    # For each layer that can be replaced, its attributes that mean the same as a setting.
    parts: ClassVar[Mapping[str, Mapping[str, str]]] = {}

    def __init__(
        self, settings: Any, vocabulary: Vocabulary, given: Mapping[str, Any], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.settings, self.vocabulary, self.phase = settings, vocabulary, "main"
        self.replaced = [part for part, layer in given.items() if layer]
        self._check_agreement(settings, given)

    def _check_agreement(self, settings: Any, layers: Mapping[str, Any]) -> None:
        for name, (part, value) in self._disagreements(settings, layers).items():
            raise UserError(
                f"the {part} was made for `{name}={value}`, but the settings have "
                f"{getattr(settings, name)}: make the two agree"
            )

    @classmethod
    def _disagreements(cls, settings: Any, given: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
        """The settings that a `given` layer has another value for, with its part and value."""
        return {
            name: (part, value)
            for part, twins in cls.parts.items()
            for attribute, name in twins.items()
            if (value := getattr(given.get(part), attribute, None)) is not None
            and value != getattr(settings, name)
        }

    def _build_layers(self) -> None:
        """Sends one word through the layers, so that all have weights before any loop runs."""
        for part in self.replaced:
            if getattr(self, part) is None:
                raise UserError(f"the settings switch the {part} off, so it cannot be replaced")
        with without_xla():
            for layer, output in self._one_word():
                if layer is not None:  # for `summary`
                    layer.output_shape = [None if size == 1 else size for size in output.shape]
        self.built = True

    def __setattr__(self, name: str, value: Any) -> None:
        """A layer that was assigned would be missing from the file and the traced search."""
        was = vars(self).get(name)
        if vars(self).get("built") and any(isinstance(x, keras.Layer) for x in (was, value)):
            raise UserError(
                f"the {name} of a model that is built cannot be changed: make a new one, as in "
                f"{type(self).__name__}(settings, vocabulary, {name}=...)"
            )
        if name == "settings" and was:
            self._check_agreement(value, {part: getattr(self, part) for part in self.parts})
        super().__setattr__(name, value)

    # What the training loop asks of a model, beside `lengths`, `batches` and `losses_of`.

    def phases(self) -> dict[str, float]:
        """The share of the steps at which each phase of training starts."""
        return {"main": 0.0}

    def slow_weights(self) -> list[tuple[keras.Variable, float]]:
        """The weights that get only a share of the learning rate, each with its share."""
        return []

    # Keras's own loop.

    def compile(self, optimizer: Any = None, **arguments: Any) -> None:
        """As in Keras. The loss is the model's own, and so is the optimizer if none is given."""
        for name in ("loss", "loss_weights", "metrics", "weighted_metrics"):
            if arguments.get(name):
                raise UserError(f"the model has its own loss, so `compile` takes no `{name}`")
        optimizer = optimizer or new_optimizer(self.settings)
        super().compile(optimizer, **{"jit_compile": False} | arguments)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras would leave a loaded model uncompiled, as `compile` is overridden."""
        self.compile(**keras.saving.deserialize_keras_object(config))
        self.optimizer.build(self.trainable_variables)

    def fit(self, *arguments: Any, **named: Any) -> Any:
        self.seen_articles = None  # batches do not tell which articles they hold
        return super().fit(*arguments, **named)

    def train_step(self, batch: Any) -> dict[str, tf.Tensor]:
        """One update as `experiments.train` makes it, but at the optimizer's own learning rate."""
        settings, weights = self.settings, self.trainable_variables
        progress = tf.cast(self.optimizer.iterations, tf.float32) / settings.steps
        with tf.GradientTape() as tape, at_precision(settings.precision):
            losses = self.losses_of(batch, progress, training=True)["loss"]
            loss = tf.reduce_mean(losses) / tf.distribute.get_strategy().num_replicas_in_sync
            loss = self.optimizer.scale_loss(loss)
        found = tape.gradient(loss, [each.value for each in weights], unconnected_gradients="zero")
        gradients = list(map(tf.convert_to_tensor, found))
        if settings.clip_norm:
            gradients, _ = tf.clip_by_global_norm(
                gradients, self.optimizer.scale_loss(settings.clip_norm)
            )
        slow = [(weight, share, tf.identity(weight)) for weight, share in self.slow_weights()]
        self.optimizer.apply(gradients, weights)
        for weight, share, before in slow:
            weight.assign(before + share * (weight - before))
        return self._mean_so_far(losses)

    def test_step(self, batch: Any) -> dict[str, tf.Tensor]:
        with at_precision(self.settings.precision):
            return self._mean_so_far(self.losses_of(batch, tf.constant(1.0))["loss"])

    def _mean_so_far(self, losses: tf.Tensor) -> dict[str, tf.Tensor]:
        (mean,) = (metric for metric in self.metrics if metric.name == "loss")
        mean.update_state(losses)
        return {"loss": mean.result()}

    def predict_step(self, batch: Any) -> Any:
        """Ragged, since Keras is slow to join plain tensors of different lengths."""
        return tf.nest.map_structure(
            lambda each: tf.RaggedTensor.from_tensor(each, ragged_rank=each.shape.rank - 1),
            self(self._inputs(batch)),
        )

    def _inputs(self, batch: Any) -> Any:
        """What `call` takes of a batch: by default its first part, since the rest are labels."""
        return batch[0] if isinstance(batch, tuple) else batch

    def predict(self, *arguments: Any, **named: Any) -> Any:
        """What `call` gives for every row, as arrays that are padded to the longest."""
        ragged = super().predict(*arguments, **named)
        return tf.nest.map_structure(lambda each: each.to_tensor().numpy(), ragged)

    # Its file.

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **model_files.describe(self.family, self.settings, self.vocabulary),
            **{part: getattr(self, part) for part in self.replaced},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Release 0.1 let a replaced layer contradict the settings. The layer is what ran."""
        found = model_files.arguments(
            keras.saving.deserialize_keras_object(config), cls.settings_type
        )
        real = {name: x for name, (_, x) in cls._disagreements(found["settings"], found).items()}
        return cls(**found | {"settings": dataclasses.replace(found["settings"], **real)})
