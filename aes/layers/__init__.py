"""The layers of AES, one for each part of the paper's Fig. 1 and 2.

Shapes use these letters: B documents, N sentences, L words, E embedding size, D size of a
sentence's vector, H hidden size, C size of the document encoder's states (2H if bidirectional).
A mask is boolean, true at real sentences, with the padding at the end.
"""

from aes.layers.document_encoder import DocumentEncoder, Encoding, PlainEncoder
from aes.layers.extractor import FeedbackExtractor, SentenceExtractor
from aes.layers.lstm_cell import LSTMCell
from aes.layers.self_attention import SelfAttention
from aes.layers.sentence_encoder import SentenceEncoder

__all__ = [
    "DocumentEncoder",
    "Encoding",
    "FeedbackExtractor",
    "LSTMCell",
    "PlainEncoder",
    "SelfAttention",
    "SentenceEncoder",
    "SentenceExtractor",
]
