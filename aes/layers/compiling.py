"""Tells a layer whether shapes may depend on values."""

import tensorflow as tf


def under_xla() -> bool:
    """Whether the caller is being traced for `tf.function(jit_compile=True)`.

    XLA needs every shape beforehand, so there padding is masked. Elsewhere it is cut away.
    """
    return tf.__internal__.get_enclosing_xla_context() is not None
