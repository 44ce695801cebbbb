"""The devices and libraries that a bug report needs."""

import os
import platform
import sys

import keras
import numpy as np
import tensorflow as tf

from data_pipeline import __version__
from data_pipeline.modeling.precision import has_unit
from data_pipeline.modeling.settings import PRECISIONS
from experiments.training import devices


def findings() -> dict[str, str]:
    build, gpus = tf.sysconfig.get_build_info(), tf.config.list_physical_devices("GPU")
    libraries = f"CUDA {build.get('cuda_version')} and cuDNN {build.get('cudnn_version')}"
    return {
        "deats": __version__,
        "system": f"{platform.platform()}, {os.cpu_count()} cores",
        "libraries": f"Python {platform.python_version()}, TensorFlow {tf.__version__}, "
        f"Keras {keras.__version__}, NumPy {np.__version__}",
        "TensorFlow is built for": libraries if build.get("is_cuda_build") else "no CUDA",
        "GPUs": "; ".join(map(_described, gpus))
        or "none found; if there is one, TF_CPP_MIN_LOG_LEVEL=0 shows why",
        "precisions with a unit": ", ".join(filter(has_unit, PRECISIONS)),
    }


def _described(gpu: tf.config.PhysicalDevice) -> str:
    details = tf.config.experimental.get_device_details(gpu)
    capability = ".".join(map(str, details.get("compute_capability", ["unknown"])))
    return f"{details.get('device_name', gpu.name)}, compute capability {capability}"


def peak_memory() -> str:
    if devices.has_gpu():
        return f"{tf.config.experimental.get_memory_info('GPU:0')['peak'] / 1e9:.2f} GB on the GPU"
    if sys.platform == "win32":
        return "not measured on Windows"
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9:.2f} GB in all"
