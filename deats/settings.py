"""DEATS's settings and presets. The defaults are section IV-B of the paper."""

import dataclasses

from data_pipeline.content.settings import SelectorSwitch
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import Checked, TrainingSettings, setting
from data_pipeline.vocabulary import RESERVED

MAX_LENGTH = 1000


@dataclasses.dataclass(frozen=True, kw_only=True)
class SearchSettings(Checked):
    """What no weight depends on, so that it can be set again when decoding."""

    stage_length: int = setting(20, "K: words decoded between two secondary encodings", minimum=1)
    beam_size: int = setting(4, "hypotheses kept by the search", minimum=1, maximum=64)
    min_length: int = setting(35, "fewest tokens in a summary", minimum=0)
    max_length: int = setting(100, "most tokens in a summary", minimum=1, maximum=MAX_LENGTH)
    splice_penalty: float = setting(
        0.0,
        "log-probability that a word loses for leaving the article's wording",
        minimum=0,
        maximum=20,
    )
    shortlist: int = setting(
        0, "the softmax covers this many common words and the article's own; 0 for all", minimum=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.shortlist <= len(RESERVED):
            raise UserError(f"`shortlist` is {self.shortlist}: expected 0, or over {len(RESERVED)}")
        if self.max_length < self.min_length:
            raise UserError(
                f"`max_length={self.max_length}` is under `min_length={self.min_length}`: "
                "raise the first or lower the second"
            )


@dataclasses.dataclass(frozen=True, kw_only=True)
class EditingSettings(SelectorSwitch):
    """What is done with the search's draft for a reader. It too can be set again when decoding."""

    faithful: bool = setting(
        False, "for a reader, let DEATS only shorten sentences, where that keeps their meaning"
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings(EditingSettings, SearchSettings, TrainingSettings):
    """Everything that defines a DEATS model: how it is built, trained and decoded."""

    embedding_size: int = setting(128, "size of a word's vector", minimum=1)
    hidden_size: int = setting(256, "size of each recurrent state", minimum=1)
    attention_size: int = setting(256, "hidden size of Eq. 4 and Eq. 7", minimum=1)
    bottleneck_size: int = setting(0, "size of a linear layer before Eq. 10; 0 for none", minimum=0)
    tied_embeddings: bool = setting(False, "use the embeddings as Eq. 10's weights")
    attention_query: str = setting(
        "current", "which decoder state attends in Eq. 7", choices=("current", "previous")
    )
    secondary_into: str = setting(
        "input", "where h^s_m enters the decoder's GRU in Eq. 9", choices=("input", "state")
    )
    importance: str = setting(
        "learned",
        "α by Eq. 4, or a control: always --initial_importance, or read from the reference",
        choices=("learned", "constant", "oracle"),
    )
    initial_importance: float = setting(
        0.0, "α before training; 0 draws W_2 and b_2 like other weights", minimum=0, maximum=0.99
    )
    bilinear_rate: float = setting(
        1.0, "share of --init_range and --learning_rate that W_s and W_r of Eq. 4 get", minimum=0
    )
    selective_read: bool = setting(False, "tell the decoder where in the article it last copied")
    source_length: int = setting(400, "tokens read of an article", minimum=1)
    target_length: int = setting(100, "tokens learned of a summary", minimum=1)

    # The four switches of Table V.
    pointer: bool = setting(True, "copy words from the article (Eq. 11, 12)")
    secondary_encoder: bool = setting(True, "reread the article at each stage (Eq. 4, 5, 9)")
    decoded_content: bool = setting(True, "use C^d (Eq. 8); needs the secondary encoder")
    coverage: bool = setting(True, "use coverage (Eq. 14 to 16)")

    coverage_weight: float = setting(1.0, "λ of Eq. 16", minimum=0)
    coverage_from: float = setting(
        230 / 233, "share of --steps before coverage comes on", minimum=0, maximum=1
    )
    coverage_starts_at_zero: bool = setting(False, "start Eq. 15's coverage weights at zero")
    short_sources_until: float = setting(
        0.0, "share of --steps that read half of --source_length", minimum=0, maximum=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tied_embeddings and self.bottleneck_size != self.embedding_size:
            raise UserError(
                f"`tied_embeddings` needs `bottleneck_size={self.embedding_size}`, the size of "
                f"the embeddings, but it is {self.bottleneck_size}"
            )
        if self.importance == "constant" and not self.initial_importance:
            raise UserError("`importance=constant` needs an `initial_importance` above 0")
        if self.importance == "oracle" and self.rouge_size:
            raise UserError("`importance=oracle` cannot write summaries: set `rouge_size=0`")

    @property
    def plateau(self) -> int:
        """The steps for which a new model's loss may look stuck, until attention forms."""
        return 5000 if self.optimizer == "adagrad" else 0


_PAPER = Settings(
    steps=233_000,
    secondary_into="state",
    optimizer="adagrad",
    learning_rate=0.15,
    validate_every=2000,
    patience=10,
)
_CPU = Settings(
    steps=4500,
    batch_size=16,
    vocabulary_size=10_000,
    embedding_size=96,
    hidden_size=128,
    attention_size=64,
    bottleneck_size=96,
    secondary_into="state",
    initial_importance=0.01,
    bilinear_rate=1 / 128,
    init_range=0.1,
    learning_rate=0.003,
    warmup_steps=100,
    decay="cosine",
    decay_from=0.85,
    coverage_from=0.85,
    coverage_starts_at_zero=True,
    validate_every=500,
    validation_size=512,
    rouge_size=64,
)
_TINY = _CPU.replace(
    steps=500,
    vocabulary_size=400,
    embedding_size=32,
    hidden_size=48,
    attention_size=32,
    bottleneck_size=0,
    bilinear_rate=1 / 48,
    source_length=150,
    target_length=60,
    min_length=10,
    max_length=60,
    init_range=0.2,
    learning_rate=0.01,
    warmup_steps=20,
    validate_every=250,
    validation_size=96,
    rouge_size=16,
)
PRESETS = {"paper": _PAPER, "cpu": _CPU, "tiny": _TINY}
