"""The options of a summary, which say once which steps of the pipeline are on."""

import dataclasses
from typing import Any, Self

from data_pipeline.content.probabilities import Selector
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import Checked, setting, settings_of
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.summarizing.protocols import Rater

SENTENCES = 3  # in an extract, unless a selector or the user decides

_NEED_PROSE = ("by_section", "content_selection", "faithful")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Recipe(Checked):
    """The options that every model takes, and the steps that only some do.

    A model offers one of those steps by a subclass that declares it again, as a `setting`.
    """

    decoding: str = setting(
        "reader",
        "for a reader, or as the paper decoded its tables, or as it decoded DUC 2004",
        choices=("reader", "paper", "duc"),
    )
    max_words: int = setting(0, "most words in a summary; 0 for no limit", minimum=0)
    sentences: int = setting(0, "sentences in a summary; 0 for the model's own choice", minimum=0)
    by_section: bool = setting(False, "a summary under each heading; limits apply to each")
    raw: bool = setting(False, "read every line as a news story's, as the model was trained to")

    rater: Rater | None = None  # rates the sentences, for a writer that reads only the best
    content_selection: bool = False  # a selector rates them, and chooses them as a set
    selector: Selector | None = None  # stands in for the shipped one
    parts: int = 1  # excerpts of a text that a writer is given, one for each draft
    n_best: int = 0  # drafts that each become one of a summary's `alternatives`
    faithful: bool = False  # a draft may only shorten the source's sentences
    argmax: bool = False  # the sentences that are likelier than not are taken, and no others
    min_length: int = 0  # tokens
    max_length: int = 0  # 0 for no limit
    explicit_minimum: bool = False  # `min_length` was asked for, and is not merely the default

    @classmethod
    def of(cls, stored: Any = None, selector: Any = None, **options: Any) -> Self:
        """`options`, over those of a model's `stored` settings that they leave room for."""
        given = cls(explicit_minimum="min_length" in options)
        if isinstance(selector, Selector):
            if options.get("content_selection") is False:
                raise UserError("`select` names a content selector, but `content_selection` is off")
            given = dataclasses.replace(given, selector=selector)
            options |= {"content_selection": True}
        elif isinstance(selector, Rater):
            given = dataclasses.replace(given, rater=selector)
        elif selector is not None:
            kind = type(selector).__name__
            raise UserError(f"the selector is a {kind}: expected a model such as `aes.load()`")
        return given.replace(**cls.defaults(stored, options) | options)

    @classmethod
    def defaults(cls, stored: Any, options: dict[str, Any]) -> dict[str, Any]:
        """What a reader gets of the `stored` settings. A published decoding takes none."""
        if options.get("decoding", "reader") != "reader":
            return {}
        off = {"precision", *(_NEED_PROSE if options.get("raw") or options.get("argmax") else ())}
        names = {field.name for field in settings_of(cls)} - off
        return {name: getattr(stored, name) for name in names if hasattr(stored, name)}

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in _NEED_PROSE:
            if getattr(self, name) and not self.finds_prose:
                step = "select" if name == "content_selection" and self.selector else name
                other = "raw" if self.raw else f"decoding={self.decoding}"
                raise UserError(
                    f"`{step}` is for a reader's prose, which `{other}` skips: drop one"
                )
        if self.argmax and self.content_selection:
            raise UserError("`argmax` and `content_selection` each choose the sentences: drop one")
        if self.n_best and self.by_section:
            raise UserError("`n_best` gives whole summaries, so it cannot go with `by_section`")

    @property
    def fewest_tokens(self) -> int:
        """A minimum that was asked for. The default one only steers a writer."""
        return self.min_length if self.explicit_minimum and self.for_reader else 0

    def allows(self, length: int) -> bool:
        """Whether a reader's summary may have so many tokens."""
        return self.fewest_tokens <= length <= (self.max_length or length)

    @property
    def for_reader(self) -> bool:
        return self.decoding == "reader"

    @property
    def finds_prose(self) -> bool:
        return self.for_reader and not self.raw

    @property
    def word_limit(self) -> int:
        """`max_words`, or DUC's limit; 0 for none."""
        return self.max_words or (duc_protocol.MAX_WORDS if self.decoding == "duc" else 0)
