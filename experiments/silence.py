"""Hides the lines that TensorFlow prints as it loads, before it has read its own log level."""

import importlib.machinery
import os
import sys
import tempfile
from collections.abc import Sequence
from types import ModuleType


def silence_tensorflow() -> None:
    """Takes effect when TensorFlow is imported, if it ever is. A user's own log level wins."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "3":
        sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name) if name == "tensorflow" else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """C++ writes those lines, so the file descriptor is diverted. A failure shows them."""
        with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as error:
            os.dup2(held.fileno(), 2)
            try:
                super().exec_module(module)
            except Exception:
                held.seek(0)
                error.write(held.read())
                raise
            finally:
                os.dup2(error.fileno(), 2)
