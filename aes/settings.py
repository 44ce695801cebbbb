"""AES's settings and presets. The defaults are section 3 of the paper."""

import dataclasses
import re

from data_pipeline.content.settings import SelectorSwitch
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import Computing, TrainingSettings, setting
from data_pipeline.summarizing.recipe import Recipe


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings(SelectorSwitch, TrainingSettings):
    """Everything that defines an extractive model: how it is built and trained."""

    embedding_size: int = setting(50, "size of a word's vector", minimum=1)
    hidden_size: int = setting(650, "size of each recurrent state", minimum=1)
    filters: str = setting(
        "50,100,150,200,200,200,200", "an extractor's convolutions of width 1, of width 2..."
    )
    uniform_attention: bool = setting(False, "a control: AES attends to all sentences alike")
    document_length: int = setting(60, "sentences that an extractor reads at once", minimum=1)
    sentence_length: int = setting(50, "tokens that an extractor reads of a sentence", minimum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[1-9]\d*(, ?[1-9]\d*)*", self.filters):
            raise UserError(f"`filters` is {self.filters!r}: expected counts, as in 50,100,150")

    def filter_counts(self) -> list[int]:
        return [int(count) for count in self.filters.split(",")]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Selection(Computing, SelectorSwitch, Recipe):
    """The options of an extractive model's `summarize`."""

    argmax: bool = setting(False, "extract the sentences likelier than not (AES's Eq. 14)")


_PAPER = Settings(steps=90_000, batch_size=20, dropout=0.5, validate_every=4500, patience=3)
_CPU = Settings(
    steps=12_000,
    vocabulary_size=20_000,
    embedding_size=48,
    hidden_size=64,
    filters="64,32,32",
    sentence_length=100,
    init_range=0.15,
    dropout=0.1,
    learning_rate=0.003,
    warmup_steps=50,
    decay="cosine",
    validation_size=1000,
    rouge_size=500,
)
_TINY = _CPU.replace(
    steps=200,
    batch_size=16,
    vocabulary_size=400,
    embedding_size=16,
    hidden_size=24,
    filters="16,16",
    init_range=0.2,
    dropout=0.0,
    learning_rate=0.01,
    warmup_steps=10,
    validate_every=100,
    validation_size=96,
    rouge_size=16,
)
PRESETS = {"paper": _PAPER, "cpu": _CPU, "tiny": _TINY}
