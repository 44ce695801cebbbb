import functools

import pytest

import aes
from data_pipeline.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def settings():
    """Sizes that all differ, so that swapped axes fail, and weights large enough to matter."""
    return aes.Settings(
        embedding_size=3,
        hidden_size=5,
        filters="2,1,4",
        document_length=8,
        sentence_length=6,
        init_range=0.9,
        dropout=0.5,
    )


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary("a b c d e f g .".split())


@pytest.fixture(scope="session")
def small(settings, vocabulary):
    """Gives the one untrained model of a class, so that each is traced once."""
    return functools.cache(lambda name: getattr(aes, name)(settings, vocabulary))
