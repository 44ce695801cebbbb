"""The content selector's settings and presets."""

import dataclasses

from data_pipeline.modeling.settings import Checked, TrainingSettings, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class SelectorSwitch(Checked):
    """The switch that both summarizers store, and that can be set again when decoding."""

    content_selection: bool = setting(
        False, "for a reader, choose the sentences as a set, by expected ROUGE"
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings(TrainingSettings):
    """Everything that defines a content selector: how it is built and trained."""

    embedding_size: int = setting(32, "size of a word's vector", minimum=1)
    hidden_size: int = setting(48, "size of each recurrent state", minimum=1)
    source_length: int = setting(2400, "tokens read of an article", minimum=1)
    opener_size: int = setting(
        0, "size of the selector's layer that rates a summary's opening; 0 for none", minimum=0
    )


_CPU = Settings(
    steps=6000,
    batch_size=16,
    vocabulary_size=20_000,
    source_length=6000,
    opener_size=48,
    init_range=0.1,
    dropout=0.1,
    learning_rate=0.004,
    warmup_steps=50,
    decay="cosine",
    validation_size=1000,
    rouge_size=200,
)
_TINY = _CPU.replace(
    steps=100,
    vocabulary_size=400,
    embedding_size=8,
    hidden_size=16,
    opener_size=8,
    learning_rate=0.02,
    warmup_steps=10,
    validation_size=96,
    rouge_size=16,
)
PRESETS = {"paper": _CPU, "cpu": _CPU, "tiny": _TINY}  # neither paper has this model
