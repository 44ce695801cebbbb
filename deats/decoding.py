"""The options of `Deats.summarize`, and the lengths that they allow a summary."""

import dataclasses
import math
from typing import Any, Self

from data_pipeline.errors import UserError
from data_pipeline.options import Options
from deats.excerpts import Selector
from deats.settings import SearchSettings

_DUC = {"stage_length": 10, "min_length": 0}
_TOKENS_PER_WORD = 1.25


@dataclasses.dataclass(frozen=True, kw_only=True)
class Decoding(Options, SearchSettings):
    """How to decode. `sentences` is an upper limit here."""

    firm_minimum: bool = False  # `min_length` was asked for, and is not merely the default
    selector: Selector | None = None  # picks what is read of a text that is over the window

    @classmethod
    def of(cls, stored: SearchSettings, selector: Selector | None = None, **options: Any) -> Self:
        """`options` over the settings `stored` with a model, or over the paper's if asked for."""
        if not isinstance(selector, Selector | None):
            found = type(selector).__name__
            raise UserError(f"the selector is a {found}: expected a model such as `aes.load()`")
        decoding = options.get("decoding", "reader")
        if decoding == "reader":
            names = (field.name for field in dataclasses.fields(SearchSettings))
            defaults = {name: getattr(stored, name) for name in names}
        else:
            defaults = {"stage_length": stored.stage_length} | (_DUC if decoding == "duc" else {})
        most = options.get("max_length")
        if isinstance(most, int) and 0 < most < defaults.get("min_length", cls.min_length):
            defaults["min_length"] = most  # a minimum that nobody asked for gives way
        return cls(firm_minimum="min_length" in options, selector=selector).replace(
            **defaults | options
        )

    @property
    def for_reader(self) -> bool:
        return self.decoding == "reader"

    def lengths(self, source_length: int) -> tuple[int, int]:
        """The fewest and the most tokens in the summary of a source of this many."""
        most, budget = self.max_length, self.word_limit
        if self.for_reader:
            most, budget = min(most, source_length), math.ceil(budget * _TOKENS_PER_WORD)
        most = min(most, budget or most)
        least = min(self.min_length, most)
        if not self.firm_minimum:
            least = min(least, source_length // 2, budget // 2 if budget else least)
        return least, most
