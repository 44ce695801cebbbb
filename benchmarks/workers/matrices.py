"""The machine's limit: the float32 product of two large matrices, on all cores."""

import importlib

import numpy as np

from benchmarks.workers import seconds

_SIZE, _TIMES = 3000, 5


def multiply(library: str) -> dict[str, list[float]]:
    """`library` is `numpy` or `torch`."""
    module = importlib.import_module(library)
    left, right, out = module.asarray(np.random.default_rng(0).random((3, _SIZE, _SIZE), "f4"))
    _, *times = (seconds(lambda: module.matmul(left, right, out=out)) for _ in range(1 + _TIMES))
    return {"rates": [2 * _SIZE**3 / each / 1e9 for each in times]}
