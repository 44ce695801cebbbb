"""Writes summaries out, to standard output or to the file that `--out` names."""

import contextlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

import filelock

from data_pipeline.errors import UserError, printable
from data_pipeline.files import PARTIAL, naming, replacing
from data_pipeline.readers.folders import is_pipe
from data_pipeline.readers.inputs import STANDARD_INPUT
from data_pipeline.run_layout import RunLayout
from experiments.evaluation.summaries import as_lines


def check_destination(
    out: str | None, models: Iterable[str | None], inputs: Iterable[str | None]
) -> None:
    """Refuses, before any work is done, a file that cannot be made or would replace an input."""
    if out is None:
        return
    path = Path(out).resolve()
    if path.is_dir() or not path.parent.is_dir():
        raise UserError(f"--out is {out}: expected a file in a folder that exists")
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"--out is {out}, which is read-only: name another")
    protected: list[str | Path | None] = [*inputs]
    for run in map(RunLayout, filter(None, models)):  # summaries are well placed inside a run
        protected += (
            [run.model, run.config_file, run.checkpoints] if run.path.is_dir() else [run.path]
        )
    for name in filter(None, protected):
        source = Path("/dev/stdin" if name == STANDARD_INPUT and path.is_file() else name)
        if path.is_relative_to(source.resolve()) or (
            path.exists() and source.exists() and path.samefile(source)
        ):
            raise UserError(f"--out is {out}, which is or lies in the input {name}: name another")


@contextlib.contextmanager
def opened(out: str | None, *, growing: bool = False) -> Iterator[TextIO]:
    """Standard output, or the file `out`. An earlier file stays until the new one is whole.

    A `growing` output is of use unfinished. It is written in place if it is new, and else is left
    beside the earlier file by an interruption.
    """
    if out is None:
        yield sys.stdout
        return
    path = Path(out)
    with naming(path), contextlib.ExitStack() as stack:
        target = path
        if not _is_stream(path):
            stack.enter_context(_alone(path.resolve(), wait=not growing))
            if path.exists() or not growing:
                target = stack.enter_context(replacing(path.resolve(), salvage=growing))
        with target.open("w", encoding="utf-8", errors="backslashreplace") as file:
            if target != path and path.exists():
                shutil.copymode(path, target)
            yield file


@contextlib.contextmanager
def _alone(path: Path, *, wait: bool) -> Iterator[None]:
    """Keeps other processes from writing `path`. One whose work is done will `wait` for them."""
    lock = path.with_name(f"{PARTIAL}{path.name}.lock")
    try:
        held = filelock.FileLock(lock).acquire(blocking=wait)
    except filelock.Timeout:
        raise UserError(f"another process is writing {path}: name another `out`") from None
    with held:
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows removes it on release
                lock.unlink()


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which cannot be replaced."""
    return is_pipe(path) or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


def json_line(name: str, sentences: Sequence[str], **more: object) -> str:
    row = {"id": name, "summary": as_lines(sentences), **more}
    return printable(json.dumps(row, ensure_ascii=False))
