"""Runs the files that `--import` names. Nothing that a model file says leads here."""

import importlib.util
import sys
from collections.abc import Iterable
from pathlib import Path

from data_pipeline.errors import UserError

imported: list[Path] = []  # so that a worker process can do the same


def import_files(paths: Iterable[str | Path]) -> None:
    """Imports each as the module of its name, with its folder searched as a script's would be."""
    for path in (Path(each).resolve() for each in paths):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        if not (path.is_file() and spec and spec.loader):
            raise UserError(f"--import is {path}: expected a .py file")
        if path not in imported:
            sys.path.append(str(path.parent))
            module = importlib.util.module_from_spec(spec)
            sys.modules.setdefault(path.stem, module)
            spec.loader.exec_module(module)
            imported.append(path)
