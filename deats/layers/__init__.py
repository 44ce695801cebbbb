"""The layers of DEATS, one for each part of the paper's Fig. 1.

Shapes use these letters: B articles, S source positions, T decoder steps, N hypotheses for each
article (1 in training), E embedding size, H hidden size, A attention size, V vocabulary size.
A mask is boolean, true at real words, with the padding at the end.
"""

from deats.layers.attention import Attention, Memory
from deats.layers.gru_cell import GRUCell
from deats.layers.importance_weights import ImportanceWeights
from deats.layers.pointer_generator import PointerGenerator, Prediction
from deats.layers.primary_encoder import Encoding, PrimaryEncoder
from deats.layers.secondary_encoder import SecondaryEncoder, SkipConnectionCell
from deats.layers.selective_read import SelectiveRead
from deats.layers.shortlist import Shortlist
from deats.layers.staged_decoder import StagedDecoder

__all__ = [
    "Attention",
    "Encoding",
    "GRUCell",
    "ImportanceWeights",
    "Memory",
    "PointerGenerator",
    "Prediction",
    "PrimaryEncoder",
    "SecondaryEncoder",
    "SelectiveRead",
    "Shortlist",
    "SkipConnectionCell",
    "StagedDecoder",
]
