"""Settings that check themselves, and those that every model is trained with."""

import dataclasses
import math
import numbers
from collections.abc import Sequence
from typing import Any, Self

from data_pipeline.errors import UserError

PRECISIONS = ("float32", "mixed_bfloat16", "mixed_float16")


def setting(
    default: Any,
    meaning: str,
    *,
    minimum: float = -math.inf,
    maximum: float = math.inf,
    choices: Sequence[str] = (),
) -> Any:
    """A dataclass field with the help and the bounds of the flag of its name."""
    metadata = {"help": meaning, "minimum": minimum, "maximum": maximum, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)


def settings_of(record: Any) -> list[dataclasses.Field]:
    """The fields of a dataclass that `setting` made."""
    return [field for field in dataclasses.fields(record) if field.metadata]


_KINDS: dict[object, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "text"),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checked:
    """A record of `setting` fields, which refuses a value of the wrong type or out of bounds."""

    def __post_init__(self) -> None:
        for field in settings_of(self):
            value: Any = getattr(self, field.name)
            kind, expected = _KINDS[field.type]
            minimum, maximum, choices = (
                field.metadata[key] for key in ("minimum", "maximum", "choices")
            )
            if isinstance(value, kind):
                if choices and value not in choices:
                    expected = f"one of {', '.join(choices)}"
                elif kind is not str and not (minimum <= value <= maximum and value < math.inf):
                    expected = (
                        f"{minimum} to {maximum}" if maximum < math.inf else f"{minimum} or more"
                    )
                else:
                    continue
            raise UserError(f"`{field.name}` is {value!r}: expected {expected}")

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        unknown = changes.keys() - {field.name for field in settings_of(self)}
        if unknown:
            raise UserError(f"`{min(unknown)}` does not apply to this model")
        return dataclasses.replace(self, **changes)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Computing(Checked):
    """What training and decoding each choose for themselves. The weights are always float32."""

    precision: str = setting(
        "float32", "the Keras dtype policy of the large matrix products", choices=PRECISIONS
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingSettings(Computing):
    """What the training loop reads. Each model's settings add to these."""

    steps: int = setting(1000, "total number of updates", minimum=1)
    batch_size: int = setting(32, "articles per update, over all devices", minimum=1)
    seed: int = setting(0, "seeds the weights, batches and dropout", minimum=0, maximum=2**31 - 1)
    publishers: str = setting("", "which to train on, and how often: `cnn`, or `cnn:1,dm:5`")
    vocabulary_size: int = setting(50_000, "words the model knows", minimum=5)
    init_range: float = setting(0.05, "weights start uniform within ± this", minimum=0)
    dropout: float = setting(0.0, "share of activations dropped", minimum=0, maximum=0.95)

    optimizer: str = setting("adam", "the update rule", choices=("adagrad", "adam"))
    learning_rate: float = setting(0.001, "the peak learning rate", minimum=0)
    initial_accumulator: float = setting(0.1, "Adagrad's starting sum of squares", minimum=0)
    warmup_steps: int = setting(0, "steps over which the learning rate rises", minimum=0)
    decay: str = setting("none", "how the learning rate falls", choices=("none", "cosine"))
    decay_from: float = setting(
        0.0, "share of --steps before it starts to fall", minimum=0, maximum=1
    )
    clip_norm: float = setting(5.0, "largest global gradient norm; 0 for any", minimum=0)
    xla: bool = setting(True, "compile with XLA: the loops on a CPU, and the whole step on a GPU")

    validate_every: int = setting(1000, "steps between validations", minimum=1)
    validation_size: int = setting(2000, "articles in the validation loss", minimum=1)
    rouge_size: int = setting(100, "validation articles summarized for TensorBoard", minimum=0)
    patience: int = setting(0, "validations without gain that end a phase; 0 for never", minimum=0)

    for_reader: bool = False  # it started from a model that is scored as a reader gets it

    def __post_init__(self) -> None:
        super().__post_init__()
        self.publisher_weights()

    def publisher_weights(self) -> dict[str, float]:
        """How often an epoch shows each publisher's articles. Empty means all of them, once."""
        weights = {}
        for part in filter(None, self.publishers.split(",")):
            name, _, weight = part.partition(":")
            if not (weight or "1").strip().replace(".", "", 1).isdecimal():
                raise UserError(f"`publishers` has {part!r}: expected NAME or NAME:WEIGHT")
            weights[name.strip()] = float(weight or 1)
        return weights
