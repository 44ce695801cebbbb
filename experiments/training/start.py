"""Makes the model that a run starts with: a new one, or that of a run to resume."""

import copy
import dataclasses
from collections.abc import Sequence
from typing import Any

import keras

from data_pipeline.corpus import Corpus
from data_pipeline.modeling import model_files
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.vocabulary import MIN_ARTICLES, Vocabulary
from experiments.models import Kind
from experiments.training import rows


def new(
    kind: Kind,
    settings: TrainingSettings,
    corpus: Corpus,
    words: Sequence[str] | None,
    min_articles: int = MIN_ARTICLES,
) -> Any:
    """An untrained model that knows the first of `words`, or else the corpus's commonest."""
    training, size = rows.choose(corpus, settings).training, settings.vocabulary_size
    if words is not None:
        return kind.build(settings, Vocabulary.from_words(words, size, training))
    weights = settings.publisher_weights()
    return kind.build(settings, Vocabulary.from_corpus(training, size, weights, min_articles))


def rebuilt(architecture: dict[str, Any], settings: TrainingSettings) -> Any:
    """An untrained model like the one that Keras serialized as `architecture`."""
    architecture = copy.deepcopy(architecture)
    architecture["config"]["settings"] = dataclasses.asdict(settings)
    model_files.check_registered(architecture, "the model")
    return keras.saving.deserialize_keras_object(architecture)
