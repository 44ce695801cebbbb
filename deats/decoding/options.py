"""The options of `Deats.summarize`, and the lengths that they allow a summary."""

import dataclasses
import math
from typing import Any, Self

from data_pipeline.content.chances import ContentModel
from data_pipeline.errors import UserError
from data_pipeline.modeling.options import Options
from data_pipeline.modeling.settings import Computing
from data_pipeline.readers.datasets import duc_protocol
from deats.decoding.excerpts import Selector
from deats.settings import MAX_LENGTH, EditingSettings, SearchSettings, Settings

_DUC = {"stage_length": duc_protocol.STAGE_LENGTH, "min_length": duc_protocol.MIN_LENGTH}
_TOKENS_PER_WORD = 1.25
_SHARE_OF_A_PASS = 0.6  # of the longest summary in training, which few of them came near
_DRAFT = range(80, 120)  # tokens
_FED_AS_TENSORS = {"stage_length", "min_length", "max_length"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class DecodingOptions(Options, Computing, EditingSettings, SearchSettings):
    """How to decode. `sentences` is an upper limit here."""

    explicit_minimum: bool = False  # `min_length` was asked for, and is not merely the default
    selector: Selector | None = None  # picks what is read of a text that is over the window
    content: ContentModel | None = None  # stands in for the shipped content selector

    @classmethod
    def of(cls, stored: Settings, selector: Any = None, **options: Any) -> Self:
        """`options` over the settings `stored` with a model, or over the paper's if asked for."""
        content = None
        if isinstance(selector, ContentModel):
            content, selector, options = selector, None, {"content_selection": True} | options
        if not isinstance(selector, Selector | None):
            kind = type(selector).__name__
            raise UserError(f"the selector is a {kind}: expected a model such as `aes.load()`")
        decoding = options.get("decoding", "reader")
        if decoding == "reader":
            fields = *dataclasses.fields(SearchSettings), *dataclasses.fields(EditingSettings)
            defaults = {field.name: getattr(stored, field.name) for field in fields}
        else:
            defaults = {"stage_length": stored.stage_length} | (_DUC if decoding == "duc" else {})
        maximum = options.get("max_length")
        if isinstance(maximum, int) and 0 < maximum < defaults.get("min_length", cls.min_length):
            defaults["min_length"] = maximum  # a minimum that nobody asked for gives way
        minimum = options.get("min_length")
        if decoding == "reader" and isinstance(minimum, int) and minimum > stored.max_length:
            defaults["max_length"] = min(2 * minimum, MAX_LENGTH)  # and so does such a maximum
        found = cls(explicit_minimum="min_length" in options, selector=selector, content=content)
        found = found.replace(**defaults | options)
        if found.faithful and found.finds_prose and "splice_penalty" not in options:
            return found.replace(splice_penalty=0.0)  # editing undoes splices, and it needs cuts
        return found

    @property
    def for_reader(self) -> bool:
        return self.decoding == "reader"

    @property
    def graph_key(self) -> tuple:
        """The options that are constants of the search's graph, which is traced once for each."""
        names = (field.name for field in dataclasses.fields(SearchSettings))
        constants = (getattr(self, name) for name in names if name not in _FED_AS_TENSORS)
        return self.for_reader, self.precision, *constants

    def passes(self, trained_length: int) -> tuple[int, Self]:
        """How many searches write a summary, and the options of each.

        One that must be longer than those that the model was trained on is written in parts.
        """
        if not self.finds_prose or self.min_length <= trained_length:
            return 1, self
        count = math.ceil(self.min_length / (_SHARE_OF_A_PASS * trained_length))
        minimum = math.ceil(self.min_length / count)
        maximum = max(minimum, self.max_length // count)
        return count, dataclasses.replace(
            self, min_length=minimum, max_length=maximum, explicit_minimum=False
        )

    def for_a_draft(self) -> Self:
        """The options of a search that writes more than a summary, to be chosen from."""
        minimum = max(_DRAFT.start, self.min_length * self.explicit_minimum)
        lengths = {"min_length": minimum, "max_length": max(_DRAFT.stop, minimum)}
        return dataclasses.replace(self.replace(**lengths), max_words=0, explicit_minimum=False)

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
