"""Adapts a trained model to another corpus, before it is trained on that."""

import collections
from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.vocabulary import RESERVED, UNK, Vocabulary
from experiments.training import rows, start

_PATIENCE = 3
_SHORTEST, _LONGEST = 10, 99  # percentiles of the new summaries' lengths
_MOST_TOKENS = 1000
_STARTS_INERT = {"selective_read": "w_read"}  # switches whose new weight starts at zero


def from_trained(trained: Any, changes: dict[str, Any], corpus: Corpus, new_words: int = 0) -> Any:
    """A copy of `trained` to tune, which validates twice an epoch and stops early by default.

    Args:
        changes: Settings. Those that shape the weights may only switch a mechanism off, or
            switch on one that starts with no effect.
        new_words: How many of the corpus's commonest unknown words to add to the vocabulary.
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
    # The shipped content selector knows only news, and faithful editing allows no new wording.
    defaults |= {name: False for name in ("content_selection", "faithful") if hasattr(old, name)}
    settings = chosen.replace(**defaults | _summary_lengths(old, changes, training) | changes)
    architecture = keras.saving.serialize_keras_object(trained)

    differing = [name for name, value in changes.items() if value != getattr(old, name)]
    switched_off = [name for name in differing if changes[name] is False]
    switched = [*switched_off, *_STARTS_INERT.keys() & set(differing)]
    kept = settings.replace(**{name: getattr(old, name) for name in switched})
    model = start.rebuilt(architecture, kept)
    if "vocabulary_size" in differing or _shapes(model) != _shapes(trained):
        raise _refusal(trained, {name: changes[name] for name in differing})
    if new_words:
        vocabulary = _extended(trained.vocabulary, training, new_words)
        architecture["config"]["vocabulary"] = vocabulary.to_text()
        settings = settings.replace(vocabulary_size=len(vocabulary))
    if new_words or switched:
        model = start.rebuilt(architecture, settings)
    sources = _weights(trained)
    for key, weight in _weights(model).items():
        if key in sources:
            weight.assign(_resized(sources[key].numpy(), tuple(weight.shape)))
        elif weight.name not in _STARTS_INERT.values():
            raise _refusal(trained, dict.fromkeys(switched_off, False))
    return model


def _summary_lengths(old: Any, changes: Mapping[str, Any], training: Split) -> dict[str, int]:
    """The limits of an abstractive model's search, which give way to those that were asked for."""
    if not hasattr(old, "min_length"):
        return {}
    shortest, longest = np.percentile(training.summary_lengths, [_SHORTEST, _LONGEST]).astype(int)
    longest = changes.get("max_length", min(int(longest), _MOST_TOKENS))
    longest = max(longest, changes.get("min_length", 1))
    return {"min_length": min(int(shortest), longest), "max_length": longest}


def _extended(known: Vocabulary, training: Split, count: int) -> Vocabulary:
    common = Vocabulary.from_corpus(training, len(known) + count).spellings[len(RESERVED) :]
    added = [word for word in common if word.lower() not in known][:count]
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
    """Names the first of `changes` that alone would need weights which `trained` lacks."""
    architecture, own = keras.saving.serialize_keras_object(trained), _shapes(trained)

    def is_at_fault(name: str) -> bool:
        if name == "vocabulary_size":
            return True
        try:
            settings = trained.settings.replace(**{name: changes[name]})
        except UserError:  # it is valid only with another change
            return name.endswith("_size")
        shapes = _shapes(start.rebuilt(architecture, settings))
        return not shapes.keys() <= own.keys() if changes[name] is False else shapes != own

    name = next(filter(is_at_fault, changes), next(iter(changes)))
    advice = "; --new_words adds words" if name == "vocabulary_size" else ""
    return UserError(
        f"`{name}` is {changes[name]!r}, but --init_from keeps the model's weights, which need "
        f"{getattr(trained.settings, name)!r}{advice}"
    )
