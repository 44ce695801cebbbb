"""Makes XLA compile with the CUDA toolkit that pip installed for TensorFlow."""

import importlib.metadata
import os
import re
import shutil
from pathlib import Path

_FLAG = "--xla_gpu_cuda_data_dir"


def prefer_wheels_toolkit() -> None:
    """XLA would take the system's `ptxas`, and that of CUDA 13 has dropped the GTX 1080.

    It reads its flags when it first compiles. A user's own toolkit wins, as does a file of flags.
    """
    flags = os.environ.get("XLA_FLAGS", "").strip()
    for wheel in importlib.metadata.distributions(name="nvidia-cuda-nvcc-cu12"):
        if _FLAG not in flags and flags[:2] in ("", "--"):
            os.environ["XLA_FLAGS"] = f"{_FLAG}='{wheel.locate_file('nvidia/cuda_nvcc')}' {flags}"


def ptxas() -> str | None:
    """The assembler that XLA takes: that of its toolkit, or else the one on the path."""
    given = re.search(f"{_FLAG}=('[^']*'|\"[^\"]*\"|\\S+)", os.environ.get("XLA_FLAGS", ""))
    toolkit = Path(given[1].strip("'\""), "bin") if given else ""
    return shutil.which("ptxas", path=toolkit) or shutil.which("ptxas")
