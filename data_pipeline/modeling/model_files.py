"""What every model's `.keras` file holds beside its weights, and the checks made on opening one."""

import dataclasses
import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from data_pipeline import seen
from data_pipeline.errors import UserError, check_format
from data_pipeline.files import ZIP_DAMAGE, check_expansion
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.run_layout import RunLayout
from data_pipeline.text.tokenizer import TOKENIZER_VERSION
from data_pipeline.vocabulary import Vocabulary

FORMAT_VERSION = 1
_FAMILIES = ("deats", "aes", "content")


def describe(family: str, settings: TrainingSettings, vocabulary: Vocabulary) -> dict[str, Any]:
    """The entries that every model's `get_config` has. `family` is the package that loads it."""
    return {
        "format": FORMAT_VERSION,
        "tokenizer": TOKENIZER_VERSION,
        "family": family,
        "settings": dataclasses.asdict(settings),
        "vocabulary": vocabulary.to_text(),
    }


def arguments(config: dict[str, Any], settings: type[TrainingSettings]) -> dict[str, Any]:
    """Undoes `describe`: a config as the keyword arguments of a model's constructor."""
    kept = {key: config[key] for key in config.keys() - {"format", "tokenizer", "family"}}
    return kept | {
        "settings": settings(**config["settings"]),
        "vocabulary": Vocabulary.from_text(config["vocabulary"]),
    }


def locate(path: str | Path) -> tuple[Path, str]:
    """The model file that is `path` or lies in that run folder, and its family."""
    file = RunLayout(path).model if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise UserError(f"{file} does not exist: expected a .keras file or a run folder with one")
    config = _config_of(file)
    check_format(f"the model {file}", config.get("format"), FORMAT_VERSION)
    check_format(f"the tokenizer of {file}", config.get("tokenizer"), TOKENIZER_VERSION)
    if (family := config.get("family")) not in _FAMILIES:
        raise UserError(f"{file} is a model of {family!r:.40}: expected {' or '.join(_FAMILIES)}")
    return file, family


def _config_of(file: Path) -> dict[str, Any]:
    with file.open("rb") as stream:
        try:
            archive = zipfile.ZipFile(stream)
            size = sum(member.file_size for member in archive.infolist())
            check_expansion(size, file.stat().st_size, str(file))
            if archive.testzip() is None:
                return dict(json.loads(archive.read("config.json"))["config"])
        except UserError:
            raise
        except ZIP_DAMAGE:
            pass
    raise UserError(f"{file} is not a whole .keras model: it is cut short, or another file")


def load(path: str | Path, family: str, register: Callable[[], object]) -> Any:
    """Checks a file before TensorFlow is loaded, and makes Keras's refusal the user's error.

    `register` imports the family's classes, which Keras must know of before it loads one.
    """
    if str(path) in _FAMILIES and not RunLayout(path).model.exists():
        raise UserError(f"there is no run {str(path)!r}: the shipped model is {path}.load()")
    file, found = locate(path)
    if found != family:
        raise UserError(f"{file} is a model for {found}.load, not for {family}.load")
    register()
    import keras

    check_registered(_config_of(file), str(file))
    try:
        model = keras.saving.load_model(file, compile=False)
    except Exception as error:  # a config may name any class, and hold any value
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise UserError(f"{file} cannot be loaded: {str(cause).split('. ')[0]}") from error
    model.seen_articles = seen.read(file)
    return model


def check_registered(config: object, name: str) -> None:
    """Refuses a Keras config that names a class of the user's which has not been imported."""
    import keras

    unseen = [config]
    while unseen:
        if isinstance(part := unseen.pop(), dict):
            wanted = str(part.get("registered_name"))
            if ">" in wanted and keras.saving.get_registered_object(wanted) is None:
                raise UserError(
                    f"{name} needs the class {wanted!r:.80}, which is not registered: import its "
                    "file first, as in `import=my_layers.py`"
                )
            unseen += part.values()
        elif isinstance(part, list):
            unseen += part
