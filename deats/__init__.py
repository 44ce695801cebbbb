"""DEATS, the dual-encoding abstractive summarizer of Yao et al.

Importing this package does not load TensorFlow; `load`, `Deats` and `deats.layers` do.
"""

import importlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from data_pipeline import __version__ as __version__
from data_pipeline.modeling import model_files
from deats.settings import PRESETS, Settings

if TYPE_CHECKING:
    from deats.model import Deats

__all__ = ["PRESETS", "Deats", "Settings", "load"]

_SHIPPED = Path(__file__).with_name("shipped")


def load(path: str | Path | None = None) -> "Deats":
    """The model in a `.keras` file or a run folder; by default the shipped one."""
    return model_files.load(_SHIPPED if path is None else path, "deats", _models)


def _models() -> ModuleType:
    return importlib.import_module("deats.model")


def __getattr__(name: str) -> Any:
    if name != "Deats":
        raise AttributeError(f"module 'deats' has no attribute {name!r}")
    return _models().Deats
