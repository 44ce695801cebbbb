"""The folder that `--out` names, and the records that are kept in it."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from data_pipeline.errors import UserError, check_format
from data_pipeline.files import LOCK, PARTIAL, ZIP_DAMAGE, hold, read_record, replacing
from data_pipeline.run_layout import RunLayout

FORMAT_VERSION = 2  # of the folder
RECORD_VERSION = 1
_MARKER = "reproduction.json"
_BEFORE_THE_MARKER = {"runs", "forks", LOCK, PARTIAL + _MARKER}
_PRESETS_OF_VERSION_1 = {
    "secondary_into": "input",
    "initial_importance": 0.0,
    "coverage_starts_at_zero": False,
    "decay_from": 0.0,
}


def version(out: Path) -> int:
    """The format version of the folder `out`, or that which it will have."""
    if not (out / _MARKER).exists():
        return FORMAT_VERSION
    found: Any = read_record(out / _MARKER).get("format")
    check_format(f"the reproduction {out}", found, FORMAT_VERSION)
    return found


def preset_changes(out: Path) -> dict[str, Any]:
    """What turns today's presets into those that the folder was started with."""
    return _PRESETS_OF_VERSION_1 if version(out) == 1 else {}


def steps_of(out: Path, run: str) -> int | None:
    """The steps that a run of the folder was started with, if it was."""
    config = RunLayout(out / "runs" / run).config_file
    return read_record(config)["settings"]["steps"] if config.exists() else None


@contextlib.contextmanager
def holding(out: Path) -> Iterator[None]:
    """Makes `out` a reproduction's folder if it is not yet, and holds it against any other."""
    marker = out / _MARKER
    if marker.exists():
        version(out)
    elif out.is_file() or any(each.name not in _BEFORE_THE_MARKER for each in out.glob("*")):
        raise UserError(f"{out} holds other things: expected a reproduction or a new folder")
    with hold(out, f"another `deats reproduce` is working in {out}"):
        if not marker.exists():
            with replacing(marker) as partial:
                partial.write_text(json.dumps({"format": FORMAT_VERSION}) + "\n")
        yield


def save(path: Path, **record: Any) -> None:
    """Stores arrays, numbers and strings as an `.npz` file, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        np.savez_compressed(partial, format=RECORD_VERSION, **record)


def load(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            record = {name: each if each.ndim else each.item() for name, each in stored.items()}
    except ZIP_DAMAGE:
        raise UserError(f"{path} is damaged: delete it, and it is made again") from None
    check_format(str(path), record.pop("format", None), RECORD_VERSION)
    return record


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as partial:
        shutil.copyfile(source, partial)
