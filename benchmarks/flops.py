"""The arithmetic of a training step at the `paper` presets, for real words and sentences only.

Only matrix products count, each once: nothing for padding, recomputing, activations or the
optimizer. A multiply-add is two operations, and the backward pass makes two products for each of
the forward pass, so a step is six operations for each multiply-add below.
"""

import math
from collections.abc import Sequence

import aes
import deats

_PER_MULTIPLY_ADD = 6


def of_deats(settings: deats.Settings, source: int, target: int) -> int:
    """For an article and a summary of these many tokens."""
    e, h, a = settings.embedding_size, settings.hidden_size, settings.attention_size
    stages = math.ceil(target / settings.stage_length)
    per_source_word = (
        2 * 3 * h * (e + h)  # Eq. 2, both ways
        + 2 * h * a  # Eq. 4, the word's part
        + 3 * h * (e + stages * h)  # Eq. 5, whose inputs' part serves every stage
        + 2 * h * a  # Eq. 7, the key
    )
    per_target_word = (
        3 * h * (e + h)  # Eq. 9
        + a * (h + source)  # Eq. 7
        + 2 * h * source  # Eq. 6
        + 3 * h * settings.vocabulary_size  # Eq. 10
    )
    return _PER_MULTIPLY_ADD * (source * per_source_word + target * per_target_word)


def of_convolutions(settings: aes.Settings, sentences: Sequence[int]) -> int:
    """Of AES's sentence encoder, for sentences of these many words: a window at every word."""
    places = sum(width * count for width, count in enumerate(settings.filter_counts(), 1))
    return _PER_MULTIPLY_ADD * sum(sentences) * places * settings.embedding_size


def of_bi_aes(settings: aes.Settings, sentences: Sequence[int]) -> int:
    """For a document whose sentences have these many words."""
    d, h, n = sum(settings.filter_counts()), settings.hidden_size, len(sentences)
    per_sentence = (
        2 * 4 * h * (d + h)  # Eq. 8
        + h * (2 * h + n)  # Eq. 6
        + 2 * h * n  # Eq. 4
        + 2 * 4 * h * (d + 2 * h + h)  # Eq. 9
        + 4 * h * (d + h)  # Eq. 12
        + h * (2 * h + h + 2)  # Eq. 11
    )
    return _PER_MULTIPLY_ADD * n * per_sentence + of_convolutions(settings, sentences)
