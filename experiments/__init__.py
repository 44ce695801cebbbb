"""Running and measuring: the commands, the training loop and evaluation.

Importing this package does not load TensorFlow; `train` does.
"""

import importlib
from typing import TYPE_CHECKING, Any

from data_pipeline import __version__ as __version__

if TYPE_CHECKING:
    from experiments.evaluation.evaluate import evaluate
    from experiments.evaluation.result import Evaluation
    from experiments.training.loop import train

__all__ = ["Evaluation", "evaluate", "train"]

_HOMES = {
    "Evaluation": "evaluation.result",
    "evaluate": "evaluation.evaluate",
    "train": "training.loop",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'experiments' has no attribute {name!r}")
    return getattr(importlib.import_module(f"experiments.{_HOMES[name]}"), name)
