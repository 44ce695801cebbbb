"""Where XLA is used: one switch for the compiled parts of every model."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

from data_pipeline.modeling.cuda import prefer_wheels_toolkit

prefer_wheels_toolkit()

_refusals: list[None] = []  # not a thread's own, since each replica is traced in another thread


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` under XLA, which compiles it once for each shape."""
    fast = tf.function(function, jit_compile=True, autograph=False)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return (function if _refusals else fast)(*arguments)

    return call


@contextlib.contextmanager
def without_xla() -> Iterator[None]:
    """What is traced meanwhile runs as a plain graph."""
    _refusals.append(None)
    try:
        yield
    finally:
        _refusals.pop()


def under_xla() -> bool:
    """Whether the caller is being traced for XLA.

    XLA needs every shape beforehand, so there padding is masked. Elsewhere it is cut away.
    """
    return tf.__internal__.get_enclosing_xla_context() is not None
