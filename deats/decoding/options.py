"""The options of `Deats.summarize`, and the lengths that they allow a summary."""

import dataclasses
import math
from typing import Any, Self

from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import Computing, setting
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.summarizing.recipe import Recipe
from deats.settings import MAX_LENGTH, EditingSettings, SearchSettings, Settings

_DUC = {"stage_length": duc_protocol.STAGE_LENGTH, "min_length": duc_protocol.MIN_LENGTH}
_TOKENS_PER_WORD = 1.25
_SHARE_OF_A_PART = 0.6  # of the longest summary in training, which few of them came near
_DRAFT = range(80, 120)  # tokens
_FED_AS_TENSORS = {"stage_length", "min_length", "max_length"}
_ROOM_ABOVE = 1.5  # the default maximum is at least this many times a minimum that was asked for


@dataclasses.dataclass(frozen=True, kw_only=True)
class SearchOptions(SearchSettings):
    """All that steers the search, and that an exported graph can hold."""

    length_penalty: float = setting(
        1.0,
        "a hypothesis is ranked by its log-probability over this power of its length",
        minimum=0,
        maximum=10,
    )
    no_repeat_ngram_size: int = setting(
        0,
        "no run of this many tokens comes twice; 0 for any, and 3 for a reader",
        minimum=0,
        maximum=20,
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class DecodingOptions(Computing, EditingSettings, SearchOptions, Recipe):
    """The recipe of an abstract. `sentences` is an upper limit here."""

    n_best: int = setting(0, "hypotheses to give as a summary's alternatives", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n_best > self.beam_size:
            raise UserError(
                f"`n_best={self.n_best}` is over `beam_size={self.beam_size}`: lower the first or "
                "raise the second"
            )
        if self.explicit_minimum and 0 < self.word_limit * _TOKENS_PER_WORD < self.min_length:
            raise UserError(
                f"`min_length={self.min_length}` tokens do not fit `max_words={self.word_limit}`: "
                "lower the first or raise the second"
            )

    @classmethod
    def of(cls, stored: Any = None, selector: Any = None, **options: Any) -> Self:
        """A summary that must be longer than those of training is written in parts."""
        found = super().of(stored, selector, **options)
        trained_length = max(stored.target_length, stored.max_length)
        if not found.finds_prose or found.min_length <= trained_length:
            return found
        parts = math.ceil(found.min_length / (_SHARE_OF_A_PART * trained_length))
        return dataclasses.replace(found, parts=parts)

    @classmethod
    def defaults(cls, stored: Settings, options: dict[str, Any]) -> dict[str, Any]:
        """A limit that nobody asked for gives way to one that somebody did."""
        decoding = options.get("decoding", "reader")
        found = super().defaults(stored, options) | {"stage_length": stored.stage_length}
        found |= _DUC if decoding == "duc" else {}
        minimum, maximum = options.get("min_length"), options.get("max_length")
        if isinstance(maximum, int) and 0 < maximum < found.get("min_length", cls.min_length):
            found["min_length"] = maximum
        if decoding == "reader":
            found["no_repeat_ngram_size"] = 3
        if decoding == "reader" and isinstance(minimum, int):  # whole sentences need some room
            roomy = min(math.ceil(_ROOM_ABOVE * minimum), MAX_LENGTH)
            found["max_length"] = max(stored.max_length, roomy)
        if (found | options).get("faithful"):
            found["splice_penalty"] = 0.0  # editing undoes splices, and it needs cuts
        return found

    @property
    def graph_key(self) -> tuple:
        """The options that are constants of the search's graph, which is traced once for each."""
        names = (field.name for field in dataclasses.fields(SearchOptions))
        constants = (getattr(self, name) for name in names if name not in _FED_AS_TENSORS)
        return self.for_reader, self.precision, max(1, self.n_best), *constants

    def for_each_search(self) -> Self:
        """With the lengths of one part, or of a draft that a selector will choose from."""
        if self.parts == 1 and not self.content_selection:
            return self
        minimum, words = math.ceil(self.min_length / self.parts), self.max_words
        maximum = max(minimum, self.max_length // self.parts)
        if self.content_selection:
            minimum, words = max(_DRAFT.start, minimum * self.explicit_minimum), 0
            maximum = max(_DRAFT.stop, minimum)
        return dataclasses.replace(
            self, min_length=minimum, max_length=maximum, max_words=words, explicit_minimum=False
        )

    def lengths(self, source_length: int) -> tuple[int, int]:
        """The fewest and the most tokens in the summary of a source of this many."""
        maximum, budget = self.max_length, self.word_limit
        if self.for_reader:
            maximum, budget = min(maximum, source_length), math.ceil(budget * _TOKENS_PER_WORD)
        maximum = min(maximum, budget or maximum)
        minimum = min(self.min_length, maximum)
        if not self.explicit_minimum:
            minimum = min(minimum, source_length // 2, budget // 2 if budget else minimum)
        return minimum, maximum
