"""AES, the attentive extractive summarizer of Feng et al., and its baselines.

Importing this package does not load TensorFlow; `load`, the three models and `aes.layers` do.
"""

import importlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from aes.baselines import Lead, Oracle
from aes.reading import Reading
from aes.settings import PRESETS, Selection, Settings
from data_pipeline import __version__ as __version__
from data_pipeline.documents import Extract
from data_pipeline.modeling import model_files

if TYPE_CHECKING:
    from aes.model import NNSE, BiAES, Extractive, UniAES

__all__ = [
    "NNSE",
    "PRESETS",
    "BiAES",
    "Extract",
    "Lead",
    "Oracle",
    "Reading",
    "Selection",
    "Settings",
    "UniAES",
    "load",
]

_SHIPPED = Path(__file__).with_name("shipped")


def load(path: str | Path | None = None) -> "Extractive":
    """The model in a `.keras` file or a run folder; by default the shipped Bi-AES."""
    return model_files.load(_SHIPPED if path is None else path, "aes", _models)


def _models() -> ModuleType:
    return importlib.import_module("aes.model")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'aes' has no attribute {name!r}")
    return getattr(_models(), name)
