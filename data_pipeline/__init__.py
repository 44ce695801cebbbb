"""Text, from files to tensors. Importing this package does not load TensorFlow."""

from data_pipeline.corpus import Corpus
from data_pipeline.documents import Document, Summary
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.sources import open_corpus
from data_pipeline.text import Text, tokenize
from data_pipeline.vocabulary import Vocabulary

__all__ = [
    "Corpus",
    "Document",
    "InputWarning",
    "Summary",
    "Text",
    "UserError",
    "Vocabulary",
    "open_corpus",
    "tokenize",
]

__version__ = "0.2.0"  # of all four packages, which are installed together
