"""The folder of a training run: what it holds, and who may go on with it."""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from data_pipeline import seen
from data_pipeline.corpus import Corpus
from data_pipeline.errors import UserError, check_format
from data_pipeline.files import LOCK, PARTIAL, ZIP_DAMAGE, hold, read_record, replacing
from data_pipeline.run_layout import RunLayout
from experiments.training import checkpoints
from experiments.training.schedule import Progress

if TYPE_CHECKING:
    import keras

    from experiments.training.protocol import Trainable

FORMAT_VERSION = 1
# A resumed run may change its schedule and how it is watched, but not its model or its batches.
_MAY_CHANGE = set(
    "steps coverage coverage_from patience validate_every rouge_size xla precision".split()
)


class RunFolder(RunLayout):
    """Reading one loads no TensorFlow."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(path)
        # Tells a run that was killed before its first checkpoint from one whose own were deleted.
        self._starting = self.checkpoints / "none-yet"

    def config(self) -> dict[str, Any] | None:
        """What the run was started with, or None before its first checkpoint.

        A folder that holds anything but a run, or a model that would be lost, is refused.
        """
        if not self.config_file.exists():
            ours = {LOCK, PARTIAL + self.config_file.name}
            if self.path.is_file() or any(each.name not in ours for each in self.path.glob("*")):
                raise UserError(f"{self.path} holds other things: expected a run or a new folder")
            return None
        config = read_record(self.config_file)
        check_format(f"the run {self.path}", config.get("format"), FORMAT_VERSION)
        _expect(self.config_file, config, "model", "corpus", "vocabulary", "settings")
        if not checkpoints.newest_first(self.checkpoints):
            if self.model.exists() and not self._starting.exists():
                raise UserError(
                    f"{self.path} has a model and no checkpoints: start another `run` with "
                    f"deats train --init_from={self.path}"
                )
            return None
        return config

    def architecture(self) -> dict[str, Any] | None:
        """The run's model as Keras serializes it, once it has a checkpoint to fill it from."""
        if not self.config():
            return None
        architecture = read_record(self.architecture_file)
        _expect(self.architecture_file, architecture, "class_name", "config")
        return architecture

    def check(self, model: "Trainable", corpus: Corpus) -> None:
        """Refuses to go on with a model or a corpus other than the run's."""
        stored, wanted = self.config(), _config_of(model, corpus)
        if stored is None:
            return
        defaults = {field.name: field.default for field in dataclasses.fields(model.settings)}
        started = defaults | stored["settings"]  # a newer setting's default is the old behaviour
        for name, value in wanted["settings"].items():
            if name not in _MAY_CHANGE and started[name] != value:
                raise UserError(
                    f"`{name}` is {value!r}, but {self.path} was started with "
                    f"{started[name]!r}: use that, or another `run`"
                )
        for part in ("model", "corpus", "vocabulary"):
            if stored[part] != wanted[part]:
                raise UserError(
                    f"{self.path} was started with another {part}: use the same, or start "
                    f"another `run` with deats train --init_from={self.path}"
                )

    def writing(self) -> contextlib.AbstractContextManager:
        """Holds the folder against any other process."""
        return hold(self.path, f"another process is training in {self.path}")

    def record(self, model: "Trainable", corpus: Corpus) -> None:
        import keras

        for leftover in [*self.path.glob(f"{PARTIAL}*"), *self.checkpoints.glob(f"{PARTIAL}*")]:
            leftover.unlink()  # of a kill inside a save
        earlier = [getattr(model, "seen_articles", None), seen.in_training(corpus)]
        with contextlib.suppress(*ZIP_DAMAGE):  # the run may have started from another model
            earlier.append(seen.read(self.model))
        model.seen_articles = np.unique(
            np.concatenate([each for each in earlier if each is not None])
        )
        _write(self.config_file, _config_of(model, corpus))
        self.checkpoints.mkdir(exist_ok=True)
        _write(self.architecture_file, keras.saving.serialize_keras_object(model))
        if not checkpoints.newest_first(self.checkpoints):
            self._starting.touch()

    def save(self, progress: Progress, variables: Sequence["keras.Variable"]) -> None:
        checkpoints.save(self.checkpoints, progress, variables)
        self._starting.unlink(missing_ok=True)

    def keep(self, model: "Trainable") -> None:
        with replacing(self.model) as partial:
            model.save(partial)
            seen.write(partial, model.seen_articles)


def _config_of(model: "Trainable", corpus: Corpus) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "model": type(model).__name__,
        "corpus": corpus.fingerprint,
        "vocabulary": hashlib.sha256(model.vocabulary.to_text().encode()).hexdigest()[:16],
        "settings": dataclasses.asdict(model.settings),
    }


def _expect(path: Path, content: dict[str, Any], *keys: str) -> None:
    if missing := [key for key in keys if key not in content]:
        raise UserError(f"{path} has no {missing[0]!r}: it is damaged, or deats did not write it")


def _write(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2) + "\n")
