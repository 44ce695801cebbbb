"""A run's TensorBoard logs, which hold each step once however often the run was killed."""

import contextlib
import html
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import tensorflow as tf
from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.plugins.hparams import api as hparams

from data_pipeline.errors import UserError

_FRAME = 16  # bytes of length and checksums around each event


class Curves:
    """Appends to the TensorBoard run in `folder`, after dropping all it has past `last_step`."""

    def __init__(self, folder: Path, last_step: int) -> None:
        self._folder = folder
        for file in folder.glob("events.out.tfevents.*"):
            _cut(file, last_step)
        with _writing_to(folder):
            self._writer = tf.summary.create_file_writer(str(folder))

    def add(
        self, step: int, figures: Mapping[str, float], samples: Sequence[tuple[str, str]] = ()
    ) -> None:
        """`samples` are summaries, each with its reference."""
        with _writing_to(self._folder), self._writer.as_default(step):
            for name, value in figures.items():
                tf.summary.scalar(name, value)
            for number, sample in enumerate(samples, 1):
                # TensorBoard reads Markdown, which leaves the inside of a <pre> block alone.
                cells = [f"<pre>{html.escape(text)}</pre>" for text in sample]
                tf.summary.text(f"sample {number}", [["summary", "reference"], cells])

    def add_histograms(self, step: int, values: Mapping[str, tf.Tensor]) -> None:
        with _writing_to(self._folder), self._writer.as_default(step):
            for name, each in values.items():
                tf.summary.histogram(f"{name}/histogram", each)

    def flush(self) -> None:
        with _writing_to(self._folder):
            self._writer.flush()

    def close(self) -> None:
        with _writing_to(self._folder):
            self._writer.close()


def record_settings(folder: Path, settings: Mapping[str, object]) -> None:
    """Gives the HParams table a row, beside which it shows the curves in the folders below."""
    for earlier in folder.glob("events.out.tfevents.*"):
        earlier.unlink()
    run = folder.parent.resolve()  # the table shows only an id's start, and merges equal ones
    name = f"{run.name} ({zlib.crc32(bytes(run)):08x})"
    with _writing_to(folder):
        writer = tf.summary.create_file_writer(str(folder))
        with contextlib.closing(writer), writer.as_default():
            hparams.hparams(settings, trial_id=name)


@contextlib.contextmanager
def tracing(folder: Path) -> Iterator[None]:
    """Records TensorFlow's work into `folder`, for TensorBoard's Profile tab."""
    with _writing_to(folder):
        tf.profiler.experimental.start(str(folder))
    try:
        yield
    finally:
        with _writing_to(folder):
            tf.profiler.experimental.stop()


def _cut(file: Path, last_step: int) -> None:
    """Ends `file` before its first event that is past `last_step`, or torn."""
    size = 0
    for record in RawEventFileLoader(str(file)).Load():
        if Event.FromString(record).step > last_step:
            break
        size += len(record) + _FRAME
    if size < file.stat().st_size:
        os.truncate(file, size)


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except tf.errors.OpError as error:
        cause = error.message.rpartition("; ")[2].splitlines()[0].partition(" [Op:")[0]
        raise UserError(f"{folder}: {cause}") from None
