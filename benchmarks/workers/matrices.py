"""The machine's limit: NumPy's float32 product of two large matrices, on all cores."""

import numpy as np

from benchmarks.workers import seconds

_SIZE, _TIMES = 3000, 5


def multiply() -> dict[str, list[float]]:
    left, right, out = np.random.default_rng(0).random((3, _SIZE, _SIZE), np.float32)
    _, *times = (seconds(lambda: np.matmul(left, right, out=out)) for _ in range(1 + _TIMES))
    return {"rates": [2 * _SIZE**3 / each / 1e9 for each in times]}
