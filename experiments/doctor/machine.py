"""The devices and libraries that a bug report needs."""

import ctypes
import os
import platform
import re
import subprocess
import sys

import keras
import numpy as np
import tensorflow as tf

from data_pipeline import __version__
from data_pipeline.modeling import cuda
from data_pipeline.modeling.precision import has_unit
from data_pipeline.modeling.settings import PRECISIONS
from experiments.training import devices


def findings() -> dict[str, str]:
    gpus = tf.config.list_physical_devices("GPU")
    return {
        "deats": __version__,
        "system": f"{platform.platform()}, {os.cpu_count()} cores",
        "libraries": f"Python {platform.python_version()}, TensorFlow {tf.__version__}, "
        f"Keras {keras.__version__}, NumPy {np.__version__}",
        "TensorFlow is built for": "CUDA" if tf.test.is_built_with_cuda() else "no CUDA",
        **({"in use": _cuda_versions(), "ptxas": _ptxas()} if gpus else {}),
        "GPUs": "; ".join(map(_described, gpus))
        or "none found; if there is one, TF_CPP_MIN_LOG_LEVEL=0 shows why",
        "precisions with a unit": ", ".join(filter(has_unit, PRECISIONS)),
    }


def _cuda_versions() -> str:
    """Asks the libraries that TensorFlow has loaded, which need not be those that pip installed."""
    driver, runtime = ctypes.c_int(), ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(driver))
        ctypes.CDLL("libcudart.so.12").cudaRuntimeGetVersion(ctypes.byref(runtime))
        cudnn = ctypes.CDLL("libcudnn.so.9").cudnnGetVersion()
    except OSError as error:
        return f"not CUDA 12 with cuDNN 9 ({error})"
    ours, most = (f"{x.value // 1000}.{x.value % 1000 // 10}" for x in (runtime, driver))
    return f"CUDA {ours}, cuDNN {cudnn // 10_000}.{cudnn // 100 % 100}, a driver for CUDA {most}"


def _ptxas() -> str:
    cuda.prefer_wheels_toolkit()  # as any model does
    if not (path := cuda.ptxas()):
        return "none found"
    version = re.search(r"V(\d[\d.]*)", subprocess.check_output([path, "--version"], text=True))
    return f"{version[1] if version else 'an unknown version'}, at {path}"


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
