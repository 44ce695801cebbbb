"""Running and measuring: the commands, the training loop and evaluation.

Importing this package does not load TensorFlow; `train` does.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.training.loop import train

__all__ = ["train"]


def __getattr__(name: str) -> Any:
    if name != "train":
        raise AttributeError(f"module 'experiments' has no attribute {name!r}")
    from experiments.training.loop import train

    return train
