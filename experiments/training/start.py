"""The three ways a model enters training: new, from a trained one, or from its own run."""

import copy
import dataclasses
from collections.abc import Sequence
from typing import Any

import keras

from data_pipeline.corpus import Corpus
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.vocabulary import Vocabulary
from experiments.models import Kind
from experiments.training import rows

_TUNING_PATIENCE = 3


def new(kind: Kind, settings: TrainingSettings, corpus: Corpus, words: Sequence[str] | None) -> Any:
    """An untrained model that knows the first of `words`, or else the corpus's commonest."""
    training, size = rows.choose(corpus, settings).training, settings.vocabulary_size
    if words is None:
        return kind.build(
            settings, Vocabulary.from_corpus(training, size, settings.publisher_weights())
        )
    return kind.build(settings, Vocabulary.from_words(words, size, training))


def from_trained(trained: Any, changes: dict[str, Any], corpus: Corpus) -> Any:
    """A copy of `trained` to tune, which validates twice an epoch and stops early by default."""
    if not isinstance(trained, keras.Model):
        raise UserError("--init_from names a baseline: expected a trained model")
    settings = trained.settings.replace(
        **{"publishers": "", "patience": _TUNING_PATIENCE} | changes
    )
    half_epoch = len(rows.choose(corpus, settings).training) // (2 * settings.batch_size)
    if "validate_every" not in changes:
        settings = settings.replace(validate_every=min(settings.validate_every, max(5, half_epoch)))
    model = rebuilt(keras.saving.serialize_keras_object(trained), settings)
    resized = settings.vocabulary_size != trained.settings.vocabulary_size
    if resized or [w.shape for w in model.weights] != [w.shape for w in trained.weights]:
        named = [
            f"--{name}" for name in changes if changes[name] != getattr(trained.settings, name)
        ]
        raise UserError(f"--init_from keeps a model's sizes, but one of {', '.join(named)} differs")
    model.set_weights(trained.get_weights())
    return model


def rebuilt(architecture: dict[str, Any], settings: TrainingSettings) -> Any:
    """An untrained model like the one that Keras serialized as `architecture`."""
    architecture = copy.deepcopy(architecture)
    architecture["config"]["settings"] = dataclasses.asdict(settings)
    return keras.saving.deserialize_keras_object(architecture)
