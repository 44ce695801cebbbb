"""Mixed precision: the large matrix products that do not recur run under a Keras dtype policy.

All else stays in float32. A recurrence must: a small α times an update is lost in a 16-bit state.
"""

import contextlib
import contextvars
import warnings
from collections.abc import Iterator
from pathlib import Path

import keras
import tensorflow as tf

from data_pipeline.errors import InputWarning

_policy = contextvars.ContextVar("policy", default="float32")
_CPU_UNITS = {
    "mixed_bfloat16": {"avx512_bf16", "amx_bf16", "bf16"},
    "mixed_float16": {"avx512_fp16", "amx_fp16"},
}
_GPU_CAPABILITIES = {"mixed_bfloat16": (8, 0), "mixed_float16": (7, 0)}


@contextlib.contextmanager
def at_precision(policy: str) -> Iterator[None]:
    """Sets the policy of each `product` that this thread traces meanwhile."""
    token = _policy.set(policy)
    try:
        yield
    finally:
        _policy.reset(token)


def product(rows: tf.Tensor, weights: tf.Tensor, transpose: bool = False) -> tf.Tensor:
    """`rows` `[..., M]` times `weights` `[M, N]`, or `[N, M]` to `transpose`, in `rows`' type."""
    policy, given = keras.DTypePolicy(_policy.get()), rows.dtype
    if policy.compute_dtype != policy.variable_dtype:
        rows, weights = (tf.cast(each, policy.compute_dtype) for each in (rows, weights))
    if transpose:
        return tf.cast(tf.matmul(rows, weights, transpose_b=True), given)
    return tf.cast(tf.tensordot(rows, weights, 1), given)


def has_unit(policy: str) -> bool:
    """Whether every GPU, or else the CPU, multiplies in that policy's type without converting."""
    if policy not in _CPU_UNITS:
        return True
    if gpus := tf.config.list_physical_devices("GPU"):
        details = map(tf.config.experimental.get_device_details, gpus)
        return all(x.get("compute_capability", ()) >= _GPU_CAPABILITIES[policy] for x in details)
    info = Path("/proc/cpuinfo")
    return info.exists() and not _CPU_UNITS[policy].isdisjoint(info.read_text().split())


def warn_without_unit(policy: str) -> None:
    if not has_unit(policy):
        message = f"no unit for `precision={policy}` was found, so float32 is probably faster here"
        warnings.warn(message, InputWarning, stacklevel=1)
