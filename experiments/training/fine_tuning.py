"""Adapts a trained model to another corpus, before it is trained on that."""

import collections
import dataclasses
from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.vocabulary import MIN_ARTICLES, RESERVED, UNK, Vocabulary
from experiments import models
from experiments.training import rows, start

_PATIENCE = 3
_SHORTEST, _LONGEST = 10, 99  # percentiles of the new summaries' lengths
_MOST_TOKENS = 1000
# Settings that add a layer which leaves the trained ones working as they did, and its name.
_ADDS_A_LAYER = {"selective_read": "read", "opener_size": "opener"}


def from_trained(
    trained: Any,
    changes: dict[str, Any],
    corpus: Corpus,
    new_words: int = 0,
    min_articles: int = MIN_ARTICLES,
) -> Any:
    """A copy of `trained` to tune, which validates twice an epoch and stops early by default.

    Args:
        changes: Settings. Those that shape the weights may only switch a mechanism off, or
            switch on one that starts with no effect.
        new_words: How many of the corpus's commonest unknown words to add to the vocabulary.
        min_articles: How many articles must have such a word.
    """
    if not isinstance(trained, keras.Model):
        raise UserError("--init_from names a baseline: expected a trained model")
    old = trained.settings
    chosen = old.replace(publishers=changes.get("publishers", ""))
    training = rows.choose(corpus, chosen).training
    half_epoch = len(training) // (2 * changes.get("batch_size", old.batch_size))
    defaults = {
        "patience": _PATIENCE,
        "validate_every": min(old.validate_every, max(5, half_epoch)),
    }
    # The shipped content selector does not know the corpus, and editing allows no new wording.
    defaults |= {name: False for name in ("content_selection", "faithful") if hasattr(old, name)}
    settings = chosen.replace(**defaults | _summary_lengths(old, changes, training) | changes)
    settings = dataclasses.replace(settings, for_reader=models.is_for_reader(old))
    architecture = keras.saving.serialize_keras_object(trained)

    differing = [name for name, value in changes.items() if value != getattr(old, name)]
    switched_off = [name for name in differing if changes[name] is False]
    added = [name for name in differing if name in _ADDS_A_LAYER and not getattr(old, name)]
    switched = [*switched_off, *added]
    kept = settings.replace(**{name: getattr(old, name) for name in switched})
    model = start.rebuilt(architecture, kept)
    if "vocabulary_size" in differing or _shapes(model) != _shapes(trained):
        raise _refusal(trained, {name: changes[name] for name in differing})
    if new_words:
        vocabulary = _extended(trained.vocabulary, training, new_words, min_articles)
        architecture["config"]["vocabulary"] = vocabulary.to_text()
        settings = settings.replace(vocabulary_size=len(vocabulary))
    if new_words or switched:
        model = start.rebuilt(architecture, settings)
    sources = _weights(trained)
    for key, weight in _weights(model).items():
        if key in sources:
            weight.assign(_resized(sources[key].numpy(), tuple(weight.shape)))
        elif key[0] not in map(_ADDS_A_LAYER.get, added):
            raise _refusal(trained, dict.fromkeys(switched_off, False))
    model.seen_articles = getattr(trained, "seen_articles", None)
    return model


def _summary_lengths(old: Any, changes: Mapping[str, Any], training: Split) -> dict[str, int]:
    """The limits of an abstractive model's search, which give way to those that were asked for."""
    if not hasattr(old, "min_length"):
        return {}
    shortest, longest = np.percentile(training.summary_lengths, [_SHORTEST, _LONGEST]).astype(int)
    longest = changes.get("max_length", min(int(longest), _MOST_TOKENS))
    longest = max(longest, changes.get("min_length", 1))
    return {"min_length": min(int(shortest), longest), "max_length": longest}


def _extended(known: Vocabulary, training: Split, count: int, min_articles: int) -> Vocabulary:
    common = Vocabulary.from_corpus(training, len(known) + count, min_articles=min_articles)
    added = [word for word in common.spellings[len(RESERVED) :] if word.lower() not in known][
        :count
    ]
    return Vocabulary([*known.spellings[len(RESERVED) :], *added])


def _weights(model: Any) -> dict[tuple[str, str, int], keras.Variable]:
    """Each weight by its layer, its name, and how many of that name come before it there."""
    seen: collections.Counter[tuple[str, str]] = collections.Counter()
    weights = {}
    for layer in model.layers:
        for weight in layer.weights:
            seen[layer.name, weight.name] += 1
            weights[layer.name, weight.name, seen[layer.name, weight.name]] = weight
    return weights


def _shapes(model: Any) -> dict[tuple[str, str, int], tuple[int, ...]]:
    return {key: tuple(weight.shape) for key, weight in _weights(model).items()}


def _resized(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Without the last rows, which a mechanism had, or with rows for new words.

    A new word starts with UNK's vector and the lowest bias, so the model starts much as it was.
    """
    if not shape or shape[0] <= len(values):
        return values[: shape[0]] if shape else values
    row = values[UNK] if values.ndim > 1 else values.min()
    return np.concatenate([values, np.broadcast_to(row, (shape[0] - len(values), *shape[1:]))])


def _refusal(trained: Any, changes: Mapping[str, Any]) -> UserError:
    """Names those of `changes` that may need other weights. No setting of the loop's own does."""
    harmless = {field.name for field in dataclasses.fields(TrainingSettings)} - {"vocabulary_size"}
    names = [name for name in changes if name not in harmless]
    wanted = ", ".join(f"`{name}={changes[name]}`" for name in names)
    own = ", ".join(str(getattr(trained.settings, name)) for name in names)
    advice = "; --new_words adds words" if "vocabulary_size" in names else ""
    return UserError(f"--init_from keeps weights made for {own}, which do not fit {wanted}{advice}")
