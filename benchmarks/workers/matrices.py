"""The machine's limit: the float32 product of two large matrices, on all cores."""

import importlib

import numpy as np

from benchmarks.workers import seconds

_SIZE, _TIMES = 3000, 5


def output_layer(rows: int, size: int, words: int) -> dict[str, list[float]]:
    """Each library's rate in the three products of a step of Eq. 10, which they take in turn."""
    import tensorflow as tf

    from experiments.allocator import keep_freed_memory

    keep_freed_memory()
    random = np.random.default_rng(0)
    arrays = [random.random(shape, "f4") for shape in ((rows, size), (words, size), (rows, words))]
    x, w, d = arrays
    products = tf.function(
        lambda x, w, d: (tf.matmul(x, w, False, True), d @ w, tf.matmul(d, x, True))
    )
    tensors = list(map(tf.constant, arrays))
    work = {"NumPy": lambda: (x @ w.T, d @ w, d.T @ x), "TensorFlow": lambda: products(*tensors)}
    _, *turns = ({name: seconds(each) for name, each in work.items()} for _ in range(1 + _TIMES))
    return {name: [6 * rows * size * words / turn[name] / 1e9 for turn in turns] for name in work}


def multiply(library: str) -> dict[str, list[float]]:
    """`library` is `numpy` or `torch`."""
    module = importlib.import_module(library)
    left, right, out = module.asarray(np.random.default_rng(0).random((3, _SIZE, _SIZE), "f4"))
    _, *times = (seconds(lambda: module.matmul(left, right, out=out)) for _ in range(1 + _TIMES))
    return {"rates": [2 * _SIZE**3 / each / 1e9 for each in times]}
