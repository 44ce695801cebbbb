"""The options that every model's `summarize` takes."""

import dataclasses
import re
from collections.abc import Sequence

from data_pipeline.errors import UserError
from data_pipeline.modeling.inputs import as_prose, as_tokens
from data_pipeline.modeling.settings import Checked, setting
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.text import Text


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Checked):
    """Each model's options add to these."""

    decoding: str = setting(
        "reader",
        "for a reader, or as the paper decoded its tables, or as it decoded DUC 2004",
        choices=("reader", "paper", "duc"),
    )
    max_words: int = setting(0, "most words in a summary; 0 for no limit", minimum=0)
    sentences: int = setting(0, "sentences in a summary; 0 for the model's own choice", minimum=0)
    by_section: bool = setting(False, "a summary under each heading; limits apply to each")
    raw: bool = setting(False, "read every line as a news story's, as the model was trained to")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.by_section and not self.finds_prose:
            other = "raw" if self.raw else f"decoding={self.decoding}"
            raise UserError(f"`by_section` needs the headings, which `{other}` ignores: drop one")

    @property
    def finds_prose(self) -> bool:
        return self.decoding == "reader" and not self.raw

    def prepare(self, text: str | Text) -> Text:
        """What the model is given of `text`."""
        return as_prose(text) if self.finds_prose else as_tokens(text)

    @property
    def word_limit(self) -> int:
        """`max_words`, or DUC's limit; 0 for none."""
        return self.max_words or (duc_protocol.MAX_WORDS if self.decoding == "duc" else 0)


def within(sentences: Sequence[str], max_words: int) -> tuple[str, ...]:
    """The leading sentences that fit `max_words`; if none does, the first, marked as cut."""
    kept, left = [], max_words
    for sentence in sentences:
        left -= len(sentence.split())
        if max_words and left < 0:
            break
        kept.append(sentence)
    if kept or not sentences:
        return tuple(kept)
    last = list(re.finditer(r"\S+", sentences[0]))[max_words - 1]
    return (marked_as_cut(sentences[0][: last.end()]),)


def marked_as_cut(text: str) -> str:
    return text.rstrip(",;:") + "…"
