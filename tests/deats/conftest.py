import numpy as np
import pytest

import deats
from data_pipeline.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def small_model():
    """Builds a model with 11 words and unequal sizes, so that swapped axes fail."""

    def build(layers=None, **changes):
        settings = deats.Settings(
            embedding_size=3,
            hidden_size=5,
            attention_size=7,
            stage_length=3,
            init_range=0.7,
            coverage_from=0,
        )
        return deats.Deats(settings.replace(**changes), Vocabulary("abcdef."), **layers or {})

    return build


@pytest.fixture(scope="session")
def batch():
    """Three stages, padding, repeated words, words to copy (11, 12) and one found nowhere (1)."""
    import tensorflow as tf

    from data_pipeline.batches import PointerBatch

    source = [[4, 11, 5, 12, 11, 6, 4, 10, 7], [11, 8, 9, 8, 0, 0, 0, 0, 0]]
    target = [[11, 4, 1, 12, 9, 4, 10, 3], [8, 11, 5, 3, 0, 0, 0, 0]]
    return PointerBatch(*(tf.constant(np.int32(ids)) for ids in (source, target)))
