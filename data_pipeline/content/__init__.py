"""The content selector, which rates the words and sentences of any text for a reader's summary.

This goes beyond both papers. Importing the package does not load TensorFlow, but `load` does.
"""

import functools
import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

from data_pipeline.content.settings import PRESETS, Settings
from data_pipeline.modeling import model_files

__all__ = ["PRESETS", "Settings", "load"]

_SHIPPED = Path(__file__).with_name("shipped")


def load(path: str | Path | None = None) -> Any:
    """The content selector in a `.keras` file or a run folder; by default the shipped one."""
    return model_files.load(_SHIPPED if path is None else path, "content", _models)


shipped = functools.cache(load)


def _models() -> ModuleType:
    return importlib.import_module("data_pipeline.content.model")


def __getattr__(name: str) -> Any:
    if name != "ContentSelector":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _models().ContentSelector
