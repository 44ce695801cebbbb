"""Writes the API reference: `python docs/api.py FOLDER MODULE...`."""

import importlib
import sys
from pathlib import Path

import pdoc

if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    for module in map(importlib.import_module, names):
        # What needs TensorFlow is imported on first use, and pdoc reads only what a module holds.
        for name in getattr(module, "__all__", ()):
            setattr(module, name, getattr(module, name))
    pdoc.render.configure(docformat="google")
    pdoc.pdoc(*names, output_directory=Path(folder))
