"""Runs a command in a process of its own, and makes the venv in which the peers run."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from data_pipeline.errors import UserError

ROOT = Path(__file__).parents[1]

_REQUIREMENTS = Path(__file__).with_name("peers.txt")
_OPENNMT = "OpenNMT-py==3.5.1"  # it asks for an old torch that it does not need
_ENVIRONMENT = {"CUDA_VISIBLE_DEVICES": "", "TF_CPP_MIN_LOG_LEVEL": "3"}
# A child's peak memory starts from its parent's, so a small process stands between.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status and f"exit status {status}")
"""
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


class Failure(Exception):
    """A process ended badly. The message is the end of its output."""


class Cost(NamedTuple):
    seconds: float
    peak: float  # GB, of the largest process


def run(*command: str | Path, **variables: str) -> Cost:
    done = subprocess.run(
        [sys.executable, "-c", _STOPWATCH, *command],
        cwd=ROOT,
        env=os.environ | _ENVIRONMENT | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise Failure(done.stderr[-2000:].strip())
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak * _BYTES_PER_UNIT / 1e9)


def peers_python(folder: Path) -> Path:
    """The interpreter of the venv in `folder`, where the peers are installed if need be."""
    python, record = folder / "bin" / "python", folder / "installed.txt"
    wanted = _REQUIREMENTS.read_text() + _OPENNMT
    if record.exists() and record.read_text() == wanted:
        return python
    if not (folder / "pyvenv.cfg").exists():
        if folder.is_file() or any(folder.glob("*")):
            raise UserError(f"--peers is {folder}: expected a venv, or a new or empty folder")
        run(sys.executable, "-m", "venv", folder)
    print(f"benchmarks: installing the peers into {folder}", file=sys.stderr)
    run(python, "-m", "pip", "install", "--requirement", _REQUIREMENTS)
    run(python, "-m", "pip", "install", "--no-deps", _OPENNMT)
    record.write_text(wanted)
    return python
