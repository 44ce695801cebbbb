"""Which articles a model was trained or validated on, so that it is never scored on them.

A model's `seen_articles` has a 64-bit hash of each, and `model.keras` keeps them beside Keras's
own files. It is None where nothing was recorded, as for a model that `model.save` wrote.
"""

import contextlib
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from data_pipeline.corpus import Corpus
from data_pipeline.files import read_record
from data_pipeline.run_layout import RunLayout

Hashes = NDArray[np.uint64]

NOTHING: Hashes = np.zeros(0, np.uint64)
_MEMBER = "seen.bin"


def hashes(corpus: Corpus) -> Hashes:
    """One for each row's article."""
    digests = corpus.query("SELECT digest FROM rows ORDER BY number")
    return np.frombuffer(b"".join(digest[:8] for (digest,) in digests), "<u8")


def in_training(corpus: Corpus) -> Hashes:
    """What a run on `corpus` may see: all but the test split."""
    every = hashes(corpus)
    return np.setdiff1d(every, every[corpus.split("test").numbers - 1])


def among(corpus: Corpus, seen: Hashes) -> NDArray[np.bool_]:
    """Whether each row of `corpus` was `seen`."""
    if np.uint64(int(corpus.fingerprint, 16)) in seen:
        seen = np.union1d(seen, in_training(corpus))
    return np.isin(hashes(corpus), seen)


def write(file: Path, seen: Hashes) -> None:
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(_MEMBER, seen.astype("<u8").tobytes())


def read(file: Path) -> Hashes | None:
    """What the model in `file` has seen. A run of 0.1 has only its corpus's fingerprint."""
    with zipfile.ZipFile(file) as archive:
        if _MEMBER in archive.namelist():
            data = archive.read(_MEMBER)
            return np.frombuffer(data, "<u8", len(data) // 8)
    run = RunLayout(file.parent)
    if file == run.model:
        with contextlib.suppress(KeyError, OSError, OverflowError, TypeError, ValueError):
            return np.array([int(read_record(run.config_file)["corpus"], 16)], np.uint64)
    return NOTHING if file.parent.name == "shipped" else None
